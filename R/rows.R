# Picking rows, and putting results back in their places.
#
# A fit works on the rows that it `used`. Its results have a value for every input row.

take_rows <- function(x, rows) {
  if (is.null(rows)) {
    x
  } else if (length(dim(x)) == 2) {
    x[rows, , drop = FALSE]
  } else {
    x[rows]
  }
}

# Up to `count` of the `rows`, one from each of that many equal runs. It lies `back` from the
# run's end, as a share of the run.
thin_out <- function(rows, count, back = 0.5) {
  if (count >= length(rows)) rows else rows[ceiling((seq_len(count) - back) * length(rows) / count)]
}

# Up to `count` rows of `x` from its centre outwards, picked `among` some rows or among all.
representative_rows <- function(x, scaling, count, among = NULL) {
  picked <- cpp_representative_rows(take_rows(x, among), scaling, count)
  among[picked] %||% picked
}

# Numbers from 0 to 1 that are spread evenly and repeat no pattern. The default `step` is the
# golden ratio.
irregular_steps <- function(count, step = 0.618034) (seq_len(count) * step) %% 1

# The reverse of take_rows(): one value per input row, with NA for those not used.
restore_rows <- function(values, used, rows) {
  if (is.null(used)) {
    return(values)
  }
  restored <- rep(values[NA_integer_], rows)
  restored[used] <- values
  restored
}

# Where input rows sit among the rows that the fit used.
used_position <- function(fit, rows) if (is.null(fit$used)) rows else match(rows, fit$used)

# The numbers of the input rows that the fit used.
used_rows <- function(fit) fit$used %||% seq_len(fit$rows)

# From a value for each used row to a value for each input row.
per_input_row <- function(fit, values) restore_rows(values, fit$used, fit$rows)
