# Reasons from a row's ordinary neighbours, for ABOD and Parzen.

# An expected value is the median of this many neighbours, among this many rows.
expected_neighbours <- 10
searched_rows <- 2000

# A matrix of the gap in each of the detector's columns, for the rows `queries`.
column_gaps <- function(fit, queries) UseMethod("column_gaps")

# The scaling under which the detector's columns are comparable.
nearness <- function(fit) UseMethod("nearness")

#' @export
reasons.oddpoint <- function(fit, rows, least, newdata) {
  if (is.null(newdata)) {
    queries <- fit$x[used_position(fit, rows), , drop = FALSE]
    return(reason_table(
      fit,
      neighbour_cells(fit, queries, decode(fit$recipe, queries), least),
      rows,
      least
    ))
  }
  table <- read_new_table(fit$recipe, newdata)
  part <- table_rows(table, rows)
  cells <- neighbour_cells(
    fit,
    encode(fit$recipe, part),
    as_cells(part),
    least,
    has_departed(table, rows)
  )
  reason_table(
    fit,
    with_departures(c(cells, list(levels = fit$recipe$levels)), table, rows),
    rows,
    least
  )
}

# `value` has the variables of the `queries`. Expected values take time, so they are
# found only for cells that will be listed, and in the rows `in_full`.
neighbour_cells <- function(fit, queries, value, least, in_full = FALSE) {
  variable <- variable_of(fit$recipe, fit$x)
  blame <- column_gaps(fit, queries)^2
  if (anyDuplicated(variable) > 0) {
    blame <- t(rowsum(t(blame), variable))
  }
  dimnames(blame) <- list(NULL, colnames(fit$x)[!duplicated(variable)])
  blame[is.na(value)] <- NA
  wanted <- is_listed(blame_shares(blame), least) | in_full
  list(blame = blame, value = value, expected = expected_cells(fit, queries, wanted, variable))
}

ordinary_rows <- function(fit, x = fit$x) {
  ordinary <- !take_rows(is_flagged(fit), fit$used)
  if (!is.null(fit$weights)) {
    ordinary <- ordinary & fit$weights > 0
  }
  if (sum(ordinary) >= 2) x[ordinary, , drop = FALSE] else x
}

expected_cells <- function(fit, queries, wanted, variable) {
  scaling <- nearness(fit)
  x <- ordinary_rows(fit)
  x <- x[cpp_representative_rows(x, scaling, searched_rows), , drop = FALSE]
  values <- decode(fit$recipe, x)
  is_level <- is_dummy(fit$recipe, x)[!duplicated(variable)]
  points <- t(apply_scaling(x, scaling))
  # A wild cell would drown the others when it is taken out of the distance again.
  queries <- pmin(pmax(apply_scaling(queries, scaling), -1e4), 1e4)
  count <- min(expected_neighbours, ceiling(sqrt(nrow(x))))
  expected <- array(NA_real_, dim(wanted))
  for (i in seq_len(nrow(queries))) {
    squares <- (points - queries[i, ])^2
    squares <- if (any(is_level)) rowsum(squares, variable) else squares
    total <- colSums(squares)
    for (j in which(wanted[i, ])) {
      others <- total - squares[j, ]
      near <- values[
        others <= cpp_quantiles(others, (count - 1) / max(nrow(x) - 1, 1)) + tie_width,
        j
      ]
      expected[i, j] <- if (is_level[j]) which.max(tabulate(near)) else cpp_quantiles(near, 0.5)
    }
  }
  expected
}

# A row's gaps are measured against this many neighbours. Farther ones have next to no weight.
compared_neighbours <- 20

# Each row's scaled offset from a weighted mean of the nearest `reference` rows.
# Averaging first lets the gaps in unrelated columns cancel.
gaps_to <- function(reference, queries, scaling, power, weigh) {
  nearest <- run_core(
    cpp_nearest_rows,
    reference,
    queries,
    scaling,
    power,
    min(compared_neighbours, nrow(reference)),
    label = "Finding reasons"
  )
  count <- nrow(queries)
  nearest <- matrix(nearest, count)
  offset <- function(i) {
    (queries - reference[nearest[, i], , drop = FALSE]) * rep(scaling$factor, each = count)
  }
  ranks <- seq_len(ncol(nearest))
  weights <- weigh(matrix(
    vapply(ranks, function(i) sqrt(rowSums(offset(i)^2)), double(count)),
    count
  ))
  total <- 0
  for (i in ranks) {
    part <- offset(i) * weights[, i]
    total <- total + replace(part, is.na(part), 0)
  }
  total
}
