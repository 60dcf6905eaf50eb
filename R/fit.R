# The stored form of a fit.
#
# Every fit is a plain list with its `format_version`, the user's `data`, the
# number of `rows`, the `used` ones (NULL for all), a `recipe` for new rows, a
# `score` for each input row, and the `cutoff` above which a score is flagged.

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
  if (!is.null(fit$recipe)) {
    fit$recipe$units <- column_units(input$data)
  }
  structure(c(fit, parts), class = c(paste0("oddpoint_", method), "oddpoint"))
}

# A grouped fit has a cutoff for each group.
is_flagged <- function(fit, score = fit$score) score > unname(fit$cutoff)[fit[["group"]] %||% 1]

worst_first <- function(fit, rows = which(is_flagged(fit))) {
  rows[order(fit[["log_p"]][rows] %||% -fit$score[rows])]
}

scored_worst_first <- function(fit) worst_first(fit, which(!is.na(fit$score)))

highest_row <- function(fit) which.min(fit[["log_p"]] %||% -fit$score)

# `name`, with dots before it until it is none of `taken`.
free_name <- function(name, taken) {
  while (name %in% taken) {
    name <- paste0(".", name)
  }
  name
}
