# Densities with bounds. Whatever a bump spills over a bound is folded back in, as by a
# mirror. So a point's density is the plain one at the point and at each of its images.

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
  if (prod(lengths(turns)) > max_mirrorings) {
    abort(
      "These `bounds` need more than ",
      big_number(max_mirrorings),
      " mirror images of each row.",
      hint = "Bound fewer columns, or use a narrower `bandwidth`."
    )
  }
  all <- asplit(as.matrix(expand.grid(turns)), 1)
  Filter(function(turns) max(abs(turns)) == ring, all)
}

# parzen_sums() with the images added. It also lists the rows `outside`, and for the training
# rows gives the log height of each one's `own` folded bump.
bounded_sums <- function(model, queries, threads, distribute) {
  bounds <- model$bounds
  points <- queries %||% model$x
  # Half the tolerance goes to the images that are left out, and the rest to the sums. Each
  # image can have the error of three plain sums.
  negligible <- log(max(model$tolerance, 1e-14) / (2 * max_mirrorings))
  model$tolerance <- model$tolerance / (6 * length(ring_turns(bounds, 1)) + 6)
  sums <- plain_sums(model, queries, threads, distribute)
  sums$outside <- which(is_outside(bounds, points))
  sums$own <- if (is.null(queries)) rep(-log_volume(model), nrow(points))
  sums$log_density[sums$outside] <- -Inf
  plain <- sums$log_density
  widths <- bounds[2, ] - bounds[1, ]
  open <- if (is.null(queries)) seq_along(plain) else which(plain > -Inf)
  ring <- 0
  while (length(open) > 0) {
    ring <- ring + 1
    gained <- rep(-Inf, length(plain))
    for (turns in ring_turns(bounds, ring)) {
      images <- mirrored(points[open, , drop = FALSE], bounds, turns)
      # No row is nearer to an image than the bounds are.
      near <- log_bump(model, images - clamped(images, bounds)) > negligible + plain[open]
      rows <- open[near]
      images <- images[near, , drop = FALSE]
      if (is.null(queries)) {
        own <- log_bump(model, images - points[rows, , drop = FALSE])
        sums$own[rows] <- log_sum(list(sums$own[rows], own))
        added <- among_others(model, images, rows, own, plain[rows], threads)
      } else {
        total <- log(sum(row_weights(model)))
        added <- image_mass(model, images, plain[rows] + total, -Inf, threads) - total
      }
      gained[rows] <- log_sum(list(gained[rows], added))
    }
    sums$log_density[open] <- log_sum(list(sums$log_density[open], gained[open]))
    # Further rings lie between two bounds, a whole width farther off each time.
    steps <- diag(c(pmin(widths, 1e60), double(ncol(points) - ncol(bounds))), ncol(points))
    reach <- max(-Inf, log_bump(model, ring * steps[which(is.finite(widths)), , drop = FALSE]))
    open <- open[pmin(gained[open], reach) > negligible + plain[open]]
  }
  sums
}

clamped <- function(points, bounds) {
  for (j in seq_len(ncol(bounds))) {
    points[, j] <- pmin(pmax(points[, j], bounds[1, j]), bounds[2, j])
  }
  points
}

row_weights <- function(model) model$weights %||% rep(1, nrow(model$x))

# The log height of one bump, at these offsets from its row.
log_bump <- function(model, offsets) {
  model$geometry$scaling$origin[] <- 0
  model$x <- matrix(0, 1, ncol(offsets))
  model$weights <- NULL
  model$tolerance <- 0
  log_mass(model, 1, offsets, 1)
}

# The log of the weighted sum of these rows' bumps.
log_mass <- function(model, rows, queries, threads, starts = NULL) {
  total <- sum(row_weights(model)[rows])
  if (total == 0 || nrow(queries) == 0) {
    return(rep(-Inf, nrow(queries)))
  }
  if (length(rows) < nrow(model$x)) {
    model$x <- model$x[rows, , drop = FALSE]
    model$weights <- model$weights[rows]
  }
  plain_sums(model, queries, threads, FALSE, starts)$log_density + log(total)
}

# log_mass() of all rows at some `images`, less `own`. It need only be accurate next to the
# `plain` mass. So the sums start from that, which lets the grid take images far from the rows.
image_mass <- function(model, images, plain, own, threads) {
  starts <- exp(plain + log_volume(model))
  starts[starts < .Machine$double.eps] <- 0
  mass <- log_mass(model, seq_len(nrow(model$x)), images, threads, starts)
  extra <- log_sum(list(log(starts) - log_volume(model), own))
  mass + log1p(-pmin(exp(extra - mass), 1, na.rm = TRUE))
}

# The log density at the `images` of training `rows`, each without its own bump. `own` is that
# bump's log height there, and `plain` is the log density at the row itself.
among_others <- function(model, images, rows, own, plain, threads) {
  weights <- row_weights(model)
  others <- log(other_weights(weights)[rows])
  own <- own + log(weights[rows])
  mass <- image_mass(model, images, plain + others, own, threads)
  # Where a row's own bump is most of the sum, subtracting it would leave only error. Those
  # rows are halved again and again, and each half is summed at the other's images.
  apart <- function(lone, pool) {
    mass <- log_mass(model, setdiff(pool, rows[lone]), images[lone, , drop = FALSE], threads)
    if (length(lone) == 1) {
      return(mass)
    }
    halves <- split(lone, seq_along(lone) > length(lone) / 2)
    log_sum(list(mass, unlist(lapply(halves, apart, rows[lone]), use.names = FALSE)))
  }
  lone <- which(own > plain + others & plain > -Inf)
  if (length(lone) > 0) {
    mass[lone] <- apart(lone, seq_along(weights))
  }
  replace(mass - others, plain == -Inf, -Inf)
}
