# Methods that hand a RANSAC fit's inliers to the method for lm, glm or nls. See ?as_lm.

# Calls `generic` as the user did, with each RANSAC fit replaced by its model of the inliers.
compare_on_inliers <- function(generic, ...) {
  arguments <- list(...)
  is_ours <- vapply(arguments, inherits, NA, "oddpoint_ransac")
  arguments[is_ours] <- lapply(arguments[is_ours], inlier_model)
  rows_of <- function(model) {
    if (inherits(model, "lm")) {
      stats::case.names(model)
    } else if (inherits(model, "nls")) {
      model$m$lhs()
    }
  }
  rows <- Filter(length, lapply(arguments, rows_of))
  if (!all(vapply(rows, setequal, NA, rows[[1]]))) {
    abort(
      "These fits have different inliers, so they describe different data and cannot be compared.",
      hint = "Compare on one fit's inliers: take `model <- as_lm(fit)`, and update() that."
    )
  }
  # By name, since these generics deparse their arguments.
  symbols <- paste0("model", seq_along(arguments))
  do.call(
    generic,
    stats::setNames(lapply(symbols, as.name), names(arguments)),
    envir = list2env(stats::setNames(arguments, symbols))
  )
}

# A table of several fits names them as they were typed.
compare_criteria <- function(generic, typed, ...) {
  value <- compare_on_inliers(generic, ...)
  if (is.data.frame(value)) {
    rownames(value) <- make.unique(as.character(typed[-1])[seq_len(nrow(value))])
  }
  value
}

#' @export
anova.oddpoint_ransac <- function(object, ...) compare_on_inliers(stats::anova, object, ...)

#' @export
AIC.oddpoint_ransac <- function(object, ..., k = 2) {
  compare_criteria(stats::AIC, match.call(), object, ..., k = k)
}

#' @export
BIC.oddpoint_ransac <- function(object, ...) compare_criteria(stats::BIC, match.call(), object, ...)

#' @exportS3Method lmtest::lrtest
lrtest.oddpoint_ransac <- function(object, ...) compare_on_inliers(lmtest::lrtest, object, ...)

#' @exportS3Method lmtest::waldtest
waldtest.oddpoint_ransac <- function(object, ...) compare_on_inliers(lmtest::waldtest, object, ...)

#' @export
extractAIC.oddpoint_ransac <- function(fit, scale, k = 2, ...) {
  abort(
    "Each step of a model search would find other inliers, so the steps cannot be compared.",
    hint = "Search from as_lm(fit)."
  )
}

#' @export
vcov.oddpoint_ransac <- function(object, ...) stats::vcov(inlier_model(object), ...)

#' @export
sigma.oddpoint_ransac <- function(object, ...) stats::sigma(inlier_model(object), ...)

#' @export
deviance.oddpoint_ransac <- function(object, ...) stats::deviance(inlier_model(object), ...)

#' @export
df.residual.oddpoint_ransac <- function(object, ...) stats::df.residual(inlier_model(object), ...)

#' @export
logLik.oddpoint_ransac <- function(object, ...) stats::logLik(inlier_model(object), ...)

#' @export
weights.oddpoint_ransac <- function(object, ...) open_fit(object)$weights[is_inlier(object)]

#' @export
rstandard.oddpoint_ransac <- function(model, ...) stats::rstandard(inlier_model(model), ...)

#' @export
rstudent.oddpoint_ransac <- function(model, ...) stats::rstudent(inlier_model(model), ...)

#' @export
hatvalues.oddpoint_ransac <- function(model, ...) stats::hatvalues(inlier_model(model), ...)

#' @export
cooks.distance.oddpoint_ransac <- function(model, ...) {
  stats::cooks.distance(inlier_model(model), ...)
}

#' @export
model.frame.oddpoint_ransac <- function(formula, ...) {
  stats::model.frame(inlier_model(formula), ...)
}

#' @export
drop1.oddpoint_ransac <- function(object, scope, ...) {
  stats::drop1(inlier_model(object), scope, ...)
}

#' @export
confint.oddpoint_ransac <- function(object, parm, level = 0.95, ...) {
  limits <- stats::confint(inlier_model(object), level = check_chance(level, "level"), ...)
  if (missing(parm)) {
    return(limits)
  }
  with_context(limits[parm, , drop = FALSE], "`parm` must pick coefficients")
}

#' @exportS3Method sandwich::vcovHC
vcovHC.oddpoint_ransac <- function(x, ...) {
  sandwich::vcovHC(inlier_model(x), ...)
}

#' @exportS3Method sandwich::estfun
estfun.oddpoint_ransac <- function(x, ...) {
  sandwich::estfun(inlier_model(x), ...)
}

#' @exportS3Method sandwich::bread
bread.oddpoint_ransac <- function(x, ...) {
  sandwich::bread(inlier_model(x), ...)
}

#' @exportS3Method car::Anova
Anova.oddpoint_ransac <- function(mod, ...) {
  car::Anova(inlier_model(mod), ...)
}

#' @exportS3Method car::linearHypothesis
linearHypothesis.oddpoint_ransac <- function(model, ...) {
  car::linearHypothesis(inlier_model(model), ...)
}

#' @exportS3Method car::ncvTest
ncvTest.oddpoint_ransac <- function(model, ...) car::ncvTest(inlier_model(model), ...)

#' @exportS3Method car::Boot
Boot.oddpoint_ransac <- function(object, ...) car::Boot(inlier_model(object), ...)

#' @exportS3Method emmeans::recover_data
recover_data.oddpoint_ransac <- function(object, ...) {
  emmeans::recover_data(inlier_model(object), ...)
}

#' @exportS3Method emmeans::emm_basis
emm_basis.oddpoint_ransac <- function(object, ...) {
  emmeans::emm_basis(inlier_model(object), ...)
}

#' @exportS3Method parameters::model_parameters
model_parameters.oddpoint_ransac <- function(model, ...) {
  parameters::model_parameters(inlier_model(model), ...)
}

#' @exportS3Method performance::model_performance
model_performance.oddpoint_ransac <- function(model, ...) {
  performance::model_performance(inlier_model(model), ...)
}

# Without this, modelsummary would count the outliers among the observations.
#' @exportS3Method modelsummary::glance_custom
glance_custom.oddpoint_ransac <- function(x, ...) modelsummary::get_gof(inlier_model(x))
