# Between a table of numbers and categories, and the matrix that a detector sees.
#
# A `table` is a list of the numeric `values` and a list of `categories`. A
# detector sees the values, then a column of 0 and 1 for each level. If its recipe
# has a `compression`, it sees asinh() of the scaled values, with their gaps filled.

encode <- function(recipe, table, threads = NULL) {
  compression <- recipe[["compression"]]
  if (!is.null(compression)) {
    donors <- if (anyNA(table$values)) compression$donors
    x <- run_core(cpp_compress, table$values, compression, donors, threads = threads)
    empty <- empty_rows(table$values)
    if (length(empty) > 0) {
      x[empty, ] <- NA
    }
    return(x)
  }
  if (length(recipe$levels) == 0) {
    return(table$values)
  }
  dummies <- Map(
    function(category, levels, name) {
      check_size(length(category), length(levels), name)
      columns <- outer(as.integer(category), seq_along(levels), "==")
      `colnames<-`(columns, rep(name, length(levels)))
    },
    table$categories,
    recipe$levels,
    names(recipe$levels)
  )
  do.call(cbind, c(list(table$values), unname(dummies)))
}

empty_rows <- function(values) {
  rows <- if (anyNA(values)) which(is.na(values[, 1])) else integer()
  rows[rowSums(!is.na(values[rows, , drop = FALSE])) == 0]
}

# For each column of a detector's matrix `x`, the number of the variable it comes from.
variable_of <- function(recipe, x) {
  counts <- lengths(recipe$levels, use.names = FALSE)
  numbers <- ncol(x) - sum(counts)
  c(seq_len(numbers), numbers + rep(seq_along(counts), counts))
}

is_dummy <- function(recipe, x) seq_len(ncol(x)) > ncol(x) - sum(lengths(recipe$levels))

# A column for each variable: its values, or the numbers of its levels.
decode <- function(recipe, x) {
  compression <- recipe[["compression"]]
  if (!is.null(compression)) {
    return(undo_scaling(sinh(x), compression))
  }
  dummy <- is_dummy(recipe, x)
  if (!any(dummy)) {
    return(x)
  }
  codes <- lapply(split(which(dummy), variable_of(recipe, x)[dummy]), function(columns) {
    max.col(x[, columns, drop = FALSE], "first")
  })
  as_cells(list(
    values = x[, !dummy, drop = FALSE],
    categories = `names<-`(codes, names(recipe$levels))
  ))
}

# The same columns, straight from a table.
as_cells <- function(table) {
  if (length(table$categories) == 0) {
    return(table$values)
  }
  do.call(cbind, c(list(table$values), lapply(table$categories, as.double)), quote = TRUE)
}

table_rows <- function(table, rows) {
  list(
    values = take_rows(table$values, rows),
    categories = lapply(table$categories, take_rows, rows)
  )
}

# One variable's `numbers` as the factor, dates or durations that the user gave.
in_user_units <- function(fit, name, numbers, levels = fit$recipe$levels) {
  kinds <- fit$recipe$kinds
  kind <- if (name %in% names(levels)) {
    "factor"
  } else {
    kinds[match(name, names(kinds) %||% fit$recipe$names)]
  }
  original <- if (is.data.frame(fit$data)) fit$data[[name]]
  switch(
    c(kind, "number")[1],
    factor = structure(as.integer(numbers), levels = levels[[name]], class = "factor"),
    date = .Date(numbers),
    "date-time" = .POSIXct(numbers, attr(original, "tzone")[1]),
    duration = `units<-`(.difftime(numbers, "secs"), attr(original, "units") %||% "secs"),
    numbers
  )
}
