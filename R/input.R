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
  shell <- shell_of(x)
  if (is_list_of_columns(x)) {
    x <- structure(x, row.names = .set_row_names(NROW(x[[1]])), class = "data.frame")
  }
  if (is.data.frame(x)) {
    # This also copies a data.table, which could later change in place.
    table <- if (identical(class(x), "data.frame")) x else as.data.frame(x)
    return(with_shell(table, shell))
  }
  if (isS4(x) && inherits(x, "Matrix")) {
    return(with_context(
      as_table(as.matrix(x), name),
      paste0("`", name, "` could not be made dense")
    ))
  }
  if (is.null(x) || length(dim(x)) > 2 || inherits(x, "dist") || !is_quantity(column_kind(x))) {
    reject_table(x, name)
  }
  times <- if (stats::is.ts(x)) stats::tsp(x)
  x <- as_plain_numbers(x)
  if (!is.matrix(x)) {
    x <- matrix(x, dimnames = if (!is.null(names(x))) list(names(x), NULL))
  }
  with_shell(if (is.null(times)) x else structure(x, times = times), shell)
}

# The attributes and type of the user's object, from which repair_outliers() rebuilds it.
shell_of <- function(x) {
  kept <- attributes(x)
  if (is.data.frame(x)) {
    kept$row.names <- .row_names_info(x, 0L)
  }
  # A pointer does not survive saving, and data.table makes itself a new one.
  list(attributes = kept[names(kept) != ".internal.selfref"], type = typeof(x))
}

with_shell <- function(table, shell) {
  if (identical(shell, shell_of(table))) table else `attr<-`(table, "shell", shell)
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
  values <- unlist(columns, use.names = FALSE) %||% double()
  dim(values) <- c(rows, length(labels))
  dimnames(values) <- list(NULL, labels)
  values
}

# Why a column cannot be used, or "" if it can. A reader `takes` some kinds of column.
exclusion <- function(column, name, takes, is_named = FALSE) {
  kind <- column_kind(column)
  if (is_category(kind) && !kind %in% takes) {
    check_not_numbers(column, name)
  }
  if (!kind %in% takes || (is_category(kind) && NCOL(column) != 1)) {
    return(kind)
  }
  if (is_category(kind) && !is_named && !has_few_levels(column)) {
    return(kind_of_text(column))
  }
  values <- if (is_category(kind)) as.integer(as_category(column)) else as_plain_numbers(column)
  lack_of_variety(values, NROW(column))
}

lack_of_variety <- function(values, rows) {
  if (anyNA(values)) {
    values <- values[!is.na(values)]
  }
  if (length(values) == 0) {
    return("all missing")
  }
  ends_agree <- values[1] == values[length(values)] && is.finite(values[1])
  if (ends_agree && rows > 1 && all(values == values[1])) "constant" else ""
}

# Keeps the usable columns, and says once what became of the others. A reader that
# takes categories reads the whole table, and so also looks for numeric identifiers.
usable_columns <- function(columns, name, takes, named = character(), is_quiet = FALSE) {
  is_whole <- "factor" %in% takes
  if (is_whole) {
    is_flag <- vapply(columns, function(column) is.logical(column) && is.null(dim(column)), NA)
    columns[is_flag] <- lapply(columns[is_flag], function(column) as_category(as.vector(column)))
    columns[] <- lapply(columns, numbers_if_meant)
  }
  is_named <- names(columns) %in% named
  reasons <- as.character(Map(exclusion, columns, names(columns), list(takes), is_named))
  if (is_whole && length(columns) > 1) {
    for (j in which(reasons == "" & !is_named & has_identifier_name(names(columns)))) {
      if (isTRUE(is_numeric_identifier(columns[[j]], names(columns)[j]))) reasons[j] <- "identifier"
    }
  }
  left_out <- sprintf("`%s` (%s)", names(columns)[reasons != ""], reasons[reasons != ""])
  if (all(reasons != "") || !is.null(separator_hint(columns))) {
    abort(
      "`",
      name,
      "` has no ",
      if (is_whole) "usable" else "numeric",
      " column that varies",
      if (length(left_out) > 0) paste0(": ", enumerate(left_out)),
      ".",
      hint = separator_hint(columns)
    )
  }
  constants <- lapply(columns[reasons == "constant"], function(column) {
    if (is_category(column_kind(column))) {
      levels(as_category(column))
    } else {
      mean(range(as_plain_numbers(column), na.rm = TRUE))
    }
  })
  columns <- columns[reasons == ""]
  attr(columns, "constants") <- if (length(constants) > 0) constants
  if (!is_quiet) {
    note_columns(columns, left_out[reasons[reasons != ""] != "constant"])
  }
  columns
}

note_columns <- function(columns, left_out) {
  constants <- names(attr(columns, "constants"))
  notes <- c(
    if (length(left_out) > 0) paste0("Left out ", enumerate(left_out), "."),
    if (length(constants) > 0) {
      paste0(
        "Constant, so any other value in a new row is flagged: ",
        enumerate(ticked(constants)),
        "."
      )
    },
    doubts_about(columns)
  )
  if (length(notes) > 0) {
    inform(paste(notes, collapse = "\n"))
  }
}

# Returns a table of `values` and `categories` with all rows, the user's own `data`,
# the names `by` of its groups, and a `recipe`, which read_new_table() follows.
read_input <- function(x, name = "x", by = NULL, takes = "number", is_quiet = FALSE) {
  if (inherits(x, "oddpoint_input")) {
    return(x)
  }
  by <- group_names(x, by)
  data <- as_table(x, name)
  if (nrow(data) == 0) {
    abort("`", name, "` has no rows.")
  }
  if (length(by) > 0) {
    data <- as_frame(data)
    check_has_columns(data, by, name)
  }
  if (is.data.frame(data)) {
    columns <- stats::setNames(.subset(data, seq_along(data)), distinct_names(names(data)))
    columns <- usable_columns(columns[!names(columns) %in% by], name, takes, is_quiet = is_quiet)
    return(input_from_columns(columns, data, by, takes))
  }
  if (ncol(data) == 0) {
    abort("`", name, "` has no columns.")
  }
  values <- if (is.null(attr(data, "shell"))) data else structure(data, times = NULL, shell = NULL)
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

input_from_columns <- function(columns, data, by, takes) {
  kinds <- vapply(columns, column_kind, "", USE.NAMES = FALSE)
  is_number <- is_quantity(kinds)
  values <- bind_columns(columns[is_number], NROW(columns[[1]]))
  categories <- lapply(columns[!is_number], as_category)
  if (!"factor" %in% takes) {
    Map(check_level_count, categories, names(categories))
  }
  recipe <- list(
    names = names(columns)[is_number],
    width = ncol(values),
    constants = attr(columns, "constants"),
    kinds = kinds[is_number],
    columns = rep(names(columns)[is_number], vapply(columns[is_number], NCOL, 1L)),
    reads_text = "factor" %in% takes,
    levels = lapply(categories, levels)
  )
  structure(
    list(
      values = values,
      categories = categories,
      strays = stray_cells(columns[is_number]),
      data = data,
      by = by,
      takes = takes,
      recipe = recipe
    ),
    class = "oddpoint_input"
  )
}
