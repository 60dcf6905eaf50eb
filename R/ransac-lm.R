#' The ordinary fit to the inliers
#'
#' `as_lm()` gives the [lm()] fit to the inliers of a [ransac()] fit. It has the
#' same coefficients. Use it with any function that expects an `lm`. Its call holds
#' the inliers alone, so `update()` and `car::Boot()` never see the outliers.
#' With a `family` it gives the [glm()]. For a curve, `as_nls()` gives the [nls()].
#'
#' @section What you can ask the RANSAC fit itself:
#' These give the answer for `as_lm(fit)` or `as_nls(fit)`, where that has one, and take the
#' same arguments:
#'
#' * `vcov()`, `confint()`, `sigma()`, `deviance()`, `df.residual()`, `logLik()`,
#'   `AIC()`, `BIC()`, `anova()` and `drop1()`.
#' * `rstandard()`, `rstudent()`, `hatvalues()`, `cooks.distance()`, `weights()` and
#'   `model.frame()`, which have one entry for each inlier.
#' * The tests in lmtest, `sandwich::vcovHC()`, `car::Anova()`, `car::Boot()`,
#'   `car::linearHypothesis()`, `car::ncvTest()`, `emmeans::emmeans()` and
#'   `modelsummary::modelsummary()`.
#'
#' Fits with different inliers describe different data, so `anova()`, `AIC()` and
#' `BIC()` refuse to compare them. To compare models on the same rows, update the
#' `lm`, as in the example. The methods in [ransac_methods] cover the outliers too.
#'
#' @section How far to trust the intervals:
#' Standard errors, intervals and p-values leave out the uncertainty of choosing the
#' inliers. That matters little when the outliers are far away. With normal noise,
#' 30 or 300 inliers and up to 50% gross outliers, 95% intervals for a slope held the
#' truth in 93 to 96% of 1,000 simulated samples. If `print()` says that the noise is
#' uneven, use `sandwich::vcovHC()`.
#'
#' @param fit A fit from [ransac()].
#' @return An object of class `lm`, `glm` or `nls`. For a fit by group, a list of them.
#' @examples
#' fit <- ransac(stack.loss ~ ., stackloss)
#' anova(fit)
#'
#' # Is the acid needed? Compare two models on the same rows
#' full <- as_lm(fit)
#' anova(update(full, . ~ . - Acid.Conc.), full)
#' @export
as_lm <- function(fit) model_of_kind(fit, is_curve = FALSE)

#' @rdname as_lm
#' @export
as_nls <- function(fit) model_of_kind(fit, is_curve = TRUE)

model_of_kind <- function(fit, is_curve) {
  fit <- open_fit(fit)
  if (inherits(fit, "oddpoint_regressions")) {
    return(lapply(fit$groups[judged_groups(fit)], model_of_kind, is_curve))
  }
  if (!inherits(fit, "oddpoint_ransac")) {
    abort("`fit` must be a fit from ransac(), not ", describe(fit), ".")
  }
  if (is_curve == is.null(fit[["curve"]])) {
    abort("`fit` is ", if (is_curve) "no curve. Use as_lm()." else "a curve. Use as_nls().")
  }
  inlier_model(fit)
}

# The lm(), glm() or nls() on the inliers.
inlier_model <- function(fit) {
  fit <- open_fit(fit)
  inliers <- which(is_inlier(fit))
  rows <- take_rows(used_rows(fit), inliers)
  weights <- fit$weights[inliers]
  if (!is.null(fit[["binomial_trials"]])) {
    # glm() counts the trials of each row by itself.
    weights <- weights / fit$binomial_trials[inliers]
    weights <- if (any(weights != 1)) weights
  }
  call <- inlier_call(fit, rows, weights)
  if (!is.null(fit[["curve"]])) {
    call[[1]] <- quote(nls)
    call$start <- utils::relist(unname(fit$coefficients), fit$curve$start)
    model <- eval(as.call(c(stats::nls, as.list(call)[-1], list(control = stay_at_start))))
    model$control <- stats::nls.control()
    model$call[c(1, match("control", names(model$call)))] <- list(quote(nls), model$control)
    model$data <- quote(inliers)
    return(model)
  }
  frame <- regression_frame(fit)
  terms <- attr(frame, "terms")
  frame <- structure(
    lapply(frame, take_rows, inliers),
    row.names = own_row_names(fit$data)[rows] %||% rows,
    class = "data.frame"
  )
  frame[["(weights)"]] <- weights
  attr(frame, "terms") <- terms
  if (is.null(fit[["family"]])) {
    model <- stats::lm(frame, contrasts = fit$recipe$contrasts, tol = rank_tolerance(fit))
  } else {
    model <- inlier_glm(fit, frame)
    model[c("formula", "data")] <- list(call$formula, eval(call$data))
    call[[1]] <- quote(glm)
    call$family <- call("$", list2env(fit["family"], parent = emptyenv()), quote(family))
  }
  model$call <- call
  names(model$coefficients) <- fit$names
  model
}

# glm() can fail from its own start where the link allows impossible means. Ours is sure to work.
inlier_glm <- function(fit, frame) {
  if (is.character(frame[[1]])) {
    frame[[1]] <- factor(frame[[1]], fit$recipe$response_levels)
  }
  from <- function(start) {
    stats::glm(frame, fit$family, start = start, contrasts = fit$recipe$contrasts)
  }
  ours <- replace(fit$coefficients, is.na(fit$coefficients), 0)
  tryCatch(from(NULL), error = function(error) from(ours), warning = function(warning) from(ours))
}

# The call holds the inliers alone, so that update() and resampling keep to them. They lie in an
# environment, so that the call prints briefly.
inlier_call <- function(fit, rows, weights) {
  data <- inlier_table(fit, rows)
  formula <- stats::formula(fit)
  store <- list2env(list(inliers = data), parent = emptyenv())
  call <- call("lm", formula = formula, data = call("$", store, quote(inliers)))
  if (!is.null(weights)) {
    call$weights <- as.name(free_name("weights", c(names(data), all.vars(formula))))
    store$inliers[[as.character(call$weights)]] <- weights
  }
  if (length(fit[["curve"]]$constants) > 0) {
    store$inliers <- c(store$inliers, fit$curve$constants)
  }
  call$na.action <- fit$call$na.action
  call
}

# These `rows` of the data, and of any variables that the formula found outside it.
inlier_table <- function(fit, rows) {
  columns <- if (is.null(fit$terms)) xy_table(fit) else plain_columns(fit$data)
  outside <- setdiff(as.character(fit$recipe$variables), names(columns))
  columns <- c(columns, outside_variables(outside, fit$terms, fit$rows))
  structure(
    lapply(columns, take_rows, rows),
    row.names = own_row_names(fit$data)[rows] %||% rows,
    class = "data.frame"
  )
}

# Among the used rows. These stay the same when set_cutoff() changes the flags.
is_inlier <- function(fit) {
  if (!is.null(fit[["consensus"]])) {
    return(seq_along(fit$residuals) %in% fit$consensus)
  }
  inlier <- take_rows(fit$score, fit$used) <= fit$threshold
  if (is.null(fit$weights)) inlier else inlier & fit$weights > 0
}

# lm() drops a column when under 1e-7 of it is new, as happens to timestamps. We centre
# the columns before asking that, so lm() needs a tolerance that is smaller to match.
rank_tolerance <- function(fit) {
  x <- fitted_design(fit)$x
  kept <- vapply(
    which(!is.na(fit$coefficients) & fit$origin != 0),
    function(j) max(abs(x[, j] - fit$origin[j])) / max(abs(x[, j])),
    1
  )
  1e-7 * min(1, kept)
}

# The model frame of the used rows, with the values and levels that were fitted.
regression_frame <- function(fit) {
  if (is.null(fit$terms)) {
    table <- take_rows(xy_table(fit), fit$used)
    return(stats::model.frame(stats::formula(fit), table, na.action = NULL))
  }
  frame <- fit$frame
  if (is.null(fit[["family"]])) {
    frame[[1]] <- fit$response
  }
  frame[-fit$recipe$in_frame] <- list(double(nrow(frame)))
  for (name in names(Filter(Negate(is.logical), frame[names(fit$recipe$levels)]))) {
    frame[[name]] <- with_levels(frame[[name]], fit$recipe$levels[[name]])
  }
  structure(frame, terms = fit$terms)
}

# The response and the predictors of an `x, y` fit, for every input row.
xy_table <- function(fit) {
  x <- fit$blocks[[2]]
  columns <- c(list(fit$response), lapply(seq_len(ncol(x)), function(j) x[, j]))
  list2DF(stats::setNames(lapply(columns, per_input_row, fit = fit), xy_names(fit)))
}

# In a formula, a dot would stand for all the other columns.
xy_names <- function(fit) {
  names <- c(response_name(fit), term_labels(fit))
  replace(names, names == ".", free_name(".dot", names))
}

xy_terms <- function(fit, env) {
  variables <- lapply(xy_names(fit), as.name)
  stats::terms(stats::as.formula(call("~", variables[[1]], sum_of(variables[-1])), env))
}

# predict.lm()'s list for the rows of the model matrix `x`, around our `fitted` values. The
# errors depend only on the columns and the residuals. The columns are centred, because
# predict.lm() cannot handle timestamps otherwise.
prediction_errors <- function(fit, x, fitted, interval, level, weights) {
  centred <- function(x) unname(x) - rep(fit$origin, each = nrow(x))
  own <- list(y = fit$residuals, x = centred(fitted_design(fit)$x))
  model <- stats::lm(y ~ 0 + x, own, subset = is_inlier(fit), weights = fit$weights)
  result <- suppressWarnings(stats::predict(
    model,
    list(x = centred(x)),
    se.fit = TRUE,
    interval = interval,
    level = level,
    weights = weights
  ))
  limits <- as.matrix(result$fit)
  rownames(limits) <- NULL
  result$fit <- if (interval == "none") fitted else fitted + (limits - limits[, 1])
  result$se.fit <- unname(result$se.fit)
  result[c("fit", "se.fit", "df", "residual.scale")]
}
