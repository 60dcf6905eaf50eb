# What rows are called in results, printouts and plots.

# The user's own row names, or NULL if they just count the rows.
own_row_names <- function(data) {
  if (is.data.frame(data) && .row_names_info(data) <= 0) NULL else rownames(data)
}

row_labels <- function(data, rows) own_row_names(data)[rows] %||% as.character(rows)

# What the user calls these rows: their times, names or identifiers. NULL if they only have numbers.
row_names_of <- function(data, rows) {
  if (!is.null(attr(data, "times"))) {
    return(time_labels(attr(data, "times"), rows))
  }
  identifier <- identifier_of(data)
  if (is.null(identifier)) {
    names <- own_row_names(data)
    if (!identical(names, as.character(seq_along(names)))) names[rows]
  } else if (is.numeric(identifier)) {
    format(identifier[rows], scientific = FALSE, trim = TRUE)
  } else {
    clean_text(as.character(identifier[rows]))
  }
}

# Rows as a reader knows them. An identifier follows the row's number.
row_titles <- function(data, rows) {
  shown <- row_names_of(data, rows) %||% as.character(rows)
  if (is.null(identifier_of(data))) {
    shown
  } else {
    ifelse(shown == rows, shown, paste0(rows, " (", strtrim(shown, 30), ")"))
  }
}

# `times` is the start, end and frequency of a time series.
row_times <- function(times, rows) times[1] + (rows - 1) / times[3]

time_labels <- function(times, rows) {
  time <- row_times(times, rows)
  year <- floor(time + 1e-6)
  season <- round((time - year) * times[3]) + 1
  switch(
    as.character(times[3]),
    "12" = paste(month.abb[season], year),
    "4" = paste0(year, " Q", season),
    as.character(signif(time, 8))
  )
}
