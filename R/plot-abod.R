# The fan of directions from a row, and the spectrum of its angles.

plot_angles <- function(fit, look) {
  if (ncol(fit$x) < 2) {
    abort("`type = \"angles\"` needs at least two columns.")
  }
  # The central row has the median score of the better half.
  ranked <- order(fit$score, na.last = NA)
  rows <- check_scored_rows(
    look$rows %||% ranked[c(length(ranked), ceiling(length(ranked) / 4))],
    fit$score
  )
  check_count(length(rows), "length(rows)", high = 4)
  columns <- pick_columns(fit, fit$x, look$columns)
  # Angles are true only in the units that the fit used.
  scaling <- list(origin = fit$scaling$origin, factor = fit$scaling$factor / fit$unit)
  scaled <- function(positions) apply_scaling(fit$x[positions, , drop = FALSE], scaling)
  others <- scaled(cpp_representative_rows(fit$x, scaling, 150))
  centres <- scaled(used_position(fit, rows))
  names <- paste0(column_names(fit$x, columns), if (fit$scale) " (scaled)")
  col <- c(ink$flagged, ink$series)[seq_along(rows)]
  if (!is.null(look$user[["col"]])) {
    col <- rep_len(look$user[["col"]], length(rows))
  }
  spectra <- lapply(seq_along(rows), function(i) angle_spectrum(centres[i, ], others))

  with_panels(c(2, length(rows)), look, "The angles at a row", function(look) {
    cloud <- rbind(others, centres)[, columns]
    for (i in seq_along(rows)) {
      from <- centres[i, columns]
      heading <- paste0(
        "Row ",
        row_labels(fit$data, rows[i]),
        ": ABOF ",
        format(exp(fit$log_abof[rows[i]]), digits = 2)
      )
      draw_frame(
        look,
        cloud[, 1],
        cloud[, 2],
        xlab = names[1],
        ylab = names[2],
        main = heading,
        font.main = 1,
        asp = 1
      )
      graphics::segments(
        from[1],
        from[2],
        others[, columns[1]],
        others[, columns[2]],
        col = lighten(col[i])
      )
      graphics::points(others[, columns], pch = 16, cex = 0.7, col = ink$ordinary)
      graphics::points(from[1], from[2], pch = 21, cex = 1.6, bg = col[i], col = "white")
    }
    for (i in seq_along(rows)) {
      draw_frame(
        look["next_panel"],
        c(0, 180),
        c(0, unlist(spectra)),
        xlab = "Angle (degrees)",
        ylab = "Share of pairs",
        xaxt = "n"
      )
      graphics::axis(1, seq(0, 180, 45))
      graphics::rect(
        seq(0, 175, 5),
        0,
        seq(5, 180, 5),
        spectra[[i]],
        col = col[i],
        border = "white"
      )
    }
    list(point_key(
      c(paste("row", row_labels(fit$data, rows)), "other rows"),
      c(col, ink$ordinary),
      16
    ))
  })
}

# The share of pairs in each 5 degrees, in all columns.
angle_spectrum <- function(centre, others) {
  offsets <- others - rep(centre, each = nrow(others))
  lengths <- sqrt(rowSums(offsets^2))
  cosines <- tcrossprod(offsets[lengths > 0, , drop = FALSE] / lengths[lengths > 0])
  degrees <- acos(pmin(pmax(cosines[lower.tri(cosines)], -1), 1)) * 180 / pi
  tabulate(pmin(degrees %/% 5, 35) + 1, 36) / max(length(degrees), 1)
}

lighten <- function(col) grDevices::colorRampPalette(c(col, "white"))(4)[3]
