# Putting columns on a common scale. The core reads (x - origin) * factor.

# Fewer rows than this are too few to be a kind of their own, with a centre and a spread.
least_level_rows <- 5

# Such rows are exceptions to a constant column, if they are at most this share of it. Its spread is
# then set so that they lie this many spreads out, which is far for any detector.
most_exception_share <- 0.1
exception_reach <- 20

# A list of each column's `centre`, `spread` and `range`, and whether it `varies`,
# `is_mostly_tied` and `has_exceptions`, from the `count` of cells that it has. A constant column
# gets a spread of 1.
column_summary <- function(x, threads = NULL, has_gaps = FALSE) {
  summary <- run_core(cpp_summarise_columns, x, has_gaps, threads = threads, label = "Scaling")
  summary$varies <- summary$spread > 0
  summary$is_mostly_tied <- summary$untied < 0.5
  spread <- summary$spread
  spread[!summary$varies] <- 1

  # The spread ignores ties, so the one exception in a nearly constant column would be
  # just one spread out. So the spread shrinks with the chance that a row has an exception,
  # in this column or in any that is closer to constant.
  sparse <- which(summary$is_mostly_tied & summary$varies)
  summary$has_exceptions <- logical(length(spread))
  if (length(sparse) > 0) {
    shares <- sort(summary$untied[sparse])
    chance <- cumsum(shares)[findInterval(summary$untied[sparse], shares)]
    is_few <- round(chance * summary$count[sparse]) < least_level_rows &
      chance < most_exception_share + tie_width
    summary$has_exceptions[sparse] <- is_few
    spread[sparse] <- spread[sparse] *
      pmin(sqrt(2 * chance), ifelse(is_few, 1 / exception_reach, 1))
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
