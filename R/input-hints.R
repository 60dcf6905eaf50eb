# Doubts about a table, and the likely cause of a missing column.

counts_rows <- function(values) {
  rows <- length(values)
  rows >= 5 &&
    isTRUE(values[rows] - values[1] == rows - 1) &&
    values[1] == round(values[1]) &&
    isTRUE(all(diff(values) == 1))
}

# Spreadsheets count days from 1900.
is_serial_date <- function(values, name) {
  grepl("date|day", name, ignore.case = TRUE, useBytes = TRUE) &&
    all(values > 2e4 & values < 6e4, na.rm = TRUE)
}

ends_in_total <- function(values) {
  last <- values[length(values)]
  length(values) >= 5 &&
    isTRUE(abs(last) > 2 * abs(values[1])) &&
    isTRUE(abs(sum(as.double(values), na.rm = TRUE) / last - 2) < 1e-6)
}

plain_numbers <- function(columns) {
  columns[vapply(columns, function(column) is.numeric(column) && !is.object(column), NA)]
}

doubt_about_total <- function(columns) {
  totals <- vapply(plain_numbers(columns), ends_in_total, NA)
  if (2 * sum(totals) > length(totals)) {
    "The last row is the sum of the others. It is used; remove it if it is a total."
  }
}

# Sentences about what is used although it may not be data.
doubts_about <- function(columns) {
  plain <- plain_numbers(columns)
  point_out <- function(which, doubt) {
    if (any(which) && length(columns) > 1) {
      paste0(
        "Column ",
        enumerate(ticked(names(plain)[which])),
        " ",
        doubt,
        ". It is used; remove it if it is not a measurement."
      )
    }
  }
  categories <- columns[is_category(vapply(columns, column_kind, ""))]
  c(
    point_out(vapply(plain, counts_rows, NA), "only counts the rows"),
    point_out(
      as.logical(.mapply(is_serial_date, list(plain, names(plain)), NULL)),
      "looks like spreadsheet dates"
    ),
    unlist(Map(doubt_about_levels, categories, names(categories)), use.names = FALSE),
    unlist(Map(doubt_about_strays, plain, names(plain)), use.names = FALSE),
    doubt_about_total(columns)
  )
}

separator_hint <- function(columns) {
  cells <- if (length(columns) == 1) utils::head(columns[[1]])
  if (
    is_category(column_kind(cells)) && any(grepl("[;\t|]|,.*,|\\d,\\d+\\.", cells, useBytes = TRUE))
  ) {
    "Its cells hold separators. Read the file with the right `sep`."
  }
}

# `data` lacks the columns `missing`.
refuse_missing_columns <- function(missing, data, name, hint = NULL) {
  columns <- if (is.matrix(data)) as.data.frame(utils::head(data)) else data
  abort(
    "`",
    name,
    "` lacks the column",
    if (length(missing) > 1) "s",
    " ",
    enumerate(ticked(missing)),
    ".",
    hint = c(if (is.list(columns)) missing_column_hint(missing[1], columns), hint)
  )
}

missing_column_hint <- function(wanted, data) {
  bare <- function(text) tolower(gsub("[^\\p{L}\\p{N}]", "", clean_text(text), perl = TRUE))
  names <- as.character(names(data))
  distance <- drop(utils::adist(bare(wanted), bare(names)))
  texts <- data[vapply(data, function(column) is_category(column_kind(column)), NA)]
  rows <- unlist(lapply(texts, function(column) {
    match(bare(wanted), bare(as.character(utils::head(column, 10))))
  }))
  is_joined <- length(names) == 1 && grepl(bare(wanted), bare(names), fixed = TRUE)
  if (any(distance == 0)) {
    paste0("Did you mean ", ticked(names[distance == 0][1]), "? Letter case and punctuation count.")
  } else if (any(!is.na(rows))) {
    paste0(
      "Row ",
      min(rows, na.rm = TRUE),
      " holds that name. If a title lies above the header, read the file with `skip`;",
      " if not, with `header = TRUE`."
    )
  } else if (is_joined && length(texts) == 1) {
    "It has a single column. Read the file with the right `sep`."
  } else if (any(distance <= min(2, nchar(bare(wanted)) / 3))) {
    paste0("Did you mean ", ticked(names[which.min(distance)]), "?")
  } else {
    separator_hint(data)
  }
}
