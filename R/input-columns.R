# What a single column holds, and its values as plain doubles.

column_kind <- function(column) {
  if (is.factor(column)) {
    "factor"
  } else if (inherits(column, "Date")) {
    "date"
  } else if (inherits(column, "POSIXt")) {
    "date-time"
  } else if (inherits(column, c("difftime", "Period", "Duration", "Interval"))) {
    "duration"
  } else if (is.character(column)) {
    "text"
  } else if (typeof(column) %in% c("double", "integer", "logical")) {
    "number"
  } else {
    typeof(column)
  }
}

is_category <- function(kind) kind %in% c("factor", "text")

quantity_kinds <- c("number", "date", "date-time", "duration")

all_kinds <- c(quantity_kinds, "factor", "text")

is_quantity <- function(kind) kind %in% quantity_kinds

as_plain_numbers <- function(column) {
  if (!is.object(column)) {
    if (!is.double(column)) {
      storage.mode(column) <- "double"
    }
    return(column)
  }
  # Without its package's methods, such a column would be misread.
  package <- if (inherits(column, "integer64")) "bit64" else attr(class(column), "package")
  if (!is.null(package) && package != ".GlobalEnv" && !requireNamespace(package, quietly = TRUE)) {
    abort("Reading a column of class ", class(column)[1], " needs the ", package, " package.")
  }
  values <- if (inherits(column, "difftime")) {
    as.double(column, units = "secs")
  } else if (inherits(column, "vctrs_vctr")) {
    as.double(unclass(column))
  } else {
    as.double(column)
  }
  # A labelled column can declare codes such as 99 to be missing.
  values[is.na(column)] <- NA
  if (is.matrix(column)) {
    matrix(values, nrow(column), ncol(column), dimnames = dimnames(column))
  } else {
    values
  }
}

# A sign or currency, digits with any separators, and a unit.
written_number <- paste0(
  "^[-+\u2212(<>~='\\p{Sc}\\h]*[.,]?\\d[\\d.,'\u2019\\h]*([eE][-+]?\\d+)?",
  "[^\\d\\h]{0,8}[23]?$"
)
written_date <- "^\\d{1,4}[-./]\\d{1,2}([-./]\\d{1,4})?$"
written_missing <- "^(n/?a|n\\.[ad]\\.?|nd|nan|null|none|missing|unknown|[-.?*\u2013\u2014]+|#.*)$"

# Text is taken for numbers if this share of its distinct values are. It leaves room for a few
# stray words, and for labels of which a minority are numbers, as in "1", "2", "many", "all".
numeric_share <- 0.6

# If text is really numbers, a list of the `row` and text of a `cell` that shows why it is text, and
# the `cure`. With `may_be_levels`, a few tidy codes such as "10 mg" pass as categories.
numbers_in_text <- function(column, may_be_levels) {
  if (is.ordered(column)) {
    return(NULL)
  }
  values <- utils::head(unique(as.character(column)), 5000)
  cells <- clean_text(values)
  blank <- is.na(cells) | cells == ""
  missing <- grepl(written_missing, cells, ignore.case = TRUE, perl = TRUE)
  clean <- !is.na(suppressWarnings(as.double(cells)))
  is_code <- grepl("^0\\d+$", cells) | (grepl(written_date, cells) & !clean)
  numeric <- (clean | grepl(written_number, cells, perl = TRUE)) & !is_code
  if (!any(numeric) || sum(numeric) < numeric_share * sum(!blank & !missing)) {
    return(NULL)
  }
  comma <- numeric & grepl("\\d,\\d", cells)
  is_few <- length(values) <= max(12, sqrt(length(column))) && 2 * length(values) <= length(column)
  # A factor of numbers, some with a letter as in "207a", was made to label things.
  is_deliberate <- is.factor(column) &&
    any(clean) &&
    all(clean | blank | grepl("^(\\d+[a-z]|[a-z]\\d+)$", cells, ignore.case = TRUE))
  if (is_deliberate || (may_be_levels && is_few && !any(missing | comma))) {
    return(NULL)
  }

  culprit <- c(which(!clean & !blank), which(clean))[1]
  list(
    row = match(values[culprit], as.character(column)),
    cell = cells[culprit],
    cure = number_cure(cells[culprit], culprit, missing[culprit], comma[culprit], clean[culprit])
  )
}

# Text that is really numbers must not be left out silently, or fitted as a factor.
check_not_numbers <- function(column, name, may_be_levels = is.factor(column)) {
  found <- numbers_in_text(column, may_be_levels)
  if (!is.null(found)) {
    abort(
      "Column ",
      ticked(name),
      " is text, but it holds numbers: row ",
      found$row,
      " is ",
      quoted(found$cell),
      ".",
      hint = paste(found$cure, "If it holds labels, convert it with ordered() or remove it.")
    )
  }
}

number_cure <- function(cell, position, missing, comma, clean) {
  if (missing) {
    paste0("Read the file with `na.strings = ", quoted(cell), "`, or set those cells to NA.")
  } else if (comma) {
    paste(
      "For a decimal comma, read the file with `dec = \",\"` or read.csv2();",
      "for a thousands separator, remove it with gsub() and use as.numeric()."
    )
  } else if (clean) {
    "Convert the column with as.numeric()."
  } else if (position <= 5 && !grepl("\\p{Nd}", cell, perl = TRUE)) {
    "If that row is a heading or holds units, read the file with `skip`."
  } else {
    "Remove the units, separators or stray text, then use as.numeric()."
  }
}
