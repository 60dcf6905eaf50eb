# Rows of a known kind are compared with their own kind.
#
# A kind is a level of a category, one value of a column with only a few, or the rows that leave a
# mostly constant column. If a member finds most rows of a kind odd, its model does not suit them.
# Their log p-values are then divided by an *inflation factor*, which makes the kind's usual row an
# ordinary one (Devlin and Roeder, 1999). This never excuses a value that is far out for its column.

# A column with more values than this is a measurement, whose ties come from rounding.
max_numeric_levels <- 10

# Labels are wrong in at most this share of the rows. More than that are no exception.
trimmed_share <- 0.02

# The factor by which `evidence`, a negative log p-value, is too large at a quantile.
inflation <- function(evidence, share) max(evidence / -log1p(-share), 1, na.rm = TRUE)

table_inflation <- function(evidence) {
  inflation(stats::quantile(evidence, 1 - trimmed_share, TRUE, FALSE, 1), 1 - trimmed_share)
}

# A member's model may be too light for the whole table. Then more than 1 row in 100 has a p-value
# below 0.01. Rows that are far below it may be errors, and so may a handful, so those do not count.
model_inflation <- function(log_p) {
  level <- log(ignored_share)
  count <- sum(log_p[which(log_p < level)] > 2 * level)
  share <- max(count - least_level_rows, 0) / (sum(!is.na(log_p)) + 1 / ignored_share)
  max(level / log(share), 1)
}

# Each row's kind by a variable, from 1, or NA. `values` are the levels of a numeric column.
kind_of <- function(kind, table, scaling) {
  if (kind$column > ncol(table$values)) {
    return(as.integer(table$categories[[kind$column - ncol(table$values)]]))
  }
  column <- blurred(scaled_column(table, scaling, kind$column))
  if (length(kind$values) == 1) 1L + (column != kind$values) else match(column, kind$values)
}

# The values of a column, or NULL if they are too many to be levels. Most columns show
# that in their first rows.
numeric_levels <- function(table, basis, column) {
  if (basis$is_mostly_tied[column]) {
    return(blurred(0))
  }
  first <- table$values[seq_len(min(nrow(table$values), 10 * max_numeric_levels)), column]
  if (length(unique(first)) <= max_numeric_levels + 1) {
    values <- setdiff(blurred(scaled_column(table, basis$scaling, column)), c(NA, NaN))
    if (length(values) <= max_numeric_levels) values
  }
}

# A list of the variables with a kind that some member finds odd. Each has its `column` and
# `values`, the `log_shares` of its kinds, and a matrix of `factors` by kind and member.
fit_kinds <- function(table, basis, log_p) {
  log_p <- log_p[setdiff(names(log_p), c("values", "time", "combinations", "ransac"))]
  odd_rows <- lapply(log_p, function(own) which(own < log(trimmed_share)))
  in_column <- function(column) {
    kind <- list(column = column)
    if (column <= ncol(table$values)) {
      kind$values <- numeric_levels(table, basis, column)
      if (is.null(kind$values)) {
        return(NULL)
      }
    }
    kinds <- kind_of(kind, table, basis$scaling)
    sizes <- tabulate(kinds)
    factors <- Map(kind_factors, log_p, odd_rows, list(kinds), list(sizes))
    factors <- Filter(function(factor) any(factor > 1), factors)
    if (length(factors) > 0) c(kind, list(log_shares = log(sizes / sum(sizes)), factors = factors))
  }
  Filter(length, lapply(seq_len(ncol(table$values) + length(table$categories)), in_column))
}

kind_factors <- function(log_p, odd_rows, kinds, sizes) {
  # With fewer odd rows than this, the factor would be too small to matter.
  doubted <- which(tabulate(kinds[odd_rows], length(sizes)) > (1 - trusted_share) * sizes)
  factors <- rep(1, length(sizes))
  for (kind in doubted) {
    evidence <- sort(-log_p[which(kinds == kind)])
    # The top two rows beyond the usual share may be outliers too. So it takes several odd rows to
    # excuse a kind.
    usual <- evidence[max(ceiling(trusted_share * length(evidence)) - 2, 0)]
    factors[kind] <- inflation(usual, trusted_share)
  }
  factors
}

# An ordinary row is of a kind as often as its share says. So the chance of a score is at least
# that share times its chance within the kind.
within_kinds <- function(log_p, kinds, table, scaling) {
  raised <- log_p
  for (kind in kinds) {
    own <- kind_of(kind, table, scaling)
    for (name in names(kind$factors)) {
      rows <- which(kind$factors[[name]][own] > 1)
      within <- log_p[[name]][rows] / kind$factors[[name]][own[rows]]
      raised[[name]][rows] <- pmax(
        raised[[name]][rows],
        kind$log_shares[own[rows]] + within
      )
    }
  }
  raised
}

kinds_text <- function(screen) {
  columns <- vapply(screen$kinds, `[[`, 1L, "column")
  if (length(columns) > 0) {
    paste(
      "rows are also compared with others of the same",
      enumerate(screen$variables[columns], "or")
    )
  }
}
