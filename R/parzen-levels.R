# Factors in a Parzen estimate: the product kernel of Aitchison and Aitken (1976).
# A row counts fully for its own level, and a little for each other one.

# Little enough that a row with the numbers of another level passes the default cutoff.
other_level_weight <- 1e-4

# Two levels differ in two columns of 0 and 1. With this bandwidth on those, the
# Gaussian kernel is the product kernel.
level_width <- 1 / sqrt(-log(other_level_weight))

# Those columns are summed over their levels, and not integrated.
level_log_size <- function(levels) {
  counts <- lengths(levels)
  sum(log1p((counts - 1) * other_level_weight) - counts * log(sqrt(2 * pi) * level_width))
}

check_product_kernel <- function(model, bandwidth, levels) {
  is_product <- model$kernel == "gaussian" && model$metric == "euclidean" && !is.matrix(bandwidth)
  if (length(levels) > 0 && !is_product) {
    abort(
      "The category ",
      ticked(names(levels)[1]),
      " needs the Gaussian kernel, the Euclidean metric, and a `bandwidth` that is no matrix.",
      hint = "Leave it out, or use `by` for an estimate within each level."
    )
  }
}

# Draws from the kernel around the levels with the numbers `codes`, of `count` in all.
draw_levels <- function(codes, count) {
  moves <- stats::runif(length(codes)) * (1 + (count - 1) * other_level_weight) > 1
  (codes - 1 + moves * sample.int(max(count - 1, 1), length(codes), replace = TRUE)) %% count + 1
}
