# The view of what each of the screen's members says about the worst rows.

plot_agreement <- function(fit, look) {
  count <- min(max(sum(is_flagged(fit), na.rm = TRUE) + 3, 8), 15, sum(!is.na(fit$score)))
  rows <- rev(order(fit$score, decreasing = TRUE)[seq_len(count)])
  relative <- do.call(cbind, lapply(fit$evidence, function(score) pmin(score[rows], 100)))
  methods <- seq_len(ncol(relative))
  labels <- strtrim(row_titles(fit$data, rows), 24)
  margins <- graphics::par("mai")
  widest <- max(graphics::strwidth(labels, "inches")) * 0.8 + 0.7
  previous <- graphics::par(
    mar = graphics::par("mar") * c(1, max(1, widest / max(margins[2], 0.1)), 1, 1)
  )
  on.exit(graphics::par(previous))

  x <- asinh(relative)
  draw_frame(
    look,
    c(x, 0, asinh(1.2)),
    c(0.5, count + 0.5),
    xlab = "Each member's p-value, over its weight",
    ylab = "",
    main = "Where the members agree",
    xaxt = "n",
    yaxt = "n"
  )
  ticks <- 10^-c(0:3, 5, 10, 30, 100, 300)
  graphics::axis(1, asinh(log(ticks) / log(default_alpha)), short(ticks))
  graphics::axis(2, seq_len(count), labels, las = 1, cex.axis = 0.8, tick = FALSE, gap.axis = -1)
  graphics::title(ylab = if (is.null(look$user$ylab)) "Row", line = graphics::par("mar")[2] - 1.2)
  graphics::abline(h = seq_len(count), col = ink$faint)
  graphics::abline(v = asinh(1), lty = 2, col = ink$dark)
  col <- rep_len(look$user[["col"]] %||% ink$series, length(methods))
  pch <- rep_len(look$user$pch %||% ink$shapes, length(methods))
  graphics::points(
    x,
    row(x),
    col = col[col(x)],
    pch = pch[col(x)],
    cex = look$user[["cex"]] %||% 1.1
  )
  draw_legend(point_key(colnames(relative), col, pch))
}
