# Putting columns on a common scale. The core reads (x - origin) * factor.

# A list of each column's `centre`, `spread` and `range`, and
# whether it `varies`, from the `count` of cells that it has. A constant column gets a spread of 1.
column_summary <- function(x, threads = NULL, has_gaps = FALSE) {
  summary <- run_core(cpp_summarise_columns, x, has_gaps, threads = threads, label = "Scaling")
  summary$varies <- summary$spread > 0
  spread <- summary$spread
  spread[!summary$varies] <- 1

  # The spread ignores ties, so the one exception in a nearly constant column would be
  # just one spread out. So the spread shrinks with the chance that a row has an exception,
  # in this column or in any that is closer to constant.
  sparse <- which(summary$untied < 0.5 & summary$varies)
  if (length(sparse) > 0) {
    shares <- sort(summary$untied[sparse])
    chance <- cumsum(shares)[findInterval(summary$untied[sparse], shares)]
    spread[sparse] <- spread[sparse] * sqrt(pmin(1, 2 * chance))
  }
  summary$spread <- spread

  check_reach(x, summary$range / spread + 1e-200 / spread, "its own spread")
  summary
}

# Beyond this, squared distances overflow.
check_reach <- function(x, reach, unit) {
  if (max(reach) > 1e100) {
    abort(
      "Column ",
      ticked(column_names(x, which.max(reach))),
      " is too large or too small to compute with, next to ",
      unit,
      "."
    )
  }
}

robust_scaling <- function(summary) list(origin = summary$centre, factor = 1 / summary$spread)

no_scaling <- function(cols) list(origin = double(cols), factor = rep(1, cols))

# A power of two changes no digits.
exact_unit <- function(size) if (size > 1e-300) 2^-floor(log2(size)) else 1

apply_scaling <- function(x, scaling) {
  (x - rep(scaling$origin, each = nrow(x))) * rep(scaling$factor, each = nrow(x))
}

undo_scaling <- function(z, scaling) {
  z / rep(scaling$factor, each = nrow(z)) + rep(scaling$origin, each = nrow(z))
}
