# Densities with bounds. Whatever a bump spills over a bound is folded back in, as by a
# mirror. So a point's density is the plain one at the point and at each of its images.

# A Gaussian bump is a product over the columns, so each column can be folded on its own. That takes
# all pairs. In 1, 2 and 3 columns, a grid for each image is quicker from about these many rows on.
rows_for_image_grids <- c(1500, 7500, 37500)

folds_by_column <- function(model) {
  suits_grids <- isTRUE(nrow(model$x) >= rows_for_image_grids[ncol(model$x)])
  model$kernel == "gaussian" && model$power == 2 && !suits_grids
}

# parzen_sums() with the images added. It also lists the rows `outside`, and for the training
# rows gives the log height of each one's `own` folded bump.
folded_sums <- function(model, queries, threads, distribute) {
  inside <- if (!is.null(queries)) clamped(queries, model$bounds)
  sums <- plain_sums(model, inside, threads, distribute, mirrors = column_mirrors(model))
  sums$outside <- which(is_outside(model$bounds, queries %||% model$x))
  sums$log_density[sums$outside] <- -Inf
  sums
}

# The same for any kernel, with a sum for each cell of images.
bounded_sums <- function(model, queries, threads, distribute) {
  bounds <- model$bounds
  points <- queries %||% model$x
  is_fitted <- is.null(queries)
  ring <- 1
  cells <- ring_turns(bounds, ring)
  # Half the tolerance goes to the images that are left out, and the rest to the sums. Each
  # image can have the error of three plain sums.
  negligible <- log(max(model$tolerance, 1e-14) / (2 * max_mirrorings))
  model$tolerance <- model$tolerance / (6 * length(cells) + 6)
  sums <- plain_sums(model, queries, threads, distribute)
  sums$outside <- which(is_outside(bounds, points))
  sums$own <- if (is_fitted) rep(-log_volume(model), nrow(points))
  sums$log_density[sums$outside] <- -Inf
  plain <- sums$log_density
  # The log weight of the rows that each point is judged by.
  weights <- row_weights(model)
  judges <- rep_len(log(if (is_fitted) other_weights(weights) else sum(weights)), length(plain))
  open <- if (is_fitted) seq_along(plain) else which(plain > -Inf)
  while (length(open) > 0) {
    gained <- rep(-Inf, length(plain))
    for (turns in if (ring == 1) cells else ring_turns(bounds, ring)) {
      images <- mirrored(points[open, , drop = FALSE], bounds, turns)
      # No row is nearer to an image than the bounds are.
      near <- log_bump(model, images - clamped(images, bounds)) > negligible + plain[open]
      rows <- open[near]
      images <- images[near, , drop = FALSE]
      mass <- plain[rows] + judges[rows]
      if (is_fitted) {
        own <- log_bump(model, images - points[rows, , drop = FALSE])
        sums$own[rows] <- log_sum(list(sums$own[rows], own))
        mass <- mass_of_others(model, images, mass, own + log(weights[rows]), rows, threads)
      } else {
        mass <- image_mass(model, images, mass, -Inf, threads)
      }
      gained[rows] <- log_sum(list(gained[rows], mass - judges[rows]))
    }
    sums$log_density[open] <- log_sum(list(sums$log_density[open], gained[open]))
    open <- open[pmin(gained[open], log_bump_beyond(model, ring)) > negligible + plain[open]]
    ring <- ring + 1
  }
  sums
}

# The most that one bump can reach at an image beyond this ring. Such images lie between two
# bounds, and at least `ring` times their width away.
log_bump_beyond <- function(model, ring) {
  widths <- model$bounds[2, ] - model$bounds[1, ]
  steps <- diag(ncol(model$x))[which(is.finite(widths)), , drop = FALSE]
  max(-Inf, log_bump(model, ring * steps * pmin(widths[is.finite(widths)], 1e60)))
}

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
  total <- if (is.null(model$weights)) length(rows) else sum(model$weights[rows])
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

# image_mass() at the `images` of training `rows`, each without its own bump, whose log mass
# there is `own`.
mass_of_others <- function(model, images, plain, own, rows, threads) {
  mass <- image_mass(model, images, plain, own, threads)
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
  lone <- which(own > plain & plain > -Inf)
  if (length(lone) > 0) {
    mass[lone] <- apart(lone, seq_len(nrow(model$x)))
  }
  replace(mass, plain == -Inf, -Inf)
}
