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

fit_distances <- function(distance, trusted) {
  fit_margins(as.matrix(distance), trusted, least_deviation, is_distance = TRUE)
}

# The chance that an ordinary row has a cell as far out as this row's worst, by
# Sidak's rule for the cells that it has. NA if it has none.
worst_cell_log_p <- function(x, margins, scaling = no_scaling(ncol(x)), threads = NULL) {
  worst <- run_core(cpp_worst_cells, x, scaling, margins, threads = threads)
  log_p <- log(2) + stats::pnorm(-worst$score, log.p = TRUE)
  # Where the chance underflows, the rule is a plain product.
  any_cell <- log(-expm1(worst$cells * log1p(-exp(log_p))))
  replace(pmax(any_cell, log_p + log(worst$cells) * (log_p < -30)), worst$cells == 0, NA)
}

# The chance of a value at least as high.
upper_log_p <- function(values, margin) {
  stats::pnorm(-drop(cpp_normal_scores(as.matrix(values), margin)), log.p = TRUE)
}
