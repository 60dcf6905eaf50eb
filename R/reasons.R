#' Why a row is an outlier
#'
#' Splits each flagged row's oddness among the columns.
#'
#' For [abod()] and [parzen()], the row is compared with the ordinary rows
#' nearest to it, measured and weighted as the detector itself does. A column's
#' contribution is its share of the squared gap to them. That catches a row whose
#' values are each common but whose combination is not.
#'
#' For [ransac()], the residual is split into the response's and each term's
#' departure from the inliers' mean. Those that push it outwards share the blame.
#' A screen asks the method that found the row most outlying. For a
#' [ransac_custom()] model, the only reason known is the residual.
#'
#' @param fit A fit from this package.
#' @param rows A vector of row numbers, or `NULL` for the flagged rows.
#' @param least A number from 0 to 1. A column is listed if it contributes at
#'   least this much of what the row's first reason does. 0 lists every column.
#' @return A data frame of `row`, `column` and `contribution`, with the worst row
#'   first and, within a row, the largest contribution first. A row's
#'   contributions over all columns add up to 1.
#' @examples
#' outlier_reasons(parzen(state.x77))
#' outlier_reasons(abod(mtcars), rows = 31)
#' @export
outlier_reasons <- function(fit, rows = NULL, least = 1 / 3) {
  check_fit(fit)
  least <- check_number(least, "least", 0, 1)
  rows <- if (is.null(rows)) worst_first(fit) else check_scored_rows(rows, fit)
  if (length(rows) == 0) {
    return(data.frame(row = integer(), column = character(), contribution = double()))
  }
  blame <- pmax(contributions(fit, rows), 0)
  blame[rowSums(blame) == 0, ] <- 1
  shares <- blame / rowSums(blame)
  listed <- which(shares >= least * row_norms(shares, Inf), arr.ind = TRUE)
  listed <- listed[order(listed[, 1], -shares[listed]), , drop = FALSE]
  list2DF(list(
    row = rows[listed[, 1]],
    column = column_names(shares, listed[, 2]),
    contribution = shares[listed]
  ))
}

check_scored_rows <- function(rows, fit, name = "rows") {
  rows <- as.integer(check_numbers(rows, name, 1, fit$rows, whole = TRUE))
  if (anyNA(fit$score[rows])) {
    abort("`", name, "` includes row ", rows[is.na(fit$score[rows])][1], ", which was not scored.")
  }
  rows
}

# Where input rows sit among the rows that the fit used.
used_position <- function(fit, rows) if (is.null(fit$used)) rows else match(rows, fit$used)

# A matrix with a row for each of `rows`, and a column for each possible reason.
contributions <- function(fit, rows) UseMethod("contributions")

# Each row's scaled offset from a weighted mean of the nearest unflagged rows.
# Averaging first lets the gaps in unrelated columns cancel.
gaps_to_ordinary <- function(fit, x, rows, scaling, power, weigh) {
  ordinary <- !take_rows(is_flagged(fit), fit$used)
  if (!is.null(fit$weights)) {
    ordinary <- ordinary & fit$weights > 0
  }
  reference <- if (sum(ordinary) >= 2) x[ordinary, , drop = FALSE] else x
  queries <- x[used_position(fit, rows), , drop = FALSE]
  nearest <- run_core(
    cpp_nearest_rows,
    reference,
    queries,
    scaling,
    power,
    min(20, nrow(reference)),
    label = "Finding reasons"
  )
  nearest <- matrix(nearest, length(rows))
  offset <- function(i) {
    (queries - reference[nearest[, i], , drop = FALSE]) * rep(scaling$factor, each = length(rows))
  }
  ranks <- seq_len(ncol(nearest))
  weights <- weigh(matrix(
    vapply(ranks, function(i) sqrt(rowSums(offset(i)^2)), double(length(rows))),
    length(rows)
  ))
  total <- 0
  for (i in ranks) {
    part <- offset(i) * weights[, i]
    total <- total + replace(part, is.na(part), 0)
  }
  total
}
