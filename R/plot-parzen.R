# Views of a density estimate.

# The density at the rows of `points`, with the bandwidth times `multiple`.
density_at <- function(fit, points, multiple = 1) {
  fit$geometry$width <- fit$geometry$width * multiple
  fit$geometry$log_size <- fit$geometry$log_size + ncol(points) * log(multiple)
  fit$tolerance <- 1e-3
  exp(parzen_sums(fit, points, NULL, FALSE)$log_density)
}

# Even steps over a column and the kernel's reach beyond it, or over `limits`.
column_grid <- function(fit, look, column, count, limits, reach) {
  # A margin could reach below 0, which a log axis cannot show.
  if (!is.null(look$user$log)) {
    reach <- 0
  }
  margin <- reach * column_widths(fit)[column] * kernel_sd(fit$kernel, fit$power, ncol(fit$x))
  limits <- sort(limits %||% (range(fit$x[, column]) + c(-margin, margin)))
  seq(limits[1], limits[2], length.out = count)
}

# Quantiles are added, so that a far row does not leave the bulk between two steps.
curve_grid <- function(fit, look, reach = 3) {
  sort(c(
    column_grid(fit, look, 1, 600, look$user$xlim, reach),
    cpp_quantiles(fit$x, seq(0, 1, length.out = 100))
  ))
}

# A grid with the class of its column, if that needs a date axis.
along_column <- function(fit, column, grid) {
  shown <- in_user_units(fit, column_names(fit$x, column), grid)
  if (inherits(shown, "difftime")) grid else shown
}

draw_density_frame <- function(fit, look, grid, density, title) {
  draw_frame(
    look,
    along_column(fit, 1, grid),
    c(0, density),
    xlab = column_names(fit$x),
    ylab = "Density",
    main = title
  )
}

draw_rug <- function(fit, look) {
  draw_rows(fit, look, per_input_row(fit, fit$x[, 1]), double(fit$rows))
}

has_plain_columns <- function(fit) {
  length(fit$recipe$levels) == 0 && is.null(fit[["compression"]])
}

check_plain_columns <- function(fit, type) {
  if (!has_plain_columns(fit)) {
    abort("`type = \"", type, "\"` needs a fit to numeric columns on their own scale.")
  }
}

plot_density <- function(fit, look) {
  if (ncol(fit$x) > 2 || !has_plain_columns(fit)) {
    return(plot_data(fit, look))
  }
  if (ncol(fit$x) == 2) {
    has_cutoff <- draw_contours(fit, look, 1, main = "Parzen density estimate")
    return(draw_legend(
      row_keys(fit, look),
      line_key("density", ink$fit, lwd = 1),
      if (has_cutoff) line_key("cutoff for new rows", ink$dark, 2, 1)
    ))
  }
  grid <- curve_grid(fit, look)
  density <- density_at(fit, matrix(grid))
  draw_density_frame(fit, look, grid, density, "Parzen density estimate")
  graphics::polygon(c(grid[1], grid, max(grid)), c(0, density, 0), col = ink$band, border = NA)
  graphics::lines(
    grid,
    density,
    col = ink$fit,
    lwd = look$user$lwd %||% 2,
    lty = look$user$lty %||% 1
  )
  graphics::abline(h = exp(-fit$cutoff), lty = 2, col = ink$dark)
  draw_rug(fit, look)
  draw_legend(
    row_keys(fit, look),
    line_key("density", ink$fit),
    line_key("cutoff for new rows", ink$dark, 2, 1)
  )
}

# Returns whether the cutoff's own contour is among them.
draw_contours <- function(fit, look, multiple, ..., with_cutoff = TRUE) {
  columns <- pick_columns(fit, fit$x, look$columns)
  values <- lapply(columns, function(j) per_input_row(fit, fit$x[, j]))
  names <- column_names(fit$x, columns)
  steps <- if (nrow(fit$x) > 1e5 && fit$kernel != "gaussian") 50 else 120
  x <- column_grid(fit, look, columns[1], steps, look$user$xlim, 1.5)
  y <- column_grid(fit, look, columns[2], steps, look$user$ylim, 1.5)
  density <- matrix(
    density_at(fit, cbind(x, rep(y, each = steps))[, order(columns)], multiple),
    steps
  )
  draw_frame(
    look,
    along_column(fit, columns[1], x),
    along_column(fit, columns[2], y),
    xlab = names[1],
    ylab = names[2],
    ...
  )
  draw_rows(fit, look, values[[1]], values[[2]], is_flagged(fit) & with_cutoff)
  contour <- function(levels, ...) {
    graphics::contour(
      x,
      y,
      density / max(density),
      levels = levels,
      drawlabels = FALSE,
      add = TRUE,
      ...
    )
  }
  # A column can be too narrow for its digits to hold a grid.
  has_grid <- !anyDuplicated(x) && !anyDuplicated(y)
  if (!(has_grid && max(density) > min(density) && is.finite(max(density)))) {
    return(FALSE)
  }
  contour(seq(0.1, 0.9, by = 0.2), col = ink$fit)
  level <- exp(-fit$cutoff) / max(density)
  with_cutoff <- with_cutoff && level > 1e-100 && level < 1
  if (with_cutoff) {
    contour(level, col = ink$dark, lty = 2)
  }
  with_cutoff
}

plot_bumps <- function(fit, look) {
  check_plain_columns(fit, "bumps")
  if (ncol(fit$x) != 1) {
    abort("`type = \"bumps\"` needs a fit to one column, not ", ncol(fit$x), ".")
  }
  grid <- curve_grid(fit, look)
  density <- density_at(fit, matrix(grid))
  draw_density_frame(fit, look, grid, density, "The estimate is a sum of bumps")
  weights <- row_weights(fit)
  single <- fit
  single$weights <- NULL
  for (row in cpp_representative_rows(fit$x, no_scaling(1), 100)) {
    single$x <- fit$x[row, , drop = FALSE]
    graphics::lines(
      grid,
      density_at(single, matrix(grid)) * weights[row] / sum(weights),
      col = ink$series[4]
    )
  }
  graphics::lines(grid, density, col = ink$fit, lwd = look$user$lwd %||% 2)
  draw_rug(fit, look)
  draw_legend(
    row_keys(fit, look),
    line_key("one row's bump", ink$series[4], lwd = 1),
    line_key("their sum", ink$fit)
  )
}

plot_bandwidths <- function(fit, look) {
  check_plain_columns(fit, "bandwidth")
  if (ncol(fit$x) > 2) {
    abort("`type = \"bandwidth\"` needs a fit to one or two columns, not ", ncol(fit$x), ".")
  }
  look$label <- 0
  names <- c("narrow", "fitted", "wide")
  if (ncol(fit$x) == 2) {
    return(with_panels(c(1, 3), look, "The effect of the bandwidth", function(look) {
      for (i in 1:3) {
        draw_contours(
          fit,
          look,
          3^(i - 2),
          main = paste0(names[i], c(": h / 3", ": h", ": 3 h")[i]),
          font.main = 1,
          with_cutoff = FALSE
        )
      }
      list(line_key("density", ink$fit, lwd = 1))
    }))
  }
  multiples <- c(1 / 5, 1, 5)
  grid <- curve_grid(fit, look, reach = 6)
  curves <- vapply(multiples, function(multiple) density_at(fit, matrix(grid), multiple), grid)
  draw_density_frame(fit, look, grid, curves, "The effect of the bandwidth")
  style <- list(
    col = rep_len(look$user[["col"]] %||% ink$series[c(4, 1, 2)], 3),
    lty = c(1, 1, 2),
    lwd = c(1, 2.5, 2)
  )
  graphics::matlines(grid, curves, col = style$col, lty = style$lty, lwd = style$lwd)
  draw_rows(
    fit,
    list(label = 0, user = list(pch = 124)),
    per_input_row(fit, fit$x[, 1]),
    double(fit$rows),
    logical(fit$rows)
  )
  draw_legend(line_key(
    paste0(names, ", h = ", signif(column_widths(fit) * multiples, 2)),
    style$col,
    style$lty,
    style$lwd
  ))
}
