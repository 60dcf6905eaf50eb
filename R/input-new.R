# New rows, brought into the shape of the training rows.

check_has_columns <- function(data, needed, name = "newdata") {
  missing <- setdiff(needed, distinct_names(as.character(colnames(data))))
  if (length(missing) > 0) {
    refuse_missing_columns(missing, data, name)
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

has_units <- function(column) inherits(column, c("units", "difftime"))

column_units <- function(data) {
  found <- if (is.data.frame(data)) lapply(Filter(has_units, unclass(data)), attr, "units")
  if (length(found) > 0) found
}

# `newdata`, with its columns in the units that they had in the fit.
in_fitted_units <- function(recipe, newdata) {
  used <- c(recipe$names, recipe$variables, names(recipe$constants))
  for (name in if (is.list(newdata)) intersect(names(newdata), used)) {
    column <- newdata[[name]]
    fitted <- recipe[["units"]][[name]]
    if (has_units(column) && !is.null(fitted)) {
      context <- paste0("Column ", ticked(name), " of `newdata` cannot be put in the fit's units")
      newdata[[name]] <- with_context(`units<-`(column, fitted), context)
    } else if (
      inherits(column, "units") != inherits(fitted, "symbolic_units") && !all(is.na(column))
    ) {
      abort(
        "Column ",
        ticked(name),
        " must have units both in the fit and in `newdata`, or in neither."
      )
    }
  }
  newdata
}

# A model frame of `newdata`. A bare vector will do for a single variable.
new_frame <- function(terms, variables, newdata) {
  if (is.atomic(newdata) && is.null(dim(newdata)) && length(variables) == 1) {
    newdata <- stats::setNames(list2DF(list(newdata)), variables)
  }
  newdata <- as.data.frame(as_table(newdata, "newdata"))
  check_has_columns(newdata, intersect(variables, all.vars(terms)))
  model_frame(terms, newdata, "newdata")
}

# The table that `recipe` describes, with all rows of `newdata`. Its `departures`
# are the columns in which a row has a value that no fitted row had: a new level,
# or a change to a constant. Each has its `value`, and says which rows have `departed`.
read_new_table <- function(recipe, newdata) {
  if (inherits(newdata, "oddpoint_table")) {
    return(newdata)
  }
  newdata <- in_fitted_units(recipe, newdata)
  data <- if (is.null(recipe$terms)) newdata else new_frame(recipe$terms, recipe$variables, newdata)
  categories <- list()
  if (length(recipe$levels) > 0) {
    data <- as_frame(as_table(data, "newdata"))
    check_has_columns(data, names(recipe$levels))
    found <- match(names(recipe$levels), distinct_names(names(data)))
    categories <- stats::setNames(
      Map(as_category, .subset(data, found), recipe$levels),
      names(recipe$levels)
    )
  }
  new_levels <- Map(
    function(category, known) {
      list(value = category, departed = as.integer(category) > length(known))
    },
    categories,
    recipe$levels
  )
  departures <- Filter(
    function(found) any(found$departed, na.rm = TRUE),
    c(new_levels, changed_constants(recipe, newdata))
  )
  strays <- NULL
  if (isTRUE(recipe$reads_text) && is.data.frame(data)) {
    found <- stats::na.omit(match(recipe$names, distinct_names(names(data))))
    is_text <- vapply(.subset(data, found), function(column) is_category(column_kind(column)), NA) &
      recipe$kinds == "number"
    data <- as_table(data, "newdata")
    data[found[is_text]] <- lapply(data[found[is_text]], text_as_numbers)
    strays <- stray_cells(.subset(data, found))
  }
  new_table(read_new_numbers(recipe, data), categories, strays, recipe$columns, departures)
}

has_departed <- function(table, rows = seq_len(nrow(table$values))) {
  Reduce(
    `|`,
    lapply(table$departures, function(found) found$departed[rows] %in% TRUE),
    logical(length(rows))
  )
}

read_new_numbers <- function(recipe, newdata) {
  is_one_row <- is.atomic(newdata) && is.null(dim(newdata)) && recipe$width > 1
  data <- as_table(if (is_one_row) t(newdata) else newdata, "newdata")
  if (is.null(recipe$names) || is.null(colnames(data))) {
    return(columns_by_position(recipe, data))
  }

  names <- distinct_names(colnames(data))
  needed <- recipe$names[setdiff(seq_along(recipe$names), recipe$dropped)]
  check_has_columns(data, needed)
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

changed_constants <- function(recipe, newdata) {
  names <- intersect(names(recipe$constants), colnames(newdata))
  lapply(stats::setNames(names, names), function(name) {
    column <- if (is.matrix(newdata)) newdata[, name] else newdata[[name]]
    constant <- recipe$constants[[name]]
    if (is.character(constant)) {
      value <- as_category(column, constant)
      list(value = value, expected = 1, departed = as.integer(value) > 1)
    } else if (is_quantity(column_kind(column))) {
      value <- as.matrix(as_plain_numbers(column))
      list(
        value = value[, 1],
        expected = constant,
        departed = rowSums(value != constant, na.rm = TRUE) > 0
      )
    }
  })
}
