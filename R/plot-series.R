# The view of a screen in time: each series with its band and its flags.

# A panel for each column of each group, or for those with the worst cells.
plot_series <- function(fit, look) {
  screens <- fit[["groups"]] %||% list(fit)
  judged <- which(lengths(screens) > 0)
  rows <- utils::head(worst_first(fit), 100)
  blamed <- find_reasons(fit, rows)
  numbers <- lapply(screens[judged], function(screen) {
    screen$variables[seq_len(number_count(screen))]
  })
  panels <- data.frame(
    group = rep(judged, lengths(numbers)),
    column = unlist(numbers, use.names = FALSE)
  )
  if (!is.null(look$columns)) {
    chosen <- if (is.numeric(look$columns)) numbers[[1]][look$columns] else look$columns
    if (!all(chosen %in% panels$column)) {
      abort("`columns` must pick from ", enumerate(ticked(unique(panels$column))), ".")
    }
    panels <- panels[panels$column %in% chosen, ]
  }
  worst <- match(
    paste(fit[["group"]][blamed$row] %||% 1, blamed$column),
    paste(panels$group, panels$column)
  )
  shown <- sort(utils::head(union(worst[!is.na(worst)], seq_len(nrow(panels))), max_group_panels))
  title <- paste0(
    "Outliers in time",
    if (length(shown) < nrow(panels)) {
      paste(":", length(shown), "of", big_number(nrow(panels)), "series")
    }
  )
  columns <- split(panels$column[shown], panels$group[shown])
  series <- do.call(c, unname(Map(series_to_draw, screens[as.integer(names(columns))], columns)))
  if (length(series) == 1) {
    return(do.call(draw_legend, draw_series(series[[1]], look, main = title)))
  }
  across <- 1 + (length(shown) > 4) + (length(shown) > 8)
  with_panels(c(ceiling(length(shown) / across), across), look, title, function(look) {
    names <- strtrim(names(screens)[panels$group[shown]] %||% "", 30)
    Map(draw_series, series, list(look), main = names, font.main = 1)[[1]]
  })
}

# What draw_series() needs for each of these `columns` of one screen.
series_to_draw <- function(screen, columns) {
  series <- screen_rows(screen)$series
  blamed <- if (length(screen$variables) > 1) find_reasons(screen)
  lapply(columns, function(column) {
    j <- match(column, screen$variables)
    # The band ends where the cell alone would flag its row.
    limits <- margin_limits(screen$basis, j, function(size) {
      cell_evidence(screen, size) <= screen$cutoff
    })
    limits <- limits - (screen$clock$columns[[j]]$centre %||% 0)
    flagged <- is_flagged(screen)
    if (!is.null(blamed)) {
      flagged[setdiff(which(flagged), blamed$row[blamed$column == column])] <- FALSE
    }
    list(
      screen = screen,
      column = column,
      times = series$times,
      values = in_user_units(screen, column, series$values[, j]),
      band = series$expected[, j] + series$spread[, j] %o% limits,
      flagged = flagged
    )
  })
}

draw_series <- function(series, look, ...) {
  times <- if (is_dated(series$times)) series$times else as_plain_numbers(series$times)
  x <- as_plain_numbers(times)
  y <- as_plain_numbers(series$values)
  is_wrong_time <- is_odd_time(series$screen$clock$horizon, time_numbers(times))
  rows <- intersect(order(x), which(!is.na(x + y) & !is_wrong_time))
  time_name <- series$screen$clock$name %||% "Time"
  draw_frame(look, times[rows], series$values[rows], xlab = time_name, ylab = series$column, ...)
  # A long series is drawn by the extremes in each of a thousand strips.
  strip <- floor(1000 * (x[rows] - x[rows[1]]) / max(diff(range(x[rows])), 1e-300))
  in_strips <- function(values, pick) vapply(split(values[rows], strip), pick, 1)
  along <- in_strips(x, min)
  draw_ribbon(along, in_strips(series$band[, 1], min), in_strips(series$band[, 2], max), TRUE)
  graphics::lines(
    rep(along, each = 2),
    rbind(in_strips(y, min), in_strips(y, max)),
    col = ink$ordinary
  )
  # Flagged rows alone get a mark and a name.
  shown <- replace(y, !series$flagged %in% TRUE | is_wrong_time, NA)
  draw_rows(series$screen, look, x, shown, series$flagged)
  list(
    line_key("series", ink$ordinary, lwd = 1),
    line_key("ordinary range", ink$band, lwd = 8),
    point_key(
      "outlier",
      row_style(look, "col", NULL, TRUE, 0),
      row_style(look, "pch", NULL, TRUE, 0)
    )
  )
}
