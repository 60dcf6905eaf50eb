# What a fit of trends supplies to the methods that all fits share.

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
  lapply(trend_columns(fit, found, fit$response), per_input_row, fit = fit)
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

#' @export
views.oddpoint_trends <- function(fit) list(fit = plot_trends)
