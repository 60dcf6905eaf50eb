# The view of a screen's odd cells: the worst rows by the columns.

# More than these could not be read.
max_shown_rows <- 15
max_shown_columns <- 8

cell_colours <- c("too high" = "#F6C9A8", "too low" = "#B5D7EC", "odd" = "#E3C6DA")

plot_cells <- function(fit, look) {
  flagged <- worst_first(fit)
  ranked <- scored_worst_first(fit)
  rows <- utils::head(ranked, if (length(flagged) > 0) min(length(flagged), max_shown_rows) else 3)
  odd <- find_reasons(fit, rows)
  x <- variables(fit)
  # What fits depends on the size of the device.
  redrawn(draw_cells, fit, look, rows, odd, x)
}

draw_cells <- function(fit, look, rows, odd, x) {
  flagged <- worst_first(fit)
  # The columns most to blame come first, and others fill the room that is left.
  room <- max(min(floor(graphics::par("fin")[1] / 0.9) - 1, max_shown_columns), 1)
  blamed <- names(sort(tapply(1 / match(odd$row, rows), odd$column, sum), decreasing = TRUE))
  columns <- sort(utils::head(
    union(stats::na.omit(match(blamed, column_names(x))), seq_len(ncol(x))),
    room
  ))
  # A row whose odd cells found no room would show nothing.
  shown <- odd$row[odd$column %in% c(column_names(x, columns), whole_row)]
  rows <- rows[rows %in% shown | length(shown) == 0]
  odd <- odd[odd$row %in% rows, ]
  text <- vapply(
    input_columns(fit, columns, x),
    function(values) cell_text(values[rows]),
    character(length(rows))
  )
  dim(text) <- c(length(rows), length(columns))
  at <- cbind(match(odd$row, rows), match(odd$column, column_names(x, columns)))
  odd <- odd[!is.na(at[, 2]), ]
  at <- at[!is.na(at[, 2]), , drop = FALSE]
  is_stray <- is.na(odd$value) & !is.na(odd$value_text)
  text[at[is_stray, , drop = FALSE]] <- odd$value_text[is_stray]
  is_ordered <- !odd$column %in% names(fit$recipe$levels) & !is.na(odd$value + odd$expected)
  side <- ifelse(is_ordered, 1 + (odd$value < odd$expected), 3)

  title <- paste0(
    if (length(flagged) == 0) "No row is flagged; these come closest" else "Odd cells",
    if (length(flagged) > length(rows)) {
      paste(" of", length(rows), "of", big_number(length(flagged)), "rows")
    },
    if (ncol(x) > length(columns)) {
      paste0(" (", length(columns), " of ", big_number(ncol(x)), " columns)")
    }
  )
  draw_cell_grid(
    look,
    text,
    at,
    side,
    row_titles(fit$data, rows),
    column_names(x, columns),
    title
  )
}

cell_text <- function(values) {
  text <- if (is.object(values)) format(values) else number_text(values, 4)
  replace(as.character(text), is.na(values), "")
}

# `at` has the row and column of each odd cell in `text`, and `side` its entry in `cell_colours`.
draw_cell_grid <- function(look, text, at, side, row_names, column_names, title) {
  previous <- graphics::par(mar = c(1, 0.5, 4, 0.5))
  graphics::par(new = TRUE)
  on.exit(graphics::par(previous))
  # The rows' names take the room of this many columns, at the left.
  size <- graphics::par("fin")[1] - 0.3
  name_width <- min(0.85 * max(graphics::strwidth(row_names, "inches", font = 2)) + 0.15, size / 3)
  cell_width <- min((size - name_width) / ncol(text), 1.6)
  left <- 0.5 - name_width / cell_width
  draw_frame(
    look,
    c(left, left + size / cell_width),
    -c(-0.5, max(nrow(text), 8) + 0.5),
    xlab = "",
    ylab = "",
    main = title,
    axes = FALSE,
    xaxs = "i",
    yaxs = "i"
  )
  graphics::segments(left, -seq(0.5, nrow(text) + 0.5), ncol(text) + 0.5, col = ink$faint)
  graphics::rect(
    at[, 2] - 0.48,
    -at[, 1] - 0.46,
    at[, 2] + 0.48,
    -at[, 1] + 0.46,
    col = cell_colours[side],
    border = NA
  )
  graphics::points(
    at[, 2] - 0.38,
    -at[, 1],
    pch = c(24, 25, 23)[side],
    bg = ink$dark,
    col = NA,
    cex = 0.8
  )
  is_odd <- replace(array(FALSE, dim(text)), at, TRUE)
  cex <- min(0.85, 0.7 / graphics::strheight("0"))
  graphics::text(
    col(text) + 0.06,
    -row(text),
    to_width(text, 0.72, cex),
    cex = cex,
    font = 1 + is_odd,
    col = ifelse(is_odd, ink$dark, ink$ordinary)
  )
  graphics::text(seq_len(ncol(text)), 0, to_width(column_names, 0.9, cex), cex = cex, font = 2)
  graphics::text(
    left,
    -seq_len(nrow(text)),
    to_width(row_names, 0.5 - left, cex),
    adj = 0,
    cex = cex
  )
  draw_legend(point_key(names(cell_colours), c(ink$flagged, ink$fit, ink$series[3]), c(2, 6, 5)))
}

# Text that is too wide loses its middle, as names often differ only at their ends.
to_width <- function(text, width, cex) {
  kept <- floor(nchar(text) * width / graphics::strwidth(text, cex = cex, font = 2)) - 1
  ends <- paste0(
    substr(text, 1, ceiling(kept / 2)),
    "..",
    substring(text, nchar(text) - floor(kept / 2) + 1)
  )
  ifelse(nzchar(text) & kept + 1 < nchar(text), ends, text)
}
