# What a fit of a custom model supplies to the methods that all fits share.

#' @export
coef.oddpoint_custom <- function(object, ...) {
  if (is.atomic(object$model)) object$model else stats::coef(object$model)
}

#' @export
own_columns.oddpoint_custom <- function(fit) list(residual = fit$residuals)

#' @export
judge.oddpoint_custom <- function(fit, newdata, ...) {
  values <- if (NROW(newdata) > 0) {
    custom_residuals(fit$residual_function, fit$model, newdata)
  } else {
    double()
  }
  list(score = custom_score(fit, values, newdata), residual = values)
}

#' @export
overview.oddpoint_custom <- function(fit) {
  estimates <- parts(fit)
  list(
    title = "RANSAC with a custom model",
    facts = c(
      Model = if (nrow(estimates) > 0) {
        enumerate(paste(estimates$term, "=", short(estimates$estimate)))
      },
      Noise = noise_text(fit[["noise"]]),
      search_facts(fit)
    )
  )
}

#' @export
settings.oddpoint_custom <- function(fit) {
  search_settings(fit, sum(fit$score <= fit$threshold, na.rm = TRUE))
}

#' @export
parts.oddpoint_custom <- function(fit) {
  estimates <- tryCatch(stats::coef(fit), error = function(error) NULL)
  if (!is.numeric(estimates)) {
    estimates <- double()
  }
  data.frame(
    term = distinct_names(names(estimates) %||% character(length(estimates))),
    estimate = as.double(estimates)
  )
}

#' @export
reasons.oddpoint_custom <- function(fit, rows, least, newdata) {
  value <- cbind(residual = result_columns(fit, newdata, with_p_value = FALSE)$residual[rows])
  reason_table(
    fit,
    list(blame = value^0, value = value, expected = array(0, dim(value))),
    rows,
    least
  )
}

#' @export
own_types.oddpoint_custom <- function(fit) "residual"

#' @export
views.oddpoint_custom <- function(fit) list(data = plot_custom)
