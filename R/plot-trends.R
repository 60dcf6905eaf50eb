# The view of a ransac_trends() fit.

plot_trends <- function(fit, look) {
  predictor <- lone_predictor(fit)
  response <- all_responses(fit)
  columns <- own_columns(fit)
  trends <- seq_along(fit$thresholds)
  col <- rep_len(look$user[["col"]] %||% ink$series, length(trends))
  pch <- rep_len(look$user$pch %||% ink$shapes, length(trends))
  if (is.null(predictor)) {
    draw_frame(
      look,
      columns$fitted,
      response,
      xlab = "Fitted value of the nearest trend",
      ylab = response_name(fit),
      main = "RANSAC trends"
    )
  } else {
    draw_predictor_frame(fit, look, predictor, response, main = "RANSAC trends")
    for (trend in trends) {
      curve <- curve_maker(fit, predictor)(fit$coefficients[trend, ])
      # A trend is drawn only as far as its rows go.
      ends <- range(
        predictor$values[which(fit$score <= 1 & columns$trend == trend)],
        Inf,
        -Inf,
        finite = any(columns$trend == trend, na.rm = TRUE)
      )
      graphics::lines(
        lapply(curve, `[`, curve$x >= ends[1] & curve$x <= ends[2]),
        col = col[trend],
        lwd = 2
      )
    }
  }
  group <- replace(columns$trend, is.na(columns$trend), length(trends) + 1)
  look$user[c("col", "pch")] <- list(c(col, ink$flagged)[group], c(pch, 17)[group])
  draw_rows(fit, look, predictor$values %||% columns$fitted, response)
  draw_legend(point_key(c(paste("trend", trends), "outlier"), c(col, ink$flagged), c(pch, 17)))
}
