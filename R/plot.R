#' Plot a fit
#'
#' Each fit has a default view that suits its number of columns, a view of the
#' scores, and views that explain its method on your own data.
#'
#' The first view listed for a fit is its default.
#'
#' * [ransac()] and [ransac_trends()]:
#'   * `"fit"`: the fit and its band beside least squares. With several
#'     predictors, partial residuals against each. A curve or a `family` is drawn against
#'     its one predictor, or else against the fitted values.
#'   * `"trials"`: single trials of `ransac()`, and the winner. It needs
#'     `keep_trials = TRUE`.
#' * [ransac_shapes()]:
#'   * `"fit"`: the points and their shapes. Three columns are seen along each axis.
#' * [abod()], [parzen()] and [ransac_custom()]:
#'   * `"data"`: the rows, in the two columns that best explain the flags. For
#'     Parzen in one or two columns, with the density. For a custom model of one
#'     predictor, with its curve and band.
#'   * `"angles"`: ABOD's fan of directions from some rows, and its spectrum.
#'   * `"bumps"`: each row's Parzen kernel and their sum, in one column.
#'   * `"bandwidth"`: a narrow, the fitted and a wide Parzen bandwidth, in one or
#'     two columns.
#' * [screen_outliers()]:
#'   * `"series"`, with `time` or a `ts` only: each series with its band and its flags.
#'   * `"cells"`: the worst rows by the columns, with each odd cell marked as too
#'     high or too low.
#'   * `"agreement"`: each member's verdict on the worst rows.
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
#' @param label A whole number: how many of the worst rows to name. If none is
#'   flagged, the row with the highest score is named.
#' @param columns A character or numeric vector: the two columns to show in the
#'   `"data"` and `"angles"` views, or any number for `"series"`. `NULL` picks them.
#' @param rows A vector of row numbers for the `"angles"` view. `NULL` takes the
#'   most outlying row and a central one.
#' @param trials A vector of trial numbers for the `"trials"` view. `NULL` takes
#'   the first five and the winner. The best up to the last one shown is marked.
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
  fit <- open_fit(x)
  choices <- c(views(fit), scores = plot_scores, tail = plot_tail)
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
  view(fit, look)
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
