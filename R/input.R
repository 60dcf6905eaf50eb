# The user's data as a matrix of doubles: the one way in for abod(), parzen(),
# screen_outliers() and ransac(x, y), for training rows and new rows alike.

max_rows <- 1e8
max_cells <- 1e9

check_size <- function(rows, cols, name) {
  if (rows > max_rows || as.double(rows) * cols > max_cells) {
    abort(
      "`",
      name,
      "` has ",
      counted(rows, "row"),
      " and ",
      counted(cols, "column"),
      ". The limits are ",
      big_number(max_rows),
      " rows and ",
      big_number(max_cells),
      " cells.",
      hint = "Fit a sample or fewer columns, then score the rest in batches with predict()."
    )
  }
}

# A base data frame or a plain matrix, whatever class came in.
as_table <- function(x, name) {
  size <- dim(x) %||% c(length(x), 1)
  check_size(size[1], prod(size[-1]), name)
  if (is_list_of_columns(x)) {
    x <- structure(x, row.names = .set_row_names(NROW(x[[1]])), class = "data.frame")
  }
  if (is.data.frame(x)) {
    # This also copies a data.table, which could later change in place.
    return(if (identical(class(x), "data.frame")) x else as.data.frame(x))
  }
  if (isS4(x) && inherits(x, "Matrix")) {
    x <- with_context(as.matrix(x), paste0("`", name, "` could not be made dense"))
  }
  if (is.null(x) || length(dim(x)) > 2 || inherits(x, "dist") || !is_quantity(column_kind(x))) {
    reject_table(x, name)
  }
  x <- as_plain_numbers(x)
  if (is.matrix(x)) x else matrix(x, dimnames = if (!is.null(names(x))) list(names(x), NULL))
}

is_list_of_columns <- function(x) {
  is.list(x) && !is.object(x) && length(unique(vapply(x, NROW, 1))) == 1 && !is.null(names(x))
}

reject_table <- function(x, name) {
  if (is_category(column_kind(x))) {
    for (j in seq_len(NCOL(x))) {
      check_not_numbers(if (is.matrix(x)) x[, j] else x, colnames(x)[j] %||% name)
    }
  }
  abort(
    "`",
    name,
    "` must be a data frame, a numeric matrix or a numeric vector, not ",
    if (is.character(x)) "text" else paste("an object of class", class(x)[1]),
    "."
  )
}

# Names for messages and results. A wide matrix gets them only on demand.
column_names <- function(x, which = seq_len(ncol(x))) {
  colnames(x)[which] %||% if (ncol(x) == 1) rep("x", length(which)) else sprintf("x%d", which)
}

# Blank and repeated names would make matching by name ambiguous.
distinct_names <- function(names) {
  blank <- is.na(names) | names == ""
  names[blank] <- sprintf("x%d", which(blank))
  if (anyDuplicated(names) > 0) make.unique(names) else names
}

bind_columns <- function(columns, rows) {
  columns <- lapply(columns, as_plain_numbers)
  labels <- as.list(names(columns))
  for (j in which(vapply(columns, NCOL, 1L) != 1)) {
    labels[[j]] <- paste0(labels[[j]], ".", colnames(columns[[j]]) %||% seq_len(ncol(columns[[j]])))
  }
  labels <- unlist(labels, use.names = FALSE)
  values <- unlist(columns, use.names = FALSE)
  dim(values) <- c(rows, length(labels))
  dimnames(values) <- list(NULL, labels)
  values
}

# Why a column cannot be used, or "" if it can.
exclusion <- function(column, name, allow_dates) {
  kind <- column_kind(column)
  if (is_category(kind)) {
    check_not_numbers(column, name)
  }
  if (kind != "number" && !(allow_dates && is_quantity(kind))) {
    return(kind)
  }
  values <- as_plain_numbers(column)
  if (anyNA(values)) {
    values <- values[!is.na(values)]
  }
  if (length(values) == 0) {
    return("all missing")
  }
  ends_agree <- values[1] == values[length(values)] && is.finite(values[1])
  if (ends_agree && length(values) > 1 && all(values == values[1])) "constant" else ""
}

# Keeps the usable columns, and says once what became of the others.
usable_columns <- function(columns, name, allow_dates = FALSE) {
  reasons <- as.character(Map(exclusion, columns, names(columns), allow_dates))
  left_out <- sprintf("`%s` (%s)", names(columns)[reasons != ""], reasons[reasons != ""])
  if (all(reasons != "")) {
    unsplit <- length(columns) == 1 &&
      any(grepl("[;\t|]", utils::head(columns[[1]]), useBytes = TRUE))
    abort(
      "`",
      name,
      "` has no numeric column that varies",
      if (length(left_out) > 0) paste0(": ", enumerate(left_out)),
      ".",
      hint = if (unsplit) "Its cells hold separators. Read the file with the right `sep`."
    )
  }
  constants <- lapply(columns[reasons == "constant"], function(column) {
    mean(range(as_plain_numbers(column), na.rm = TRUE))
  })
  columns <- structure(columns[reasons == ""], constants = if (length(constants) > 0) constants)
  notes <- c(
    if (length(left_out) > 0) paste0("Left out ", enumerate(left_out), "."),
    doubts_about(columns)
  )
  if (length(notes) > 0) {
    inform(paste(notes, collapse = "\n"))
  }
  columns
}

# Returns a list of `values` (all rows), `data` (the user's own table) and
# `recipe`, which read_new_rows() follows.
read_input <- function(x, name = "x") {
  if (inherits(x, "oddpoint_input")) {
    return(x)
  }
  data <- as_table(x, name)
  if (nrow(data) == 0) {
    abort("`", name, "` has no rows.")
  }
  if (is.data.frame(data)) {
    columns <- stats::setNames(.subset(data, seq_along(data)), distinct_names(names(data)))
    return(input_from_columns(usable_columns(columns, name), data))
  }
  if (ncol(data) == 0) {
    abort("`", name, "` has no columns.")
  }
  values <- data
  if (!is.null(colnames(data))) {
    names <- distinct_names(colnames(data))
    if (!identical(names, colnames(data))) colnames(values) <- names
  }
  recipe <- list(names = colnames(values), width = ncol(values))
  # A column can be empty only if its first cell is.
  empty <- which(is.na(values[1, ]))
  empty <- empty[colSums(!is.na(values[, empty, drop = FALSE])) == 0]
  if (length(empty) > 0 && length(empty) < ncol(values)) {
    inform("Left out ", enumerate(paste(ticked(column_names(values, empty)), "(all missing)")), ".")
    colnames(values) <- column_names(values)
    values <- values[, -empty, drop = FALSE]
    recipe$dropped <- empty
  }
  structure(list(values = values, data = data, recipe = recipe), class = "oddpoint_input")
}

input_from_columns <- function(columns, data, terms = NULL) {
  rows <- NROW(columns[[1]])
  values <- bind_columns(columns, rows)
  recipe <- list(
    names = names(columns),
    width = ncol(values),
    terms = terms,
    constants = attr(columns, "constants"),
    kinds = vapply(columns, column_kind, "", USE.NAMES = FALSE)
  )
  structure(list(values = values, data = data, recipe = recipe), class = "oddpoint_input")
}

# The rows without a missing value, or NULL if that is all of them. `blocks`
# is a named list of vectors and matrices.
complete_rows <- function(blocks) {
  incomplete <- FALSE
  for (i in seq_along(blocks)) {
    block <- blocks[[i]]
    if (is.double(block)) {
      largest <- cpp_largest_magnitude(block)
      if (!is.na(largest) && largest < 1e60) {
        next
      }
      check_range(block, names(blocks)[i])
    }
    if (anyNA(block)) incomplete <- incomplete | !stats::complete.cases(block)
  }
  if (any(incomplete)) which(!incomplete)
}

check_range <- function(block, name) {
  values <- as.matrix(unclass(block))
  if (nzchar(name %||% "")) {
    colnames(values) <- rep(name, ncol(values))
  }
  for (j in which(colSums(abs(values) >= 1e60, na.rm = TRUE) > 0)) {
    column <- values[, j]
    row <- which.max(abs(column))
    size <- abs(column[row])
    if (size > 1e300 || size > 1e100 * typical_size(column)) {
      abort(
        "Column ",
        ticked(column_names(values, j)),
        " has ",
        if (is.finite(size)) "a value too large to compute with" else "an infinite value",
        ": row ",
        row,
        " is ",
        format(column[row]),
        ".",
        hint = "Set it to NA if it stands for a missing value."
      )
    }
  }
}

typical_size <- function(column) stats::median(abs(column[column != 0]), na.rm = TRUE)

# Splits an input into `x`, the complete rows, and `used`, their row numbers.
complete_input <- function(input, least, weights = NULL) {
  input$rows <- nrow(input$values)
  input$used <- complete_rows(list(input$values, weights))
  input$x <- take_rows(input$values, input$used)
  check_enough_rows(nrow(input$x), least, input$values)
  input
}

check_enough_rows <- function(complete, least, columns) {
  if (complete >= least) {
    return(invisible())
  }
  gaps <- colSums(is.na(columns))
  abort(
    "At least ",
    counted(least, "complete row"),
    " are needed, but the data has ",
    complete,
    ".",
    hint = if (any(gaps > 0)) {
      paste0(
        "Column ",
        ticked(names(gaps)[which.max(gaps)] %||% column_names(columns, which.max(gaps))),
        " has ",
        counted(max(gaps), "missing value"),
        "."
      )
    }
  )
}

take_rows <- function(x, rows) {
  if (is.null(rows)) {
    x
  } else if (length(dim(x)) == 2) {
    x[rows, , drop = FALSE]
  } else {
    x[rows]
  }
}

# The reverse: one value per input row, with NA for those not used.
restore_rows <- function(values, used, rows) {
  if (is.null(used)) {
    return(values)
  }
  restored <- rep(values[NA_integer_], rows)
  restored[used] <- values
  restored
}
