# Mirror images of points in their `bounds`, a matrix with each column's low and high limit.
#
# The images of the space between the bounds tile the whole space. Each such cell lies some
# `turns` away along each column, and the cells form rings around the real one.

# Each way of mirroring costs a sum over the rows.
max_mirrorings <- 4096

is_outside <- function(bounds, points) {
  numbers <- t(points[, seq_len(ncol(bounds)), drop = FALSE])
  colSums(numbers < bounds[1, ] | numbers > bounds[2, ]) > 0
}

# Mirrors the points into the cell that lies `turns` bounds away along each column.
mirrored <- function(points, bounds, turns) {
  for (j in which(turns != 0)) {
    sides <- if (turns[j] < 0) bounds[, j] else rev(bounds[, j])
    edge <- sides[1] + if (abs(turns[j]) > 1) (abs(turns[j]) - 1) * (sides[1] - sides[2]) else 0
    points[, j] <- edge - if (turns[j] %% 2 == 1) points[, j] - sides[1] else sides[2] - points[, j]
  }
  points
}

# The reverse, from any cell.
folded <- function(points, bounds) {
  for (j in which(colSums(is.finite(bounds)) > 0)) {
    start <- bounds[is.finite(bounds[, j]), j][1]
    width <- diff(bounds[, j])
    away <- abs(points[, j] - start)
    if (is.finite(width)) {
      away <- width - abs(away %% (2 * width) - width)
    }
    points[, j] <- pmin(start + if (is.finite(bounds[1, j])) away else -away, bounds[2, j])
  }
  points
}

# A list of the turns that reach a cell `ring` bounds away in some column, and no farther.
ring_turns <- function(bounds, ring) {
  turns <- lapply(seq_len(ncol(bounds)), function(j) {
    reach <- is.finite(bounds[, j]) * if (all(is.finite(bounds[, j]))) ring else 1
    -reach[1]:reach[2]
  })
  check_mirrorings(prod(lengths(turns)))
  all <- asplit(as.matrix(expand.grid(turns)), 1)
  Filter(function(turns) max(abs(turns)) == ring, all)
}

check_mirrorings <- function(count) {
  if (count > max_mirrorings) {
    abort(
      "These `bounds` need more than ",
      big_number(max_mirrorings),
      " mirror images of each row.",
      hint = "Bound fewer columns, or use a narrower `bandwidth`."
    )
  }
}

# The `column`, `sign` and `shift` of each image that matters to a Gaussian, on the core's scale.
column_mirrors <- function(model) {
  scaling <- lapply(model$geometry$scaling, `[`, seq_len(ncol(model$bounds)))
  bounds <- apply_scaling(model$bounds, scaling)
  # Beside the bump itself, the image `turns` away is below exp((1 - (turns - 1)^2) width^2 / 2).
  widths <- (bounds[2, ] - bounds[1, ]) / model$geometry$width
  depth <- -log(max(model$tolerance, 1e-14) / (20 * max_mirrorings))
  reach <- ifelse(is.finite(widths), floor(1 + sqrt(1 + 2 * depth / widths^2)), 1)
  check_mirrorings(2 * sum(reach))
  mirrors <- lapply(seq_along(reach), function(j) {
    turns <- c(
      -seq_len(reach[j])[is.finite(bounds[1, j])],
      seq_len(reach[j])[is.finite(bounds[2, j])]
    )
    shifts <- vapply(turns, mirrored, 1, points = matrix(0), bounds = bounds[, j, drop = FALSE])
    cbind(column = rep(j, length(turns)), sign = (-1)^turns, shift = shifts)
  })
  do.call(rbind, mirrors)
}

clamped <- function(points, bounds) {
  for (j in seq_len(ncol(bounds))) {
    points[, j] <- pmin(pmax(points[, j], bounds[1, j]), bounds[2, j])
  }
  points
}
