# Between a table of numbers and categories, and the matrix that a detector sees.
#
# A detector sees the values, then a column of 0 and 1 for each level.

# The numeric `values` and a list of `categories`. A screen's table may also have `strays`, and the
# `variables` from which the columns of `values` come.
new_table <- function(values, categories, strays = NULL, variables = NULL, departures = NULL) {
  table <- list(
    values = values,
    categories = categories,
    strays = strays,
    variables = variables,
    departures = departures
  )
  structure(table, class = "oddpoint_table")
}

encode <- function(recipe, table) {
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

# The reverse of as_cells().
as_table_of <- function(recipe, cells) {
  numbers <- seq_len(ncol(cells) - length(recipe$levels))
  as_factor <- function(levels, j) {
    structure(as.integer(cells[, j]), levels = levels, class = "factor")
  }
  categories <- Map(as_factor, recipe$levels, length(numbers) + seq_along(recipe$levels))
  new_table(cells[, numbers, drop = FALSE], categories, variables = recipe$columns)
}

table_rows <- function(table, rows) {
  strays <- table$strays[table$strays$row %in% rows, ]
  if (!is.null(strays)) {
    strays$row <- match(strays$row, rows)
  }
  categories <- lapply(table$categories, take_rows, rows)
  new_table(take_rows(table$values, rows), categories, strays, table$variables)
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
