# The screen's checks of single cells. src/core/screen/margin.h has the model: each
# side of the median is a normal curve that may bend into a long tail.

# Residuals and distances come in standard deviations. An exact fit must not make
# a small part of one look large.
least_deviation <- 0.1

fit_margins <- function(
  x,
  trusted,
  least,
  scaling = no_scaling(ncol(x)),
  is_distance = FALSE,
  threads = 1
) {
  rules <- list(
    trusted_share = trusted,
    least_scales = rep_len(least, ncol(x)),
    is_distance = is_distance
  )
  run_core(cpp_fit_margins, x, scaling, rules, threads = threads)
}

# The standard normal curve, as if learnt from `count` values: the median, and then each side's
# bend, scale and freedom. The formulas divide by the bend.
normal_margin <- function(count) c(0, rep(c(1e-6, 1, count), 2))

fit_distances <- function(distance, trusted) {
  fit_margins(as.matrix(distance), trusted, least_deviation, is_distance = TRUE)
}

# The chance of a value at least as high.
upper_log_p <- function(values, margin) {
  beyond <- run_core(cpp_worst_cells, as.matrix(values), no_scaling(1), margin, threads = 1) -
    log(2)
  below <- which(values < margin[1])
  beyond[below] <- log1p(-exp(beyond[below]))
  beyond
}
