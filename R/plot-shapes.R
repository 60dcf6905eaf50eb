# The view of a ransac_shapes() fit.

# Points in three columns are seen along each axis in turn, unless `columns` picks one view.
plot_shapes <- function(fit, look) {
  shapes <- seq_along(fit$figures)
  col <- rep_len(look$user[["col"]] %||% ink$series, length(shapes))
  pch <- rep_len(look$user$pch %||% ink$shapes, length(shapes))
  shape <- own_columns(fit)$shape
  group <- replace(shape, is.na(shape), length(shapes) + 1)
  # Clutter is the rule here, so it is drawn quietly.
  key <- point_key(c(rownames(fit$coefficients), "outlier"), c(col, ink$ordinary), c(pch, 1))
  look$user[c("col", "pch")] <- list(key$col[group], key$pch[group])
  look$user$cex <- look$user$cex %||% if (fit$rows > 1000) 0.5 else 0.8
  look$label <- 0
  draw <- function(look, columns, ...) {
    values <- input_columns(fit, columns)
    names <- column_names(fit$x, columns)
    draw_frame(look, values[[1]], values[[2]], xlab = names[1], ylab = names[2], asp = 1, ...)
    draw_rows(fit, look, values[[1]], values[[2]], flagged = !is.na(shape))
    for (i in shapes) {
      points <- fit$x[which(take_rows(shape, fit$used) == i), , drop = FALSE]
      graphics::lines(outline(fit, i, points, columns), col = col[i], lwd = 1.5)
    }
  }
  if (ncol(fit$x) == 2 || !is.null(look$columns)) {
    draw(look, pick_columns(fit, fit$x, look$columns), main = overview(fit)$title)
    return(draw_legend(key))
  }
  with_panels(c(1, 3), look, overview(fit)$title, function(look) {
    for (columns in list(1:2, c(1, 3), 2:3)) {
      draw(look, columns)
    }
    list(key)
  })
}

# A whole circle, or as much of a line or plane as its `points` cover.
outline <- function(fit, i, points, columns) {
  if (is_round(fit$shape)) {
    angle <- seq(0, 2 * pi, length.out = 201)
    centre <- rep(fit$coefficients[i, columns], each = length(angle))
    return(centre + fit$coefficients[i, "radius"] * cbind(cos(angle), sin(angle)))
  }
  flat <- onto_shape(fit, i, points)[, columns, drop = FALSE]
  corners <- grDevices::chull(flat)
  flat[c(corners, corners[1]), , drop = FALSE]
}
