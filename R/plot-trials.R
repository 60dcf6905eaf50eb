# The view of single RANSAC trials.

plot_trials <- function(fit, look) {
  trials <- fit[["trials"]]
  if (is.null(trials)) {
    abort("This fit has no record of its trials.", hint = "Fit it with `keep_trials = TRUE`.")
  }
  winner <- which.max(trials$inliers)
  shown <- look$trials %||% c(utils::head(setdiff(which(trials$inliers > 0), winner), 5), winner)
  check_numbers(shown, "trials", 1, nrow(trials), whole = TRUE)
  check_count(length(shown), "length(trials)", high = 12)
  best <- which.max(trials$inliers[seq_len(max(shown, if (is.null(look$trials)) nrow(trials)))])
  response <- all_responses(fit)
  design <- fitted_design(fit)
  look$label <- 0

  with_panels(panel_layout(length(shown)), look, "RANSAC, trial by trial", function(look) {
    for (trial in shown) {
      coefficients <- trials$coefficients[trial, ]
      fitted <- per_input_row(fit, fitted_values(design, coefficients))
      heading <- paste0(
        if (trial == best) "Best, trial " else "Trial ",
        trial,
        ": ",
        counted(trials$inliers[trial], "inlier")
      )
      frame <- draw_model_frame(fit, look, coefficients, fitted, main = heading, font.main = 1)
      x <- frame$x
      draw_band(fit, fit$threshold, frame$curve, x, fitted)
      residuals <- take_rows(response - fitted, fit$used)
      score <- regression_scores(fit, residuals, fit$blocks, fit$weights)
      draw_rows(fit, look, x, response, per_input_row(fit, score) > fit$threshold)
      graphics::lines(frame$curve, col = ink$fit, lwd = 2)
      graphics::points(
        x[trials$sample[trial, ]],
        response[trials$sample[trial, ]],
        cex = 1.8,
        lwd = 2
      )
    }
    keys <- row_keys(fit, look)
    if (!is.null(keys)) {
      keys$text <- c("agrees", "does not")
    }
    list(
      point_key("sample", "black", 1),
      line_key("its fit", ink$fit),
      line_key("threshold", ink$band, lwd = 8),
      keys
    )
  })
}
