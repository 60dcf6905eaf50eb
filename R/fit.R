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

# `name`, with dots before it until it is none of `taken`.
free_name <- function(name, taken) {
  while (name %in% taken) {
    name <- paste0(".", name)
  }
  name
}
