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
  note_ignored_groups(data, formula)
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
  best <- list(
    score = trends[[1]]$score / thresholds[1],
    nearest = NULL,
    residuals = trends[[1]]$residuals
  )
  best$nearest <- rep(1L, length(best$score))
  best$nearest[is.na(best$score)] <- NA
  for (i in seq_along(trends)[-1]) {
    score <- trends[[i]]$score / thresholds[i]
    nearer <- which(score < best$score)
    best$score[nearer] <- score[nearer]
    best$nearest[nearer] <- i
    best$residuals[nearer] <- trends[[i]]$residuals[nearer]
  }
  best
}

trend_columns <- function(fit, found, response) {
  list(
    trend = replace(found$nearest, which(is_flagged(fit, found$score)), NA),
    fitted = response - found$residuals,
    residual = found$residuals
  )
}

#' @export
own_columns.oddpoint_trends <- function(fit) {
  found <- list(
    score = take_rows(fit$score, fit$used),
    nearest = fit$nearest,
    residuals = fit$residuals
  )
  lapply(trend_columns(fit, found, fit$response), restore_rows, fit$used, fit$rows)
}

#' @export
judge.oddpoint_trends <- function(fit, newdata, ...) {
  found <- nearest_new_trend(fit, newdata)
  c(found[1], trend_columns(fit, found, found$response))
}

nearest_new_trend <- function(fit, newdata) {
  design <- new_design(fit, newdata, with_response = TRUE)
  weights <- new_weights(fit, newdata)
  trends <- lapply(seq_along(fit$thresholds), function(i) {
    residuals <- design$response - fitted_values(design, fit$coefficients[i, ])
    model <- list(noise = fit$trend_noise[[i]], typical_weight = fit$typical_weight)
    list(
      residuals = residuals,
      score = regression_scores(model, residuals, list(design$x), weights)
    )
  })
  c(nearest_trend(trends, fit$thresholds), design["response"])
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
  check_fit(object)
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
  design <- list(
    x = block_matrix(object$blocks, length(object$response)),
    offset = object[["offset"]]
  )
  restore_rows(fitted_values(design, coefficients), object$used, object$rows)
}

trend_sizes <- function(fit) tabulate(own_columns(fit)$trend, length(fit$thresholds))

#' @export
overview.oddpoint_trends <- function(fit) {
  sizes <- paste(vapply(trend_sizes(fit), counted, "", "row"), "within", short(fit$thresholds))
  noise <- unlist(lapply(fit$trend_noise, function(noise) {
    noise_text(noise, widening_terms(fit, noise), fit$typical_weight)
  }))
  if (length(unique(noise)) > 1) {
    sizes <- paste0(sizes, "; the noise is ", noise)
  }
  list(
    title = "RANSAC trends",
    facts = c(
      Model = model_text(fit),
      Noise = if (length(unique(noise)) == 1) noise[1],
      stats::setNames(sizes, paste("Trend", seq_along(sizes)))
    )
  )
}

#' @export
settings.oddpoint_trends <- function(fit) list(trends = length(fit$thresholds))

#' @export
parts.oddpoint_trends <- function(fit) {
  trend <- rep(seq_along(fit$thresholds), each = length(fit$names))
  data.frame(
    trend,
    term = fit$names,
    estimate = as.vector(t(fit$coefficients)),
    rows = trend_sizes(fit)[trend]
  )
}

#' @export
reasons.oddpoint_trends <- function(fit, rows, least, newdata) {
  design <- design_rows(fit, rows, newdata)
  nearest <- if (is.null(newdata)) {
    fit$nearest[used_position(fit, rows)]
  } else {
    nearest_new_trend(fit, newdata)$nearest[rows]
  }
  on_trend <- take_rows(fit$score, fit$used) <= 1
  found <- lapply(unique(nearest), function(trend) {
    own <- which(nearest == trend)
    cells <- residual_cells(
      fit,
      lapply(design, take_rows, own),
      fit$coefficients[trend, ],
      on_trend & fit$nearest == trend
    )
    reason_table(fit, cells, rows[own], least)
  })
  in_row_order(do.call(rbind, found), rows)
}
