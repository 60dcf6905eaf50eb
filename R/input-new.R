# New rows, brought into the shape of the training rows.

check_has_columns <- function(present, needed) {
  missing <- setdiff(needed, present)
  if (length(missing) > 0) {
    abort(
      "`newdata` lacks the column",
      if (length(missing) > 1) "s",
      " ",
      enumerate(ticked(missing)),
      "."
    )
  }
}

check_same_kind <- function(column, name, kind) {
  found <- column_kind(column)
  if (found == kind || (is_category(found) && is_category(kind)) || all(is.na(column))) {
    return(invisible())
  }
  if (is_category(found)) {
    check_not_numbers(column, name)
  }
  abort(
    "Column ",
    ticked(name),
    " has the type ",
    found,
    " in `newdata`, but had the type ",
    kind,
    " in the fit."
  )
}

# A model frame of `newdata`. A bare vector will do for a single variable.
new_frame <- function(terms, variables, newdata) {
  if (is.atomic(newdata) && is.null(dim(newdata)) && length(variables) == 1) {
    newdata <- stats::setNames(list2DF(list(newdata)), variables)
  }
  newdata <- as.data.frame(as_table(newdata, "newdata"))
  check_has_columns(distinct_names(names(newdata)), intersect(variables, all.vars(terms)))
  model_frame(terms, newdata, "newdata")
}

# The matrix of doubles that `recipe` describes, with all rows of `newdata`.
read_new_rows <- function(recipe, newdata) {
  if (!is.null(recipe$terms)) {
    newdata <- new_frame(recipe$terms, recipe$variables, newdata)
  }
  is_one_row <- is.atomic(newdata) && is.null(dim(newdata)) && recipe$width > 1
  data <- as_table(if (is_one_row) t(newdata) else newdata, "newdata")
  if (is.null(recipe$names) || is.null(colnames(data))) {
    return(columns_by_position(recipe, data))
  }

  names <- distinct_names(colnames(data))
  needed <- recipe$names[setdiff(seq_along(recipe$names), recipe$dropped)]
  check_has_columns(names, needed)
  found <- match(needed, names)
  if (is.matrix(data)) {
    return(if (identical(found, seq_along(names))) data else data[, found, drop = FALSE])
  }
  columns <- stats::setNames(as.list(data)[found], needed)
  Map(check_same_kind, columns, needed, recipe$kinds %||% "number")
  values <- bind_columns(columns, nrow(data))
  check_width(ncol(values), recipe$width - length(recipe$dropped))
  values
}

columns_by_position <- function(recipe, data) {
  if (is.data.frame(data)) {
    # The names under which results show unnamed columns also identify them.
    shown <- column_names(matrix(0, 0, recipe$width))
    if (all(shown %in% names(data))) {
      data <- data[shown]
    }
    check_width(sum(vapply(data, NCOL, 1L)), recipe$width)
    Map(check_quantity, data, names(data))
    data <- bind_columns(as.list(data), nrow(data))
  }
  check_width(ncol(data), recipe$width)
  if (is.null(recipe$dropped)) data else data[, -recipe$dropped, drop = FALSE]
}

check_width <- function(found, width) {
  if (found != width) {
    abort(
      "`newdata` has ",
      counted(found, "column"),
      ", but the fit has ",
      big_number(width),
      ", and they cannot be matched by name."
    )
  }
}

# For each of the `rows`, whether it changes a column that was left out as constant.
leaves_constants <- function(recipe, newdata, rows) {
  departed <- logical(rows)
  for (name in intersect(names(recipe$constants), colnames(newdata))) {
    column <- if (is.matrix(newdata)) newdata[, name] else newdata[[name]]
    if (is_quantity(column_kind(column))) {
      changes <- as.matrix(as_plain_numbers(column) != recipe$constants[[name]])
      departed <- departed | rowSums(changes, na.rm = TRUE) > 0
    }
  }
  departed
}
