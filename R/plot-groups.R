# Views of a grouped fit.

max_group_panels <- 9

plot_groups <- function(fit, look) {
  x <- variables(fit)
  columns <- pick_columns(fit, x, look$columns)
  values <- input_columns(fit, columns, x)
  names <- column_names(x, columns)
  if (length(columns) == 1) {
    values <- c(list(seq_len(fit$rows)), values)
    names <- c("Row", names)
  }
  with_group_panels(fit, look, function(look, group, ...) {
    own <- lapply(values, replace, fit$group != group, NA)
    draw_frame(look, own[[1]], own[[2]], xlab = names[1], ylab = names[2], ...)
    draw_rows(fit, look, own[[1]], own[[2]])
    list(row_keys(fit, look))
  })
}

plot_group_regressions <- function(fit, look) {
  with_group_panels(fit, look, function(look, group, ...) {
    is_per_row <- lengths(look$user) == fit$rows
    look$user[is_per_row] <- lapply(look$user[is_per_row], `[`, fit$group == group)
    look$label <- look$label * any(is_flagged(fit$groups[[group]]), na.rm = TRUE)
    draw_regression(fit$groups[[group]], look, ...)
  })
}

# A panel for each group, or for those with the worst rows. `draw(look, group, ...)` draws one,
# passes `...` to its frame, and returns the keys of the legend.
with_group_panels <- function(fit, look, draw) {
  ranked <- unique(fit$group[scored_worst_first(fit)])
  shown <- sort(utils::head(ranked, max_group_panels))
  title <- paste0(
    overview(fit)$title,
    if (length(shown) < length(ranked)) {
      paste(": the worst", length(shown), "of", big_number(length(ranked)))
    }
  )
  with_panels(panel_layout(length(shown)), look, title, function(look) {
    keys <- lapply(shown, function(group) {
      draw(look, group, main = strtrim(names(fit$groups)[group], 30), font.main = 1)
    })
    keys[[1]]
  })
}

# Any other view shows the group of the worst row, or of the `rows` asked for.
in_one_group <- function(view) {
  function(fit, look) {
    rows <- if (is.null(look$rows)) {
      scored_worst_first(fit)[1]
    } else {
      check_scored_rows(look$rows, fit$score)
    }
    group <- unique(fit$group[rows])
    if (length(group) != 1) {
      abort("`rows` must belong to one group.")
    }
    own <- which(fit$group == group)
    look$rows <- if (!is.null(look$rows)) match(rows, own)
    look$user$sub <- look$user$sub %||% paste0(enumerate(fit$by), ": ", names(fit$groups)[group])
    view(fit$groups[[group]], look)
  }
}
