# The member `values`: is a cell far outside its own column?
#
# A *margin* is the distribution of one column. src/core/screen/margin.h has the model: each side
# of the median is a normal curve that may bend into a long tail.

values_member <- list(
  question = "column",
  fit = function(table, basis, threads) if (ncol(table$values) > 0 && is.null(table$series)) list(),
  judge = function(model, table, basis, threads = NULL, ...) {
    log_p <- run_core(
      cpp_worst_cells,
      table$values,
      basis$scaling,
      basis$margins,
      threads = threads
    )
    # A word among numbers is certainly no ordinary value.
    stray <- table$strays$row
    replace(log_p, stray, pmin(log_p[stray], 3 * log(default_alpha), na.rm = TRUE))
  },
  cells = function(model, table, basis) {
    scores <- normal_scores(table$values, basis)
    list(blame = scores^2 / 2, expected = undo_scaling(array(0, dim(scores)), basis$scaling))
  }
)

# For each cell, the standard normal value that is as far out in its column.
normal_scores <- function(values, basis, threads = 1) {
  run_core(cpp_normal_scores, values, basis$scaling, basis$margins, threads = threads)
}

# The sample's scaled values, with a gap for each that is far out in its column.
clean_sample <- function(table, basis) {
  scores <- normal_scores(table$values[basis$sample, , drop = FALSE], basis)
  replace(
    scaled_sample(table, basis),
    which(abs(scores) > -stats::qnorm(default_alpha / 2 / ncol(scores))),
    NA
  )
}

# Residuals and distances come in standard deviations. An exact fit must not make
# a small part of one look large.
least_deviation <- 0.1

# A margin for each column. Its scale is at least the column's `least`.
fit_margins <- function(x, trusted, least, scaling = no_scaling(ncol(x)), threads = 1) {
  run_core(cpp_fit_margins, x, scaling, trusted, least, threads = threads)
}

column_margins <- function(x, summary, trusted, threads) {
  margins <- fit_margins(
    x,
    trusted,
    summary$step / summary$spread,
    robust_scaling(summary),
    threads = threads
  )
  # A handful of exceptions to one value would set their own scale, so they get the standard normal
  # curve. Its fields are the median, and then each side's bend, scale, freedom and reach.
  is_few <- summary$is_mostly_tied & round(summary$untied * summary$count) < least_level_rows
  margins[, is_few] <- c(0, rep(c(tie_width, 1, exact_rows, 1), 2))
  margins
}

# The range of values in column `j` that `is_ordinary()` accepts, by the size of the normal score.
margin_limits <- function(basis, j, is_ordinary) {
  scaling <- lapply(basis$scaling, `[`, j)
  # These distances rise in steps of 2%, to a million spreads.
  distances <- exp(seq(-8, 14, by = 0.02))
  vapply(
    c(-1, 1),
    function(side) {
      values <- undo_scaling(cbind(basis$margins[1, j] + side * distances), scaling)
      scores <- normal_scores(
        values,
        list(scaling = scaling, margins = basis$margins[, j, drop = FALSE])
      )
      values[max(sum(is_ordinary(abs(scores))), 1)]
    },
    1
  )
}

# The limits beyond which one of these values is far out.
ordinary_range <- function(values) {
  x <- cbind(values[!is.na(values)])
  summary <- column_summary(x, 1)
  basis <- list(
    scaling = robust_scaling(summary),
    margins = column_margins(x, summary, trusted_share, 1)
  )
  margin_limits(basis, 1, function(size) size <= -stats::qnorm(default_alpha / 2 / nrow(x)))
}
