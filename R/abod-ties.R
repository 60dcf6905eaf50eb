# ABOD where rows repeat.

# Counted from this many spreads away, two values that differ by rounding error are the same number.
blurring_reach <- 1e5

# A list of `x`, in which rows that differ by rounding error are true copies, and the `fallback`
# scaling if its rows have no angles to compare. A near copy would swamp all of a row's angles.
settle_copies <- function(x, summary) {
  groups_in <- function(cols) {
    origin <- (summary$centre - blurring_reach * summary$spread)[cols]
    cpp_row_groups(
      x[, cols, drop = FALSE],
      list(origin = origin, factor = 1 / summary$spread[cols])
    )
  }
  # Most rows differ in their first few columns, which spares wide data a whole pass.
  if (max(groups_in(seq_len(min(ncol(x), 16)))) == nrow(x)) {
    return(list(x = x, fallback = NULL))
  }
  group <- groups_in(seq_len(ncol(x)))
  if (max(group) == 1 && !any(summary$varies)) {
    abort("Angles need different rows, but all rows of `x` are the same.")
  }
  x[] <- x[match(group, group), ]
  # A variance needs two different pairs, and so three other rows that are not all the same.
  has_angles <- max(group) > 2 && nrow(x) - max(tabulate(group)) > 2
  list(x = x, fallback = if (!has_angles) robust_scaling(summary))
}

distance_scores <- function(x, scaling) {
  far_power / 2 * log(pmax(rowSums(apply_scaling(x, scaling)^2), 1))
}
