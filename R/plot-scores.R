# The view of each row's score.

plot_scores <- function(fit, look, x = NULL, xlab = "Row") {
  title <- overview(fit)$title
  fit <- if (inherits(fit, "oddpoint_grouped")) pooled(fit) else fit
  times <- attr(fit$data, "times")
  if (is.null(x)) {
    x <- if (is.null(times)) seq_len(fit$rows) else row_times(times, seq_len(fit$rows))
    xlab <- if (is.null(times)) xlab else "Time"
  }
  axis <- score_axis(fit$score, fit$cutoff)
  y <- axis$place(fit$score)
  draw_frame(
    look,
    x,
    c(y, axis$place(fit$cutoff)),
    xlab = xlab,
    ylab = axis$title,
    main = title,
    yaxt = axis$style
  )
  if (axis$style == "n") {
    graphics::axis(2, axis$place(axis$ticks), short(axis$ticks))
  }
  graphics::abline(h = axis$place(fit$cutoff), lty = 2, col = ink$dark)
  draw_rows(fit, look, x, y)
  draw_legend(row_keys(fit, look), line_key("cutoff", ink$dark, 2, 1))
}

median_score <- function(score) cpp_quantiles(score[!is.na(score)], 0.5)

# One far row can score thousands of times the cutoff, and would flatten the rest.
score_axis <- function(score, cutoff) {
  middle <- median_score(score)
  unit <- cutoff - middle
  top <- max(score, na.rm = TRUE)
  if (!(is.finite(unit) && unit > 0 && top > middle + 15 * unit)) {
    return(list(place = function(value) pmin(value, 1e300), title = "Score", style = "s"))
  }
  place <- function(value) asinh(pmin((value - middle) / unit, 1e300))
  ticks <- middle + unit * sinh(seq(0, place(top), length.out = 6))
  # Each tick is rounded as far as its distance from the middle allows.
  ticks <- round(ticks, -floor(log10(pmax(ticks - middle, unit))))
  list(place = place, title = "Score (compressed scale)", style = "n", ticks = unique(ticks))
}
