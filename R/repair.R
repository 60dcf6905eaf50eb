#' Repair the odd cells
#'
#' Gives your data back with the cells of [outlier_reasons()] emptied, or set to
#' their expected values. Every other cell, and each class and attribute, stays as
#' it was. A message says how many cells were changed.
#'
#' A flag is only a question, so look at the reasons first. An expected value is an
#' estimate: it makes the data look tidier than it is, and standard errors too small.
#' In a column of whole numbers it is rounded. A cell without one is emptied.
#'
#' A reason such as `log(x)` is no column of your data. It empties `x`, but has no
#' expected value to give. A row that is odd as a whole is left as it is.
#'
#' @param fit A fit from this package, but not from [ransac_custom()] or
#'   [ransac_shapes()], whose reasons name no cell.
#' @param newdata A data frame, matrix or vector of new rows to repair, or `NULL`
#'   for the fitted data.
#' @param with A string: `"na"` or `"expected"`.
#' @return An object like the data. After `ransac(x, y)` it is a data frame of both.
#' @examples
#' flowers <- iris
#' flowers$Sepal.Width[60] <- 27
#' screen <- screen_outliers(flowers)
#' repair_outliers(screen)[60, ]
#' repair_outliers(screen, with = "expected")[60, ]
#' @export
repair_outliers <- function(fit, newdata = NULL, with = c("na", "expected")) {
  fit <- open_fit(fit)
  with <- check_choice(with, "with", c("na", "expected"))
  if (inherits(fit, c("oddpoint_custom", "oddpoint_shapes"))) {
    abort("`fit` names no cells as its reasons.", hint = "outlier_rows() gives the flagged rows.")
  }
  data <- if (!is.null(newdata)) {
    as_table(newdata, "newdata")
  } else if (is.null(fit[["outcome"]])) {
    fit$data
  } else {
    user_rows(fit)
  }
  cells <- find_reasons(fit, newdata = newdata)
  names <- distinct_names(column_names(data))
  cells$source <- vapply(cells$column, source_column, 1L, names)
  if (with == "na") {
    cells$expected[] <- NA
  }
  cells$expected[!cells$column %in% names] <- NA
  unplaced <- unique(cells$row[is.na(cells$source)])
  cells <- cells[!is.na(cells$source) & !duplicated(cells[c("row", "source")]), ]
  for (own in split(cells, cells$source)) {
    j <- own$source[1]
    if (is.data.frame(data)) {
      data[[j]] <- with_cells(data[[j]], own, fit$recipe[["units"]][[names[j]]])
    } else {
      is_whole <- identical(attr(data, "shell")$type, "integer")
      data[own$row, j] <- if (is_whole) round(own$expected) else own$expected
    }
  }
  inform(
    "Changed ",
    counted(nrow(cells), "cell"),
    " in ",
    counted(length(unique(cells$row)), "row"),
    ".",
    if (length(unplaced) > 0) {
      paste0(" No single column is at fault in row ", enumerate(unplaced), ".")
    }
  )
  out_of_table(data)
}

# Which of the data's columns a reason stands for, or NA. A term such as log(x) stands for x.
source_column <- function(reason, names) {
  if (!reason %in% names && reason != whole_row) {
    used <- intersect(tryCatch(all.vars(str2lang(reason)), error = function(error) NULL), names)
    reason <- if (length(used) == 1) used else NA
  }
  match(reason, names)
}

# The column with the `expected` value of these `cells`, in its own type. Those values are in the
# fit's `units`.
with_cells <- function(column, cells, units) {
  column[cells$row] <- column[NA_integer_]
  cells <- cells[!is.na(cells$expected), ]
  numbers <- cells$expected
  is_level <- !is.na(cells$expected_text) & (is.logical(column) || is_category(column_kind(column)))
  column[cells$row] <- if (is.logical(column)) {
    ifelse(is_level, as.logical(cells$expected_text), numbers > 0.5)
  } else if (is_category(column_kind(column))) {
    # The user's own spelling of the level, spaces included.
    labels <- levels(column) %||% column
    text <- ifelse(
      is_level,
      labels[match(cells$expected_text, clean_text(labels))],
      number_text(numbers, 4)
    )
    if (is.factor(column)) replace(text, !text %in% labels, NA) else text
  } else if (inherits(column, "units")) {
    structure(numbers, units = units, class = "units")
  } else {
    like_column(numbers, column)
  }
  column
}

# The reverse of as_plain_numbers(). Whole numbers stay whole.
like_column <- function(numbers, column) {
  known <- as_plain_numbers(column)
  if (all(known == round(known), na.rm = TRUE)) {
    numbers <- round(numbers)
  }
  switch(
    column_kind(column),
    date = .Date(numbers),
    "date-time" = .POSIXct(numbers, attr(column, "tzone")[1]),
    duration = if (inherits(column, "Period")) {
      lubridate::seconds_to_period(numbers)
    } else if (isS4(column)) {
      lubridate::dseconds(numbers)
    } else {
      .difftime(numbers, "secs")
    },
    if (is.integer(column)) as.integer(numbers) else numbers
  )
}

# The reverse of as_table().
out_of_table <- function(table) {
  shell <- attr(table, "shell")
  if (is.null(shell)) {
    table
  } else {
    `attributes<-`(as.vector(unclass(table), shell$type), shell$attributes)
  }
}
