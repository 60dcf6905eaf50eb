# Text columns that hold numbers, as the screen reads them. A *stray* is a cell such as "n/a" or
# "#DIV/0!" among them.

# With a larger share of the cells, they are no slips but part of how the column is written.
max_stray_share <- 0.25

# The column's numbers, with the text of its `strays` as an attribute: NA for every other cell.
text_as_numbers <- function(column) {
  cells <- clean_text(as.character(column))
  numbers <- suppressWarnings(as.double(cells))
  numbers[!is.finite(numbers)] <- NA
  is_stray <- is.na(numbers) & !cells %in% c(NA, "", "NA")
  structure(numbers, strays = replace(cells, !is_stray, NA))
}

# Numbers in place of a text column that is really numbers. Any other column is left as it is.
numbers_if_meant <- function(column) {
  if (
    !is_category(column_kind(column)) || NCOL(column) != 1 || is.null(numbers_in_text(column, TRUE))
  ) {
    return(column)
  }
  numbers <- text_as_numbers(column)
  strays <- stats::na.omit(attr(numbers, "strays"))
  if (length(strays) <= max_stray_share * (length(strays) + sum(!is.na(numbers)))) {
    numbers
  } else if (all(grepl(written_missing, strays, ignore.case = TRUE, perl = TRUE))) {
    # So many words for "missing" are simply gaps.
    structure(as.vector(numbers), strays = NA_character_)
  } else {
    column
  }
}

# A list of the `row`, `column` and `text` of each stray cell in these numeric columns, or NULL.
stray_cells <- function(columns) {
  last <- cumsum(vapply(columns, NCOL, 1L))
  found <- Map(
    function(column, j) {
      rows <- which(!is.na(attr(column, "strays")))
      if (length(rows) > 0) data.frame(row = rows, column = j, text = attr(column, "strays")[rows])
    },
    columns,
    last
  )
  do.call(rbind, unname(found))
}

doubt_about_strays <- function(column, name) {
  strays <- attr(column, "strays")
  if (!is.null(strays)) {
    count <- sum(!is.na(strays))
    paste0(
      "Column ",
      ticked(name),
      " is text, and is read as numbers",
      if (count > 0) {
        paste0(
          " with ",
          counted(count, "stray cell"),
          ", such as ",
          quoted(stats::na.omit(strays)[1])
        )
      },
      "."
    )
  }
}
