#' Linear-model methods for a RANSAC fit
#'
#' A [ransac()] fit answers what an [lm()] fit does. `coef()`, `terms()` and
#' `update()` work too.
#'
#' Standard errors, intervals and p-values are those of least squares on the
#' inliers. They are **conditional on the inliers**: they leave out the
#' uncertainty of choosing them, and so tend to be a little too narrow.
#'
#' @param object,x,formula A fit from [ransac()].
#' @param newdata A data frame or matrix, or `NULL` for every input row. For a
#'   score it must include the response, which is called `y` after `ransac(x, y)`.
#' @param type A string: `"response"`, `"score"`, `"outlier"` or `"p_value"`.
#' @param se.fit A logical: also return standard errors?
#' @param interval A string: `"none"`, `"confidence"` or `"prediction"`.
#' @param level A number between 0 and 1.
#' @param weights A numeric vector: the rows' weights, in a prediction interval or
#'   a score. Without it, a score takes them from the columns that gave the fit
#'   its weights if `newdata` has those, and else takes each row as typical.
#' @param parm A character or numeric vector that picks coefficients.
#' @param ... Must be empty for `predict()` and `summary()`; otherwise ignored.
#' @return The same types as for `lm`. `predict()` gives a vector, a matrix with
#'   an `interval`, or a list with `se.fit`. `nobs()` counts all rows in the fit,
#'   outliers included, while `df.residual()` and `sigma()` count the inliers.
#' @examples
#' fit <- ransac(y ~ x, two_trends)
#' confint(fit)
#' predict(fit, data.frame(x = c(60, 90)), interval = "prediction")
#' update(fit, threshold = 20)
#' @name ransac_methods
NULL

# Among the used rows. These stay the same when set_cutoff() changes the flags.
is_inlier <- function(fit) {
  if (!is.null(fit[["consensus"]])) {
    return(seq_along(fit$residuals) %in% fit$consensus)
  }
  inlier <- take_rows(fit$score, fit$used) <= fit$threshold
  if (is.null(fit$weights)) inlier else inlier & fit$weights > 0
}

#' @export
own_columns.oddpoint_ransac <- function(fit) {
  lapply(
    list(fitted = fit$response - fit$residuals, residual = fit$residuals),
    restore_rows,
    fit$used,
    fit$rows
  )
}

#' @export
judge.oddpoint_ransac <- function(fit, newdata, ..., weights = NULL) {
  design <- new_design(fit, newdata, with_response = TRUE)
  fitted <- fitted_values(design, fit$coefficients)
  residuals <- design$response - fitted
  weights <- weights %||% new_weights(fit, newdata)
  list(
    score = regression_scores(fit, residuals, list(design$x), weights),
    fitted = fitted,
    residual = residuals
  )
}

fitted_values <- function(design, coefficients) {
  linear_predictor(design$x, coefficients) + (design[["offset"]] %||% 0)
}

#' @export
settings.oddpoint_ransac <- function(fit) {
  c(
    list(nobs = stats::nobs(fit)),
    search_settings(fit, sum(is_inlier(fit))),
    list(
      sigma = stats::sigma(fit),
      r.squared = r_squared(fit),
      df.residual = stats::df.residual(fit)
    )
  )
}

inlier_weights <- function(fit) is_inlier(fit) * (fit$weights %||% 1)

r_squared <- function(fit) {
  weights <- inlier_weights(fit)
  target <- fit$response - (fit[["offset"]] %||% 0)
  centre <- if (is.null(fit$blocks[[1]])) stats::weighted.mean(target, weights) else 0
  1 - stats::deviance(fit) / sum((weights * (target - centre)^2)[weights > 0])
}

coefficient_table <- function(fit) {
  error <- sqrt(diag(stats::vcov(fit)))
  t <- fit$coefficients / error
  cbind(
    Estimate = fit$coefficients,
    "Std. Error" = error,
    "t value" = t,
    "Pr(>|t|)" = 2 * stats::pt(-abs(t), max(stats::df.residual(fit), 1))
  )
}

#' @rdname ransac_methods
#' @export
summary.oddpoint_ransac <- function(object, ...) {
  summary <- NextMethod()
  summary$coefficients <- coefficient_table(object)
  summary[c("sigma", "df.residual", "r.squared")] <- list(
    stats::sigma(object),
    stats::df.residual(object),
    r_squared(object)
  )
  summary
}

as_lm_vector <- function(fit, values) {
  check_fit(fit)
  names(values) <- row_labels(fit$data, fit$used %||% seq_len(fit$rows))
  stats::naresid(fit$na.action, values)
}

#' @rdname ransac_methods
#' @export
fitted.oddpoint_ransac <- function(object, ...) {
  as_lm_vector(object, object$response - object$residuals)
}

#' @rdname ransac_methods
#' @export
residuals.oddpoint_ransac <- function(object, ...) as_lm_vector(object, object$residuals)

#' @rdname ransac_methods
#' @export
nobs.oddpoint_ransac <- function(object, ...) length(object$residuals) - sum(object$weights == 0)

#' @rdname ransac_methods
#' @export
df.residual.oddpoint_ransac <- function(object, ...) sum(is_inlier(object)) - object$rank

#' @rdname ransac_methods
#' @export
deviance.oddpoint_ransac <- function(object, ...) {
  sum(((object$weights %||% 1) * object$residuals^2)[is_inlier(object)])
}

#' @rdname ransac_methods
#' @export
sigma.oddpoint_ransac <- function(object, ...) {
  freedom <- stats::df.residual(object)
  if (freedom > 0) sqrt(stats::deviance(object) / freedom) else NaN
}

#' @rdname ransac_methods
#' @export
formula.oddpoint_ransac <- function(x, ...) {
  if (!is.null(x$terms)) {
    return(stats::formula(x$terms))
  }
  sum <- sum_of(lapply(term_labels(x), as.name))
  stats::as.formula(call("~", as.name(response_name(x)), sum), globalenv())
}

#' @rdname ransac_methods
#' @export
model.matrix.oddpoint_ransac <- function(object, ...) {
  x <- block_matrix(object$blocks, length(object$response))
  dimnames(x) <- list(row_labels(object$data, object$used %||% seq_len(object$rows)), object$names)
  structure(x, assign = object$assign, contrasts = object$recipe$contrasts)
}

#' @rdname ransac_methods
#' @export
vcov.oddpoint_ransac <- function(object, ...) {
  # The root belongs to centred columns, which changes only the intercept's row.
  root <- check_fit(object)$root
  root[1, ] <- root[1, ] - drop(object$origin %*% root)
  root[is.na(object$coefficients), ] <- NA
  `dimnames<-`(tcrossprod(stats::sigma(object) * root), list(object$names, object$names))
}

recycled_weights <- function(weights, rows) {
  check_weights(if (length(weights) == 1) rep(weights, rows) else weights, rows)
}

t_multiple <- function(fit, level) {
  level <- check_number(level, "level", 0, 1, open = c(TRUE, TRUE))
  stats::qt((1 + level) / 2, max(stats::df.residual(fit), 1))
}

#' @rdname ransac_methods
#' @export
confint.oddpoint_ransac <- function(object, parm, level = 0.95, ...) {
  margin <- t_multiple(object, level) * sqrt(diag(stats::vcov(object)))
  limits <- cbind(object$coefficients - margin, object$coefficients + margin)
  colnames(limits) <- paste(format(50 * c(1 - level, 1 + level), trim = TRUE, digits = 3), "%")
  if (missing(parm)) {
    limits
  } else {
    with_context(limits[parm, , drop = FALSE], "`parm` must pick coefficients")
  }
}

#' @rdname ransac_methods
#' @export
predict.oddpoint_ransac <- function(
  object,
  newdata = NULL,
  type = c("response", "score", "outlier", "p_value"),
  se.fit = FALSE,
  interval = c("none", "confidence", "prediction"),
  level = 0.95,
  weights = 1,
  ...
) {
  check_no_dots(...)
  check_fit(object)
  type <- check_choice(type, "type", c("response", "score", "outlier", "p_value"))
  interval <- check_choice(interval, "interval", c("none", "confidence", "prediction"))
  if (type != "response") {
    given <- if (!missing(weights)) recycled_weights(weights, NROW(newdata))
    columns <- result_columns(object, newdata, weights = given, with_p_value = type == "p_value")
    return(columns[[type]])
  }
  design <- if (!is.null(newdata)) new_design(object, newdata)
  fitted <- if (is.null(newdata)) {
    own_columns(object)$fitted
  } else {
    fitted_values(design, object$coefficients)
  }
  if (!check_flag(se.fit, "se.fit") && interval == "none") {
    return(fitted)
  }

  x <- design$x %||% block_matrix(object$blocks, length(object$response))
  sigma <- stats::sigma(object)
  error <- sigma * sqrt(rowSums(((x - rep(object$origin, each = nrow(x))) %*% object$root)^2))
  if (is.null(newdata)) {
    if (missing(weights)) {
      weights <- restore_rows(object$weights %||% rep(1, nrow(x)), object$used, object$rows)
    }
    error <- restore_rows(error, object$used, object$rows)
  }
  if (interval != "none") {
    noise <- if (interval == "prediction") {
      sigma^2 / recycled_weights(weights, length(fitted))
    } else {
      0
    }
    margin <- t_multiple(object, level) * sqrt(error^2 + noise)
    fitted <- cbind(fit = fitted, lwr = fitted - margin, upr = fitted + margin)
  }
  if (se.fit) {
    list(fit = fitted, se.fit = error, df = stats::df.residual(object), residual.scale = sigma)
  } else {
    fitted
  }
}
