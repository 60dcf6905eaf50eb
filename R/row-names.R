# What rows are called in results, printouts and plots.

# The user's own row names, or NULL if they just count the rows.
own_row_names <- function(data) {
  if (is.data.frame(data) && .row_names_info(data) <= 0) NULL else rownames(data)
}

row_labels <- function(data, rows) own_row_names(data)[rows] %||% as.character(rows)

# Rows as a reader knows them: by name, by time, or by number and `identifier`.
row_titles <- function(data, rows, identifier = identifier_of(data)) {
  if (!is.null(attr(data, "times"))) {
    return(time_labels(attr(data, "times"), rows))
  }
  if (is.null(identifier)) {
    return(row_labels(data, rows))
  }
  shown <- if (is.numeric(identifier)) {
    format(identifier[rows], scientific = FALSE, trim = TRUE)
  } else {
    clean_text(as.character(identifier[rows]))
  }
  ifelse(shown == rows, shown, paste0(rows, " (", strtrim(shown, 30), ")"))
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
