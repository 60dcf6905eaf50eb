#' Several trends in one cloud
#'
#' Finds the main trend with [ransac()], then searches the rows that are left for
#' another, until those are only noise. Each row is labelled with the trend that
#' it fits best, and rows on no trend are outliers.
#'
#' One of several trends is a small minority, which [ransac()] is slow to believe.
#' Here it counts if it holds a tenth of the rows that are left, and its band
#' holds far more rows than the strips beside it. A further trend must also hold
#' 3% of all rows, and lie clear of the earlier ones.
#'
#' A row's score is its score as in [ransac()] over the threshold, for the trend
#' where that is least. So the cutoff is 1.
#'
#' @inheritParams ransac
#' @param formula A model formula, as for [lm()].
#' @param data A data frame with the formula's variables.
#' @param max_trends A whole number: the most trends to look for.
#' @param ... Settings for each search: `threshold`, `sample_size`, `max_trials`,
#'   `probability` and `noise`, as in [ransac()]. For `predict()`, must be empty.
#' @return A list of class `c("oddpoint_trends", "oddpoint")`; see
#'   [oddpoint_results]. Its table has the columns `trend` (an integer, or `NA`
#'   for none), `fitted` and `residual`. `coef()` gives a matrix with a row per
#'   trend. `predict()` gives a vector.
#' @examples
#' fit <- ransac_trends(y ~ x, two_trends)
#' fit
#' plot(fit)
#' table(found = as.data.frame(fit)$trend, true = two_trends$trend)
#' predict(fit, data.frame(x = 80), trend = 2)
#' @export
ransac_trends <- function(
  formula,
  data = NULL,
  max_trends = 3,
  ...,
  subset = NULL,
  weights = NULL,
  threads = NULL
) {
  # A pipe puts the data first.
  if (inherits(data, "formula") && !inherits(formula, "formula")) {
    piped <- formula
    formula <- data
    data <- piped
  }
  if (!inherits(formula, "formula")) {
    abort("`formula` must be a formula, not ", describe(formula), ".")
  }
  check_count(max_trends, "max_trends", high = 100)
  settings <- trend_settings(...)
  note_ignored_groups(regression_groups(data, NULL, formula))
  data <- formula_data(data)
  problem <- formula_problem(
    formula,
    data,
    evaluate_in_data(substitute(subset), data, formula, "subset"),
    evaluate_in_data(substitute(weights), data, formula, "weights"),
    "na.omit"
  )
  problem$recipe$weights <- weights_recipe(substitute(weights), data)

  trends <- find_trends(problem, settings, max_trends, threads)
  model <- regression_parts(problem)
  model$coefficients <- do.call(rbind, lapply(trends, `[[`, "coefficients"))
  rownames(model$coefficients) <- paste("trend", seq_along(trends))
  model$thresholds <- thresholds(trends)
  model$trend_noise <- lapply(trends, `[[`, "noise")
  model$typical_weight <- trends[[1]]$typical_weight
  nearest <- nearest_trend(trends, model$thresholds)
  new_fit("trends", problem, nearest$score, 1, c(model, nearest[-1]))
}

trend_settings <- function(
  threshold = NULL,
  sample_size = NULL,
  max_trials = NULL,
  probability = 0.9999,
  ...,
  noise = noise_kinds
) {
  check_no_dots(...)
  ransac_settings(threshold, sample_size, max_trials, probability = probability, noise = noise)
}

# `trends` holds each trend's `score` and `residuals`.
nearest_trend <- function(trends, thresholds, rows) {
  # With nothing to be near, every one of the `rows` is as far off as can be.
  if (length(trends) == 0) {
    none <- rep(NA_integer_, rows)
    return(list(score = rep(.Machine$double.xmax, rows), nearest = none, residuals = none + 0))
  }
  score <- trends[[1]]$score / thresholds[1]
  nearest <- replace(rep(1L, length(score)), is.na(score), NA)
  best <- list(score = score, nearest = nearest, residuals = trends[[1]]$residuals)
  for (i in seq_along(trends)[-1]) {
    score <- trends[[i]]$score / thresholds[i]
    nearer <- which(score < best$score)
    best$score[nearer] <- score[nearer]
    best$nearest[nearer] <- i
    best$residuals[nearer] <- trends[[i]]$residuals[nearer]
  }
  best
}

#' @rdname ransac_trends
#' @param object A fit from `ransac_trends()`.
#' @param newdata A data frame, or `NULL` for every input row.
#' @param type A string: `"response"`, `"trend"`, `"score"`, `"outlier"` or `"p_value"`.
#' @param trend A whole number: the trend whose response is wanted. `NULL` takes
#'   each training row's nearest trend, and the first for new rows.
#' @export
predict.oddpoint_trends <- function(
  object,
  newdata = NULL,
  type = c("response", "trend", "score", "outlier", "p_value"),
  trend = NULL,
  ...
) {
  check_no_dots(...)
  object <- open_fit(object)
  type <- check_choice(type, "type", c("response", "trend", "score", "outlier", "p_value"))
  if (type != "response" || is.null(newdata %||% trend)) {
    columns <- result_columns(object, newdata, with_p_value = type == "p_value")
    return(columns[[sub("response", "fitted", type)]])
  }
  coefficients <- object$coefficients[
    check_count(trend %||% 1, "trend", high = length(object$thresholds)),
  ]
  if (!is.null(newdata)) {
    return(fitted_values(new_design(object, newdata), coefficients))
  }
  per_input_row(object, fitted_values(fitted_design(object), coefficients))
}
