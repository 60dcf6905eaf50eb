# Putting columns on a common scale. The core reads (x - origin) * factor.

# Fewer rows than this are too few to be a kind of their own, with a centre and a spread.
least_level_rows <- 5

# The step in which each column was recorded, such as 1 for counts. It is 0 for continuous values.
recording_steps <- function(x) cpp_recording_steps(x)

# A list of each column's `centre`, `spread`, `low`, `high`, `range` and recording `step`, and
# whether it `varies` and `is_mostly_tied`, from the `count` of cells that it has. A constant column
# gets a spread of 1.
column_summary <- function(x, threads = NULL, has_gaps = FALSE) {
  summary <- run_core(cpp_summarise_columns, x, has_gaps, threads = threads, label = "Scaling")
  summary$range <- summary$high - summary$low
  summary$varies <- summary$spread > 0
  summary$is_mostly_tied <- summary$untied < 0.5
  if (!all(summary$varies)) {
    summary$spread[!summary$varies] <- 1
  }
  if (any(summary$is_mostly_tied)) {
    sparse <- which(summary$is_mostly_tied & summary$varies)
    summary$spread[sparse] <- summary$spread[sparse] *
      sparse_factor(summary$untied[sparse], summary$count[sparse])
  }
  summary$spread <- pmax.int(summary$spread, summary$step)
  check_reach(x, (summary$range + 1e-200) / summary$spread, "its own spread")
  summary
}

# The spread ignores ties, so in a mostly tied column it is that of the `untied` share of the
# values. It shrinks with the chance that a row is untied, in this column or in a sparser one.
# A handful of such values cannot vouch for their own size, so then it shrinks much further.
sparse_factor <- function(untied, count) {
  shares <- sort(untied)
  chance <- cumsum(shares)[findInterval(untied, shares)]
  pmin.int(sqrt(2 * chance), 1) * pmin.int(chance * count / least_level_rows, 1)^3
}

# A rough summary, from a few rows.
probe_summary <- function(x) column_summary(x[thin_out(seq_len(nrow(x)), 101), , drop = FALSE], 1)

# In how many of the mostly tied columns each row leaves the usual value. NULL if there are none,
# or more than rows: then hardly two rows are of a kind.
untied_counts <- function(x, summary) {
  cols <- which(summary$is_mostly_tied & summary$varies)
  if (length(cols) > 0 && length(cols) < nrow(x)) {
    Reduce(function(count, j) count + (x[, j] != summary$centre[j]), cols, 0L)
  }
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
  (x - down_columns(scaling$origin, x)) * down_columns(scaling$factor, x)
}

undo_scaling <- function(z, scaling) {
  z / down_columns(scaling$factor, z) + down_columns(scaling$origin, z)
}

# rep(each = ) gives the same, but takes several times as long.
down_columns <- function(values, x) rep.int(values, rep.int(nrow(x), length(values)))
