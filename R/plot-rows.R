# Drawing a fit's rows, and naming the worst.

# One of `col`, `pch` and `cex`, for these rows.
row_style <- function(look, name, rows, flagged, total) {
  defaults <- list(
    col = c(ink$ordinary, ink$flagged),
    pch = c(16, 17),
    cex = c(0.8, 1) * if (total > 1000) 0.6 else 1
  )
  value <- look$user[[name]] %||% defaults[[name]]
  if (length(value) > 2 && length(value) == total) value[rows] else rep_len(value, 2)[flagged + 1]
}

# `x` and `y` have a value for each input row.
draw_rows <- function(fit, look, x, y, flagged = is_flagged(fit)) {
  x <- position(x)
  y <- position(y, step = 0.414214)
  rows <- which(is.finite(x) & is.finite(y) & !is.na(flagged))
  named <- if (any(is_flagged(fit), na.rm = TRUE)) which(is_flagged(fit)) else highest_row(fit)
  worst <- utils::head(worst_first(fit, named[named %in% rows]), look$label)
  if (length(rows) > 10000) {
    rows <- rows[!duplicated(pixel_of(x[rows], y[rows]) * 2L + flagged[rows])]
  }
  rows <- rows[order(flagged[rows])]
  style <- function(name) row_style(look, name, rows, flagged[rows], fit$rows)
  graphics::points(
    x[rows],
    y[rows],
    col = style("col"),
    pch = style("pch"),
    cex = style("cex"),
    bg = look$user$bg %||% NA
  )
  if (length(worst) > 0) draw_labels(fit, worst, x, y)
}

pixel_of <- function(x, y) {
  cell <- function(position) as.integer(pmin(pmax(300 * position, -1), 301))
  cell(graphics::grconvertX(x, to = "npc")) * 512L + cell(graphics::grconvertY(y, to = "npc"))
}

# Each name takes the first side of its point that is inside the plot and free.
draw_labels <- function(fit, rows, x, y) {
  labels <- strtrim(row_titles(fit$data, rows), 24)
  across <- graphics::grconvertX(x[rows], to = "inches")
  up <- graphics::grconvertY(y[rows], to = "inches")
  region <- c(
    graphics::grconvertX(0:1, "npc", "inches"),
    graphics::grconvertY(0:1, "npc", "inches")
  )
  height <- 1.5 * graphics::strheight("0", "inches", cex = 0.75)
  taken <- cbind(across, up, 0.07, 0.07)
  is_rug <- all(y == 0, na.rm = TRUE)
  for (i in which(is.finite(across + up))) {
    width <- graphics::strwidth(labels[i], "inches", cex = 0.75) + 0.02
    # Along a rug, the neighbours are all to the left and right.
    centre_x <- across[i] + (if (is_rug) double(4) else c(1, -1, 0, 0)) * (width / 2 + 0.06)
    centre_y <- up[i] + (if (is_rug) 1.4 * 1:4 else c(0, 0, 1, -1)) * (height / 2 + 0.06)
    is_free <- vapply(
      1:4,
      function(side) {
        !any(
          abs(taken[, 1] - centre_x[side]) < (taken[, 3] + width) / 2 &
            abs(taken[, 2] - centre_y[side]) < (taken[, 4] + height) / 2,
          na.rm = TRUE
        )
      },
      NA
    )
    is_inside <- centre_x - width / 2 >= region[1] &
      centre_x + width / 2 <= region[2] &
      centre_y > region[3] &
      centre_y < region[4]
    side <- which(is_free & is_inside)[1]
    if (is.na(side)) {
      next
    }
    taken <- rbind(taken, c(centre_x[side], centre_y[side], width, height))
    graphics::text(
      graphics::grconvertX(centre_x[side], "inches"),
      graphics::grconvertY(centre_y[side], "inches"),
      labels[i],
      cex = 0.75,
      col = ink$dark,
      xpd = NA
    )
  }
}
