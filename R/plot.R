#' Plot a fit
#'
#' Each fit has a default view that suits its number of columns, a view of the
#' scores, and views that explain its method on your own data.
#'
#' The first view listed for a fit is its default.
#'
#' * [ransac()] and [ransac_trends()]:
#'   * `"fit"`: the fit and its band beside least squares. With several
#'     predictors, partial residuals against each.
#'   * `"trials"`: single trials of `ransac()`, and the winner. It needs
#'     `keep_trials = TRUE`.
#' * [ransac_shapes()]:
#'   * `"fit"`: the points and their shapes. Three columns are seen along each axis.
#' * [abod()], [parzen()] and [ransac_custom()]:
#'   * `"data"`: the rows, in the two columns that best explain the flags. For
#'     Parzen in one or two columns, with the density.
#'   * `"angles"`: ABOD's fan of directions from some rows, and its spectrum.
#'   * `"bumps"`: each row's Parzen kernel and their sum, in one column.
#'   * `"bandwidth"`: a narrow, the fitted and a wide Parzen bandwidth, in one or
#'     two columns.
#' * [screen_outliers()]:
#'   * `"agreement"`: each method's verdict on the worst rows.
#'   * `"data"`: as above.
#' * A fit by group: see [oddpoint_groups].
#' * Any fit:
#'   * `"scores"`: each row's score, and the cutoff.
#'   * `"tail"`: the share of rows that reach each score, against the fitted
#'     tail that gives the p-values.
#'
#' Colours are safe for colour-blind readers. Points that would be drawn on top
#' of each other are skipped in large data, and `par()` is left as it was.
#'
#' @param x A fit from this package.
#' @param type A string: one of the views above.
#' @param label A whole number: how many of the worst rows to name.
#' @param columns A character or numeric vector: the two columns to show in the
#'   `"data"` and `"angles"` views. `NULL` picks them.
#' @param rows A vector of row numbers for the `"angles"` view. `NULL` takes the
#'   most outlying row and a central one.
#' @param trials A vector of trial numbers for the `"trials"` view. `NULL` takes
#'   the first five and the winner.
#' @param ... Graphical parameters such as `main`, `xlab`, `xlim` and `asp`.
#'   `col`, `pch` and `cex` take one value for all rows, two for ordinary and
#'   flagged rows, or one per input row.
#' @return `x`, invisibly.
#' @examples
#' set.seed(1)
#' plot(ransac(y ~ x, two_trends, keep_trials = TRUE, max_trials = 50), type = "trials")
#' plot(abod(cars), type = "angles")
#' plot(parzen(c(1, 2, 2.5, 4, 8, 9), bandwidth = 0.7), type = "bumps")
#' plot(parzen(quakes), type = "scores", main = "Earthquakes near Fiji")
#' @export
plot.oddpoint <- function(
  x,
  type = NULL,
  ...,
  label = 5,
  columns = NULL,
  rows = NULL,
  trials = NULL
) {
  check_fit(x)
  choices <- c(views(x), scores = plot_scores, tail = plot_tail)
  view <- choices[[check_choice(type %||% names(choices), "type", names(choices))]]
  look <- list(
    user = check_graphical(list(...)),
    label = check_count(label, "label", 0),
    columns = columns,
    rows = rows,
    trials = trials
  )
  grDevices::dev.hold()
  on.exit(grDevices::dev.flush())
  view(x, look)
  invisible(x)
}

# A named list of the functions that draw a fit's own views, the default first.
views <- function(fit) UseMethod("views")

check_graphical <- function(user) {
  known <- c(names(formals(graphics::plot.default)), names(graphics::par()))
  unknown <- setdiff(names(user) %||% character(length(user)), known)
  if (length(unknown) > 0) {
    abort("There is no argument or graphical parameter ", ticked(unknown[1]), ".")
  }
  user
}

plot_scores <- function(fit, look, x = NULL, xlab = "Row") {
  title <- overview(fit)$title
  fit <- if (inherits(fit, "oddpoint_grouped")) pooled(fit) else fit
  times <- attr(fit$data, "times")
  if (is.null(x)) {
    x <- if (is.null(times)) seq_len(fit$rows) else row_times(times, seq_len(fit$rows))
    xlab <- if (is.null(times)) xlab else "Time"
  }
  axis <- score_axis(fit$score, fit$cutoff)
  y <- axis$place(fit$score)
  draw_frame(
    look,
    x,
    c(y, axis$place(fit$cutoff)),
    xlab = xlab,
    ylab = axis$title,
    main = title,
    yaxt = axis$style
  )
  if (axis$style == "n") {
    graphics::axis(2, axis$place(axis$ticks), short(axis$ticks))
  }
  graphics::abline(h = axis$place(fit$cutoff), lty = 2, col = ink$dark)
  draw_rows(fit, look, x, y)
  draw_legend(row_keys(fit, look), line_key("cutoff", ink$dark, 2, 1))
}

median_score <- function(score) cpp_quantiles(score[!is.na(score)], 0.5)

# One far row can score thousands of times the cutoff, and would flatten the rest.
score_axis <- function(score, cutoff) {
  middle <- median_score(score)
  unit <- cutoff - middle
  top <- max(score, na.rm = TRUE)
  if (!(is.finite(unit) && unit > 0 && top > middle + 15 * unit)) {
    return(list(place = function(value) pmin(value, 1e300), title = "Score", style = "s"))
  }
  place <- function(value) asinh(pmin((value - middle) / unit, 1e300))
  ticks <- middle + unit * sinh(seq(0, place(top), length.out = 6))
  # Each tick is rounded as far as its distance from the middle allows.
  ticks <- round(ticks, -floor(log10(pmax(ticks - middle, unit))))
  list(place = place, title = "Score (compressed scale)", style = "n", ticks = unique(ticks))
}

# The fit's variables as numbers, with a row for each of its `used` rows.
variables <- function(fit) {
  if (is.null(fit[["table"]])) decode(fit$recipe, fit$x) else as_cells(fit$table)
}

# Some of them in the user's units, with a value for each input row.
input_columns <- function(fit, columns, x = variables(fit)) {
  lapply(columns, function(j) {
    in_user_units(fit, column_names(x, j), restore_rows(x[, j], fit$used, fit$rows))
  })
}

plot_data <- function(fit, look) {
  fit <- if (inherits(fit, "oddpoint_screen")) current_screen(fit) else fit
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
  worst <- worst_first(fit, which(!is.na(fit$score)))[1]
  rows <- union(worst, utils::head(worst_first(fit), 10))
  reasons <- outlier_reasons(fit, rows, least = if (ncol(x) > 100) 0.5 else 0)
  blame <- tapply(reasons$contribution / match(reasons$row, rows), reasons$column, sum)
  ranked <- match(names(sort(blame, decreasing = TRUE)), column_names(x))
  sort(union(ranked[!is.na(ranked)], 1:2)[1:2])
}

plot_custom <- function(fit, look) {
  table <- Filter(function(column) is.numeric(column) && is.null(dim(column)), as_frame(fit$data))
  if (ncol(table) != 2 && is.null(look$columns)) {
    return(plot_scores(fit, look))
  }
  columns <- pick_columns(fit, table, look$columns)
  plot_scatter(fit, look, table[columns], names(table)[columns], overview(fit)$title)
}

plot_agreement <- function(fit, look) {
  count <- min(max(sum(is_flagged(fit), na.rm = TRUE) + 3, 8), 15, sum(!is.na(fit$score)))
  rows <- rev(order(fit$score, decreasing = TRUE)[seq_len(count)])
  relative <- do.call(
    cbind,
    lapply(member_log_p(fit, rows), function(log_p) pmin(log_p / log(default_alpha), 100))
  )
  methods <- seq_len(ncol(relative))
  labels <- strtrim(row_titles(fit$data, rows), 24)
  margins <- graphics::par("mai")
  widest <- max(graphics::strwidth(labels, "inches")) * 0.8 + 0.7
  previous <- graphics::par(
    mar = graphics::par("mar") * c(1, max(1, widest / max(margins[2], 0.1)), 1, 1)
  )
  on.exit(graphics::par(previous))

  x <- asinh(relative)
  draw_frame(
    look,
    c(x, 0, asinh(1.2)),
    c(0.5, count + 0.5),
    xlab = "Each method's p-value",
    ylab = "",
    main = "Where the methods agree",
    xaxt = "n",
    yaxt = "n"
  )
  ticks <- 10^-c(0:3, 5, 10, 30, 100, 300)
  graphics::axis(1, asinh(log(ticks) / log(default_alpha)), short(ticks))
  graphics::axis(2, seq_len(count), labels, las = 1, cex.axis = 0.8, tick = FALSE, gap.axis = -1)
  graphics::title(ylab = if (is.null(look$user$ylab)) "Row", line = graphics::par("mar")[2] - 1.2)
  graphics::abline(h = seq_len(count), col = ink$faint)
  graphics::abline(v = asinh(1), lty = 2, col = ink$dark)
  col <- rep_len(look$user[["col"]] %||% ink$series, length(methods))
  pch <- rep_len(look$user$pch %||% ink$shapes, length(methods))
  graphics::points(
    x,
    row(x),
    col = col[col(x)],
    pch = pch[col(x)],
    cex = look$user[["cex"]] %||% 1.1
  )
  draw_legend(point_key(colnames(relative), col, pch))
}
