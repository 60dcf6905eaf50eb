# The stored form of a fit.
#
# Every fit is a plain list with its `format_version`, the user's `data`, the
# number of `rows`, the `used` ones (NULL for all), a `recipe` for new rows, a
# `score` for each input row, and the `cutoff` above which a score is flagged.
# A change to the stored form raises the version and adds a migration here.
#
# Version 1 is read as it is. A RANSAC fit without a `noise` or a `typical_weight`
# scores plain residuals. A missing `frame` is rebuilt from the data, and a missing
# `tail` from the scores. The `outcome` of an `x, y` fit is called `y` in version 1;
# other packages take that name for the response of an lm.

format_version <- 2L

new_fit <- function(method, input, score, cutoff, parts) {
  fit <- list(
    format_version = format_version,
    data = input$data,
    rows = input$rows,
    used = input$used,
    recipe = input$recipe,
    score = restore_rows(score, input$used, input$rows),
    cutoff = cutoff,
    cutoff_rule = list(by = "default")
  )
  fit$gaps <- input$gaps
  structure(c(fit, parts), class = c(paste0("oddpoint_", method), "oddpoint"))
}

check_fit <- function(fit) {
  version <- if (inherits(fit, "oddpoint")) fit[["format_version"]]
  if (!is.numeric(version)) {
    abort("`fit` must be a fit from oddpoint, not ", describe(fit), ".")
  }
  if (version > format_version) {
    abort(
      "This fit was saved in format version ",
      version,
      ", and this oddpoint reads up to version ",
      format_version,
      ".",
      hint = "Update oddpoint to open it."
    )
  }
  invisible(fit)
}

# A grouped fit has a cutoff for each group.
is_flagged <- function(fit, score = fit$score) score > unname(fit$cutoff)[fit[["group"]] %||% 1]

worst_first <- function(fit, rows = which(is_flagged(fit))) {
  rows[order(fit[["log_p"]][rows] %||% -fit$score[rows])]
}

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

# `name`, with dots before it until it is none of `taken`.
free_name <- function(name, taken) {
  while (name %in% taken) {
    name <- paste0(".", name)
  }
  name
}
