# The view of the rows in two of their columns.

# The fit's variables as numbers, with a row for each of its `used` rows.
variables <- function(fit) {
  if (!is.null(fit[["x"]])) {
    return(decode(fit$recipe, fit$x))
  }
  cells <- as_cells(screen_table(fit))
  `colnames<-`(cells, fit[["variables"]] %||% colnames(cells))
}

# Some of them in the user's units, with a value for each input row.
input_columns <- function(fit, columns, x = variables(fit)) {
  lapply(columns, function(j) {
    in_user_units(fit, column_names(x, j), per_input_row(fit, x[, j]))
  })
}

plot_data <- function(fit, look) {
  x <- variables(fit)
  columns <- pick_columns(fit, x, look$columns)
  values <- input_columns(fit, columns, x)
  names <- column_names(x, columns)
  times <- attr(fit$data, "times")
  if (length(columns) == 1 && !is.null(times)) {
    values <- c(list(row_times(times, seq_len(fit$rows))), values)
    names <- c("Time", names)
  } else if (length(columns) == 1) {
    return(plot_scores(fit, look, values[[1]], names))
  }
  title <- paste0(
    overview(fit)$title,
    if (ncol(x) > 2) paste(": 2 of", big_number(ncol(x)), "columns")
  )
  plot_scatter(fit, look, values, names, title)
}

plot_scatter <- function(fit, look, values, names, title) {
  draw_frame(look, values[[1]], values[[2]], xlab = names[1], ylab = names[2], main = title)
  draw_rows(fit, look, values[[1]], values[[2]])
  draw_legend(row_keys(fit, look))
}

# The user's choice, or the two columns most to blame for the worst rows.
pick_columns <- function(fit, x, chosen) {
  if (!is.null(chosen)) {
    found <- if (is.character(chosen)) {
      match(chosen, column_names(x))
    } else {
      match(chosen, seq_len(ncol(x)))
    }
    if (anyNA(found) || length(found) != min(2, ncol(x))) {
      abort("`columns` must pick two of ", enumerate(ticked(column_names(x))), ".")
    }
    return(found)
  }
  if (ncol(x) <= 2) {
    return(seq_len(ncol(x)))
  }
  worst <- scored_worst_first(fit)[1]
  rows <- union(worst, utils::head(worst_first(fit), 10))
  reasons <- outlier_reasons(fit, rows, least = if (ncol(x) > 100) 0.5 else 0)
  blame <- tapply(reasons$contribution / match(reasons$row, rows), reasons$column, sum)
  ranked <- match(names(sort(blame, decreasing = TRUE)), column_names(x))
  sort(union(ranked[!is.na(ranked)], 1:2)[1:2])
}
