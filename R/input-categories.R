# Factors, logicals and text as categories.

# Each pair of categories gets a table of its levels, and each level a column.
max_levels <- 200

clean_text <- function(text) {
  trimws(iconv(enc2utf8(text), "UTF-8", "UTF-8", sub = "byte"), whitespace = "[\\h\\v]")
}

# A factor with the `known` levels first. Spaces around a label do not count, and
# a blank is a gap.
as_category <- function(column, known = character()) {
  labels <- levels(column) %||% unique(as.character(column))
  codes <- if (is.factor(column)) as.integer(column) else match(as.character(column), labels)
  labels <- clean_text(labels)
  present <- labels[tabulate(codes, length(labels)) > 0]
  if (!is.factor(column)) {
    present <- sort(present, method = "radix")
  }
  levels <- setdiff(c(known, present), c("", NA))
  structure(match(labels, levels)[codes], levels = levels, class = "factor")
}

# Categories repeat their values. Identifiers and free text mostly do not.
has_few_levels <- function(column) {
  labels <- unique(column)
  # Spaces can double a label, but not many times over.
  if (length(labels) > 10 * max_levels) {
    return(FALSE)
  }
  category <- as_category(column)
  sizes <- tabulate(category, nlevels(category))
  count <- length(sizes)
  is_repeated <- count <= sum(sizes) / 2 && mean(sizes == 1) <= 0.5
  count <= min(sqrt(sum(sizes)), 10) || (is_repeated && count <= max_levels)
}

# What text with many values holds.
kind_of_text <- function(column) {
  cells <- setdiff(clean_text(as.character(utils::head(column))), c("", NA))
  are_dates <- length(cells) > 0 && all(grepl(written_date, cells))
  numbers <- numbers_in_text(column, FALSE)
  if (are_dates) {
    "dates as text; as.Date() would make them count"
  } else if (!is.null(numbers)) {
    paste0("numbers as text: row ", numbers$row, " is ", quoted(numbers$cell), ". ", numbers$cure)
  } else if (2 * length(unique(column)) <= length(column)) {
    paste("more than", max_levels, "levels, or many with a single row")
  } else {
    "identifier or free text"
  }
}

# Names such as `id`, `patient_ID`, `rowId`, and the `X` or `...1` of saved row numbers.
identifier_name <- "(^|[^[:alpha:]])(id|Id|ID)$|[a-z]I[dD]$|^(id|ID)[^a-z]|^(X|\\.\\.\\.1)$"

has_identifier_name <- function(names) grepl(identifier_name, names, perl = TRUE, useBytes = TRUE)

# Digits that were kept as text may name one case in several rows.
is_numeric_identifier <- function(column, name) {
  if (!is.numeric(column) || !has_identifier_name(name)) {
    return(FALSE)
  }
  values <- as_plain_numbers(column)
  is_text <- !is.null(attr(column, "strays"))
  all(values == round(values), na.rm = is_text) &&
    if (name == "X") counts_rows(values) else is_text || anyDuplicated(values) == 0
}

# The first column that tells all rows apart and is no measurement, or NULL.
identifier_of <- function(data) {
  if (!is.data.frame(data) || !is.null(own_row_names(data))) {
    return(NULL)
  }
  for (j in seq_along(data)) {
    column <- .subset2(data, j)
    is_name <- is.null(dim(column)) &&
      !anyNA(column) &&
      if (is_category(column_kind(column))) {
        anyDuplicated(column) == 0
      } else {
        is_numeric_identifier(column, names(data)[j])
      }
    if (is_name) {
      return(column)
    }
  }
}

# A sentence on categories that may not be what they seem, or NULL.
doubt_about_levels <- function(column, name) {
  levels <- levels(as_category(column))
  twins <- levels[tolower(levels) %in% tolower(levels)[duplicated(tolower(levels))]]
  if (length(twins) > 0) {
    paste0(
      "Column ",
      ticked(name),
      " has levels that differ only in letter case: ",
      enumerate(quoted(twins)),
      ". They are kept apart."
    )
  } else if (is.character(column) && mean(grepl(written_number, levels, perl = TRUE)) > 0.5) {
    paste0("Column ", ticked(name), " is text that holds numbers. It is used as categories.")
  }
}

check_level_count <- function(category, name) {
  if (nlevels(category) == 0) {
    abort("Column ", ticked(name), " has only missing values.")
  }
  if (nlevels(category) > max_levels) {
    abort(
      "Column ",
      ticked(name),
      " has ",
      counted(nlevels(category), "level"),
      ", and the limit is ",
      max_levels,
      ".",
      hint = "Leave out identifiers and free text."
    )
  }
}
