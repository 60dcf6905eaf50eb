# The minimum covariance determinant (MCD) ellipsoid: the mean and covariance of the tightest
# `trusted_share` of the rows (Rousseeuw and Van Driessen, 1999). Given a category,
# each level has its own centre.
#
# An `ellipsoid` is a list of the `centres`, their shared `precision`, and the
# `log_shares` of the levels. Its `margin` describes the ordinary distances, each
# as a multiple of its level's `typical` one.

# With fewer rows a column, some directions are thin by chance alone.
least_rows_per_column <- 5

# Each step costs d^2 a row, which is seconds at this many columns.
max_ellipsoid_cols <- 500

# Concentration steps end when the volume changes by less than this share for every
# four columns. With gaps they are also EM steps, and an exact relation can need this many.
settled_volume <- 0.02
max_concentration_steps <- 40

# Keeps an exact relation invertible: it may be off by 1e-4 spreads.
least_variance <- 1e-8

# The tightest rows of skewed data give too thin an ellipsoid, so a last fit
# takes every row whose p-value is above this, the usual level for that step.
refit_alpha <- 0.025

# A level's typical distance is drawn towards the common one by this many rows.
prior_level_rows <- 10

# Chance seldom makes a stretch of the rows this many times thinner than its neighbours.
valley_depth <- 4

# Where the rows form clusters or levels, a group that lies apart is no exception. Then this share
# of them is trusted.
mixed_trusted_share <- 0.9

# Why no ellipsoid can be fitted, or NULL.
ellipsoid_obstacle <- function(rows, cols) {
  if (cols > max_ellipsoid_cols) {
    paste("It takes at most", max_ellipsoid_cols, "columns.")
  } else if (rows < least_rows_per_column * cols) {
    paste0("It needs ", big_number(least_rows_per_column * cols), " rows.")
  }
}

round_ellipsoid <- function(centres, log_shares = 0) {
  list(centres = centres, precision = diag(nrow(centres)), log_shares = log_shares, log_volume = 0)
}

# `z` is scaled, and `levels` numbers each row's level from 1. It starts from the
# half of the rows nearest the medians, then refits the nearest rows until it settles.
fit_ellipsoid <- function(z, ridge, levels = rep(1L, nrow(z)), trusted = trusted_share) {
  sizes <- tabulate(levels)
  medians <- lapply(split(seq_along(levels), levels), function(rows) {
    run_core(cpp_summarise_columns, z[rows, , drop = FALSE], anyNA(z), threads = 1)$centre
  })
  ellipsoid <- round_ellipsoid(matrix(unlist(medians), ncol(z)), log(sizes / sum(sizes)))
  inside <- NULL
  settled <- if (anyNA(z)) settled_volume else settled_volume * max(ncol(z) / 4, 1)
  measure <- function() {
    shares <- own_shares(inside, seq_len(nrow(z)))
    distance <- place_rows(ellipsoid, z, "distance", levels, shares = shares, threads = 1)$distance
    if (!is.null(inside)) {
      distance <- distance * level_error(ellipsoid, levels, shares > 0)
    }
    ellipsoid$typical <<- typical_distances(distance, levels)
    distance / ellipsoid$typical[levels]
  }
  for (share in c(0.5, rep(trusted_share, max_concentration_steps))) {
    distance <- measure()
    tightest <- which(distance <= cpp_quantiles(distance, share) + tie_width)
    before <- ellipsoid$log_volume
    ellipsoid <- refit_ellipsoid(ellipsoid, z, tightest, levels, ridge)
    if (share == trusted_share && abs(ellipsoid$log_volume - before) < settled) {
      break
    }
  }
  inside <- tightest
  fellows <- if (length(sizes) == 1) fellow_clusters(ellipsoid, z, inside)
  trusted <- max(trusted, length(fellows) / nrow(z) - (1 - mixed_trusted_share))
  distance <- measure()
  ordinary <- upper_log_p(distance, fit_distances(distance, trusted)) > log(refit_alpha)
  inside <- Reduce(union, list(inside, which(ordinary), fellows))
  ellipsoid <- refit_ellipsoid(ellipsoid, z, inside, levels, ridge)
  margin <- fit_distances(measure(), trusted)
  c(ellipsoid, list(margin = margin, inside = inside, trusted = trusted))
}

# The rows `inside` shaped the ellipsoid, so each is measured as if it had not. `own` has the
# numbers of the rows to be measured.
own_shares <- function(inside, own) {
  if (!is.null(inside)) (match(own, inside, 0L) > 0L) / length(inside)
}

# A small level's centre leans towards its own rows, and misses others. This evens that out.
level_error <- function(ellipsoid, levels, is_inside) {
  if (length(ellipsoid$sizes) == 1) {
    return(1)
  }
  sizes <- pmax.int(ellipsoid$sizes, 2)[levels]
  sqrt(sizes / (sizes + 1 - 2 * is_inside))
}

# A list of the `wanted` parts of a Placement; see src/core/screen/ellipsoid.h.
place_rows <- function(
  ellipsoid,
  x,
  wanted,
  levels = NULL,
  scaling = no_scaling(ncol(x)),
  shares = NULL,
  threads = NULL,
  margins = NULL
) {
  job <- list(
    x = x,
    scaling = scaling,
    levels = levels,
    shares = shares,
    margins = margins,
    residual_margins = ellipsoid[["margins"]]
  )
  run_core(cpp_place_rows, ellipsoid, job, wanted, threads = threads, label = "Checking rows")
}

# Each gap gets its mean, given the row's other cells.
fill_in <- function(ellipsoid, z, levels = NULL) {
  if (anyNA(z)) {
    gaps <- is.na(z)
    z[gaps] <- place_rows(ellipsoid, z, "expected", levels, threads = 1)$expected[gaps]
  }
  z
}

# The means and covariance of the rows `inside`. With gaps it is one step of EM.
refit_ellipsoid <- function(ellipsoid, z, inside, levels, ridge) {
  scatter <- run_core(cpp_scatter, ellipsoid, z, inside, levels, threads = 1)
  ellipsoid[c("centres", "sizes")] <- scatter[c("centres", "sizes")]
  covariance <- scatter$products / max(length(inside) - sum(scatter$sizes > 0), 1)
  # Far values must not drown the ridge in rounding error.
  diag(covariance) <- diag(covariance) * (1 + least_variance) + ridge
  root <- chol(covariance)
  ellipsoid$precision <- chol2inv(root)
  ellipsoid$log_volume <- sum(log(diag(root)))
  ellipsoid
}

# Some levels scatter more widely than others. This gives their ratios.
typical_distances <- function(distance, levels) {
  sizes <- tabulate(levels)
  if (length(sizes) == 1) {
    return(1)
  }
  own <- pmax.int(
    vapply(split(distance, levels), cpp_quantiles, 1, 0.5, USE.NAMES = FALSE),
    least_deviation
  )
  common <- max(cpp_quantiles(distance, 0.5), least_deviation)
  (own / common)^((sizes - 1) / (sizes + prior_level_rows))
}

distance_log_p <- function(ellipsoid, distance, levels = 1L, is_inside = FALSE) {
  distance <- distance * level_error(ellipsoid, levels, is_inside) / ellipsoid$typical[levels]
  upper_log_p(distance, ellipsoid$margin)
}

# If the rows `inside` are themselves several clusters, one more nearby is no
# outlier. Then this gives the rows within twice their radius.
fellow_clusters <- function(ellipsoid, z, inside) {
  longest_axis <- eigen(ellipsoid$precision, symmetric = TRUE)$vectors[, ncol(z)]
  z <- fill_in(ellipsoid, z)
  if (has_valley(sort(drop(z %*% longest_axis)[inside]))) {
    radius <- sqrt(colSums((t(z) - drop(ellipsoid$centres))^2))
    which(radius <= 2 * max(radius[inside]))
  }
}

# Whether some stretch of the values is far thinner than one on each side of it.
has_valley <- function(sorted) {
  widths <- diff(sorted, lag = max(least_tail_rows, floor(sqrt(length(sorted)))))
  any(widths > valley_depth * pmax.int(cummin(widths), rev(cummin(rev(widths)))))
}
