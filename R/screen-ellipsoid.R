# The minimum covariance determinant (MCD) ellipsoid: the mean and covariance of the tightest
# `trusted_share` of the rows. src/core/screen/mcd.cpp fits it.
#
# An `ellipsoid` is a list of the `centres` of its levels, their shared `precision`, their
# `log_shares`, and the rows `inside` that shaped it. Its `margin` describes the ordinary
# distances, each as a multiple of its level's `typical` one.

# With fewer rows a column, some directions are thin by chance alone.
least_rows_per_column <- 5

# Each step costs d^2 a row, which is seconds at this many columns.
max_ellipsoid_cols <- 500

# Keeps an exact relation invertible: it may be off by 1e-4 spreads.
least_variance <- 1e-8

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

# `z` is scaled, and `levels` numbers each row's level from 1.
fit_ellipsoid <- function(z, ridge, threads, levels = rep(1L, nrow(z)), trusted = trusted_share) {
  rules <- list(
    tightest_share = trusted_share,
    trusted_share = trusted,
    clustered_share = mixed_trusted_share,
    least_deviation = least_deviation,
    ridge = ridge
  )
  run_core(cpp_fit_ellipsoid, z, levels, rules, threads = threads)
}

# The rows `inside` shaped the ellipsoid, so each is measured as if it had not. This gives their
# share in it, and 0 or NA for other rows.
own_shares <- function(inside, own) {
  replace(double(max(inside, 0)), inside, 1 / length(inside))[own]
}

# A list of the `wanted` parts of a Placement, which src/core/screen/ellipsoid.h describes, and of
# the rows' `shares`. `own` has each row's number among those that were fitted, or NA.
place_rows <- function(
  ellipsoid,
  x,
  wanted,
  levels = NULL,
  scaling = no_scaling(ncol(x)),
  own = seq_len(nrow(x)),
  threads = 1,
  margins = NULL
) {
  job <- list(
    x = x,
    scaling = scaling,
    levels = levels,
    shares = own_shares(ellipsoid$inside, own),
    margins = margins,
    residual_margins = ellipsoid[["margins"]]
  )
  placed <- run_core(
    cpp_place_rows,
    ellipsoid,
    job,
    wanted,
    threads = threads,
    label = "Checking rows"
  )
  c(placed, job["shares"])
}

# The log chance that an ordinary row lies as far out as each of the `placed` rows.
distance_log_p <- function(ellipsoid, placed, levels = NULL, threads = 1) {
  run_core(cpp_distance_log_p, ellipsoid, placed$distance, levels, placed$shares, threads = threads)
}
