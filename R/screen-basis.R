# What the screen's members share: the columns' scales and margins, one sample of the rows, and
# the ellipsoid of that sample.

# More rows than this hardly change a model.
screen_sample_size <- function(cols) max(exact_rows, 10 * cols)

new_basis <- function(table, threads) {
  x <- table$values
  if (ncol(x) == 0) {
    return(list(scaling = no_scaling(0), ranges = matrix(0, 2, 0)))
  }
  summary <- column_summary(x, threads, anyNA(x))
  if (!is.null(table$series)) {
    # Taking a trend out does not make the data any finer than it was recorded.
    summary$step <- pmax.int(summary$step, table$series$steps)
    summary$spread <- pmax.int(summary$spread, summary$step)
  }
  scaling <- robust_scaling(summary)
  empty <- empty_rows(x)
  among <- if (length(empty) > 0) seq_len(nrow(x))[-empty]
  sample <- representative_rows(x, scaling, screen_sample_size(ncol(x)), among)
  z <- cpp_scaled_rows(x, scaling, sample)
  ridge <- column_ridge(summary, z)
  ellipsoid <- if (is.null(ellipsoid_obstacle(nrow(z), ncol(z)))) fit_ellipsoid(z, ridge, threads)
  list(
    scaling = scaling,
    ranges = value_ranges(
      if (is.null(table$series)) summary else column_summary(table$series$values, threads, TRUE)
    ),
    steps = summary$step / summary$spread,
    is_mostly_tied = summary$is_mostly_tied,
    ridge = ridge,
    sample = sample,
    keys = row_keys_of(table_rows(table, sample), scaling),
    ellipsoid = ellipsoid,
    margins = column_margins(x, summary, ellipsoid$trusted %||% trusted_share, threads)
  )
}

# How many of a screen's variables are numbers. They come before the categories.
number_count <- function(screen) ncol(screen$basis$ranges)

value_ranges <- function(summary) rbind(summary$low, summary$high)

scaled_sample <- function(table, basis) cpp_scaled_rows(table$values, basis$scaling, basis$sample)

# The variance that is added to each scaled column. The more rows tie, the thinner the tightest
# rows are. And a column with few cells would follow the others by chance.
column_ridge <- function(summary, z) {
  tied <- pmax.int(1 - summary$untied - 1 / summary$count, 0)
  tied^2 + sparse_ridge(z) + least_variance
}

sparse_ridge <- function(z) {
  cells <- if (anyNA(z)) colSums(!is.na(z)) else nrow(z)
  pmax.int(1 - cells / (least_rows_per_column * ncol(z)), 0)
}

# A number for each row that only its copies share.
row_keys_of <- function(table, scaling) {
  numbers <- ncol(table$values)
  weights <- sqrt(1 + irregular_steps(numbers + length(table$categories)))
  key <- cpp_weighted_sums(table$values, scaling, weights, pi)
  for (j in seq_along(table$categories)) {
    code <- as.double(table$categories[[j]])
    key <- key + weights[numbers + j] * replace(code, is.na(code), pi)
  }
  blurred(key)
}

scaled_column <- function(table, scaling, j) {
  (table$values[, j] - scaling$origin[j]) * scaling$factor[j]
}

# Adding a large number drops the digits that rounding error can change.
blurred <- function(scaled) scaled + blurring_reach * 100
