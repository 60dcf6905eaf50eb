#' Fitted values, residuals and predictions of a RANSAC fit
#'
#' These methods cover every row of a [ransac()] fit, outliers included. `coef()`
#' works too. For tests, intervals and diagnostics, which are those of least squares
#' on the inliers, see [as_lm()].
#'
#' @param object,x A fit from [ransac()].
#' @param newdata,data A data frame or matrix, or `NULL` for the fit's own rows. For a
#'   score it must include the response, which is called `y` after `ransac(x, y)`.
#' @param type A string. For `predict()`: `"response"`, `"score"`, `"outlier"` or
#'   `"p_value"`. For `residuals()`: `"pearson"` and `"deviance"` multiply each residual
#'   by the root of its weight, and the others do not. `"terms"` for `predict()` and
#'   `"partial"` for `residuals()` are those of [as_lm()], so that [termplot()] works.
#'   With a `family`, `predict()` also takes `"link"`, and residuals are those of [glm()].
#' @param se.fit A logical: also return standard errors?
#' @param interval A string: `"none"`, `"confidence"` or `"prediction"`.
#' @param level A number between 0 and 1.
#' @param weights A numeric vector: the rows' weights, in a prediction interval or
#'   a score. Without it, a score takes them from the columns that gave the fit
#'   its weights if `newdata` has those, and else takes each row as typical.
#' @param formula. A formula: the change to the model, as for [update()].
#' @param ... For `update()`, the arguments to change. It must be empty for `predict()`,
#'   `residuals()`, `model.matrix()` and `summary()`.
#' @return The same types as for `lm`. `predict()` gives a vector, a matrix with
#'   an `interval`, or a list with `se.fit`. `update()` searches for the inliers afresh.
#' @examples
#' fit <- ransac(y ~ x, two_trends)
#' predict(fit, data.frame(x = c(60, 90)), interval = "prediction")
#' update(fit, threshold = 20)
#' @name ransac_methods
NULL

#' @export
own_columns.oddpoint_ransac <- function(fit) {
  lapply(
    list(fitted = fit$response - fit$residuals, residual = fit$residuals),
    per_input_row,
    fit = fit
  )
}

#' @export
judge.oddpoint_ransac <- function(fit, newdata, ..., weights = NULL) {
  design <- new_design(fit, newdata, with_response = TRUE)
  fitted <- mean_response(fit, design)
  weights <- weights %||% new_weights(fit, newdata)
  if (!is.null(design$trials)) {
    weights <- (weights %||% 1) * design$trials
  }
  residuals <- scored_residuals(fit[["family"]], design$response, fitted)
  list(
    score = regression_scores(fit, residuals, list(design$x), weights),
    fitted = fitted,
    residual = design$response - fitted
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
    inlier_summary(fit)[-1]
  )
}

# The table keeps a row for each aliased coefficient. Rows that lie exactly on a line are
# ordinary for RANSAC, so lm's warning about a perfect fit is left out.
inlier_summary <- function(fit, model = inlier_model(fit)) {
  summary <- suppressWarnings(summary(model))
  table <- summary$coefficients[match(fit$names, rownames(summary$coefficients)), , drop = FALSE]
  c(
    list(coefficients = `rownames<-`(table, fit$names)),
    summary[intersect(c("sigma", "r.squared", "deviance", "dispersion"), names(summary))],
    list(df.residual = summary$df[2])
  )
}

#' @rdname ransac_methods
#' @export
summary.oddpoint_ransac <- function(object, ...) {
  utils::modifyList(NextMethod(), inlier_summary(object))
}

named_by_row <- function(fit, values) {
  fit <- open_fit(fit)
  names(values) <- row_labels(fit$data, used_rows(fit))
  stats::naresid(fit$na.action, values)
}

#' @rdname ransac_methods
#' @export
fitted.oddpoint_ransac <- function(object, ...) {
  named_by_row(object, object$response - object$residuals)
}

#' @rdname ransac_methods
#' @export
residuals.oddpoint_ransac <- function(
  object,
  type = c("working", "response", "deviance", "pearson"),
  ...
) {
  check_no_dots(...)
  if (identical(type, "partial")) {
    return(stats::residuals(as_lm(object), "partial"))
  }
  family <- object[["family"]]
  if (missing(type) && !is.null(family)) {
    type <- "deviance"
  }
  type <- check_choice(type, "type", c("working", "response", "deviance", "pearson"))
  fitted <- object$response - object$residuals
  residuals <- switch(
    if (is.null(family)) "response" else type,
    response = object$residuals,
    working = object$residuals / family$mu.eta(family$linkfun(fitted)),
    deviance = scored_residuals(family, object$response, fitted),
    pearson = object$residuals / sqrt(family$variance(fitted))
  )
  weights <- if (type %in% c("deviance", "pearson")) object$weights
  named_by_row(object, residuals * sqrt(weights %||% 1))
}

#' @rdname ransac_methods
#' @export
nobs.oddpoint_ransac <- function(object, ...) length(object$residuals) - sum(object$weights == 0)

#' @rdname ransac_methods
#' @export
formula.oddpoint_ransac <- function(x, ...) {
  x[["curve"]]$formula %||% stats::formula(stats::terms(x))
}

#' @rdname ransac_methods
#' @export
terms.oddpoint_ransac <- function(x, ...) x$terms %||% xy_terms(x, globalenv())

#' @rdname ransac_methods
#' @export
update.oddpoint_ransac <- function(object, formula., ...) {
  if (is.null(object$terms) && !missing(formula.)) {
    object$call[c("x", "y")[c("x", "y") %in% names(object$call)]] <- NULL
    object$call$data <- xy_table(object)
    object$terms <- xy_terms(object, parent.frame())
  }
  # The new formula may name variables that the fit did not keep.
  if (
    !is.null(object$terms) &&
      !identical(environment(object$terms), topenv(environment(object$terms)))
  ) {
    environment(object$terms) <- list2env(
      as.list(environment(object$terms)),
      parent = parent.frame()
    )
  }
  call <- match.call()
  call[1:2] <- list(stats::update.default, object)
  eval(call, parent.frame())
}

#' @rdname ransac_methods
#' @export
model.matrix.oddpoint_ransac <- function(object, data = NULL, ...) {
  check_no_dots(...)
  if (!is.null(object[["curve"]])) {
    abort("A curve has no model matrix.")
  }
  if (is.null(data)) {
    x <- fitted_design(object)$x
    labels <- row_labels(object$data, used_rows(object))
  } else {
    x <- new_design(object, data)$x
    labels <- row_labels(data, seq_len(nrow(x)))
  }
  dimnames(x) <- list(labels, object$names)
  structure(x, assign = object$assign, contrasts = object$recipe$contrasts)
}

own_weights <- function(fit) {
  if (!is.null(fit$weights)) per_input_row(fit, fit$weights)
}

recycled_weights <- function(weights, rows) {
  check_weights(if (length(weights) == 1) rep(weights, rows) else weights, rows)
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
  if (identical(type, "terms")) {
    model <- as_lm(object)
    return(stats::predict(
      model,
      newdata,
      se.fit,
      interval = interval,
      level = level,
      type = type,
      ...
    ))
  }
  check_no_dots(...)
  object <- open_fit(object)
  if (identical(type, "link") && !is.null(object[["family"]])) {
    return(link_predictions(object, newdata, se.fit))
  }
  type <- check_choice(type, "type", c("response", "score", "outlier", "p_value"))
  interval <- check_choice(interval, "interval", c("none", "confidence", "prediction"))
  if (type != "response") {
    given <- if (!missing(weights)) recycled_weights(weights, NROW(newdata))
    columns <- result_columns(object, newdata, weights = given, with_p_value = type == "p_value")
    return(columns[[type]])
  }
  design <- if (!is.null(newdata)) new_design(object, newdata)
  if (!is.null(newdata) && anyNA(object$coefficients)) {
    warn("A prediction from a rank-deficient fit may be misleading.")
  }
  fitted <- if (is.null(newdata)) {
    own_columns(object)$fitted
  } else {
    mean_response(object, design)
  }
  if (!check_flag(se.fit, "se.fit") && interval == "none") {
    return(fitted)
  }
  if (is.null(newdata) && missing(weights)) {
    weights <- own_weights(object) %||% 1
  }
  places <- per_input_row(object, seq_along(object$response))
  design <- design %||% fitted_design(object, places)
  weights <- recycled_weights(weights, length(fitted))
  level <- check_chance(level, "level")
  result <- if (is_linear(object)) {
    prediction_errors(object, design$x, fitted, interval, level, weights)
  } else {
    delta_errors(object, design, interval, level, weights)
  }
  if (se.fit) result else result$fit
}

#' @export
views.oddpoint_ransac <- function(fit) {
  c(fit = plot_regression, trials = if (is_linear(fit)) plot_trials)
}
