# The observed tail of the scores against the chance that the fit gives them.

plot_tail <- function(fit, look) {
  fit <- if (inherits(fit, "oddpoint_grouped")) pooled(fit) else fit
  axis <- score_axis(fit$score, fit$cutoff)
  x <- axis$place(fit$score)
  scored <- sum(!is.na(x))
  y <- log10(rank(-fit$score, na.last = "keep", ties.method = "max") / scored)
  lowest <- log10(min(1 / scored, default_alpha)) - 0.5
  draw_frame(
    look,
    c(x, axis$place(fit$cutoff)),
    c(lowest, 0),
    xlab = axis$title,
    ylab = "Share of rows that score as high",
    main = "Observed and fitted tail",
    xaxt = axis$style,
    yaxt = "n"
  )
  if (axis$style == "n") {
    graphics::axis(1, axis$place(axis$ticks), short(axis$ticks))
  }
  powers <- seq(ceiling(lowest), 0)
  graphics::axis(2, powers, format(10^powers, scientific = FALSE, drop0trailing = TRUE))
  graphics::abline(v = axis$place(fit$cutoff), lty = 2, col = ink$dark)
  draw_rows(fit, look, x, y)
  ends <- vapply(c(tail_share, 10^lowest), function(p) fitted_quantile(fit, p), 1)
  along <- seq(ends[1], ends[2], length.out = 200)
  graphics::lines(axis$place(along), fitted_log_p(fit, along) / log(10), col = ink$dark, lwd = 2)
  draw_legend(
    row_keys(fit, look),
    line_key("fitted tail", ink$dark, 1, 2),
    line_key("cutoff", ink$dark, 2, 1)
  )
}

# A tail's p-values follow the observed shares where those are lower, so the
# plot shows its curve alone.
fitted_log_p <- function(fit, score) {
  if (is.null(fit[["tail"]])) log_p_value(fit, score) else curve_log_p(fit$tail, score)
}

fitted_quantile <- function(fit, p) {
  tail <- fit[["tail"]]
  if (is.null(tail)) {
    alpha_cutoff(fit, p)
  } else {
    # Just past the start, where the curve begins.
    curve_quantile(tail, 0.99 * p)
  }
}
