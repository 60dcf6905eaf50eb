#' Find the bad rows in a table
#'
#' Takes a table as it is, with its categories, dates and gaps. It gives each row
#' a p-value and a flag. [outlier_reasons()] names the odd cells, `plot()` shows
#' them, and [repair_outliers()] empties or replaces them.
#'
#' @section Three questions:
#' The screen asks three questions of each row. Several *members* may ask the
#' same one in different ways, and each gives a p-value.
#'
#' **Is a cell far from the rest of its column?** A height of 17 m is, whatever
#' the other columns hold.
#'
#' * `values` fits a curve to each side of the column's median. The curve can be
#'   normal or have a long tail, so a large income is no error. Values beyond a wide
#'   jump do not shape it, so a slipped decimal point stands out.
#'
#' **Is a cell far from what the rest of the row predicts?** A height of 190 cm and a
#' weight of 45 kg are each common, but not together.
#'
#' * `relations` regresses each number on the others.
#' * `categories` compares a row's numbers with those of its level, such as its species.
#' * `combinations` looks for two labels that hardly ever go together.
#' * `ransac` fits the relation that you state in a two-sided formula.
#'
#' **Is the row alone?** It may lie off a curve, or in a group far from the others.
#'
#' * `parzen` is a kernel density, as in [parzen()].
#' * `ellipsoid` is the Mahalanobis distance from the bulk of the rows.
#'
#' The screen's p-value is a weighted harmonic mean of the members' p-values, so
#' the smallest has the most say. One member that is sure is enough. A row is
#' flagged if its p-value is below 0.001. The score is `log(p) / log(0.001)`, so
#' the cutoff is 1.
#'
#' @section Series:
#' With `time`, or with a `ts`, each number is compared with its neighbours in time,
#' and the member `time` takes the place of `values`. With `by`, each group is a series
#' of its own. Rows may be in any order, unevenly spaced, repeated or incomplete.
#'
#' * A spike, or a burst of up to five values, is flagged. A trend, a season, a growing
#'   spread and a lasting step are not. A step in the last five values cannot yet be told
#'   from a burst.
#' * A `ts` states its season. For dates and times, the day, the week and the year are
#'   tried. Otherwise a season is sought in the values. It must come round three times.
#' * The other members, and a two-sided formula, see the numbers with their trend and
#'   season taken out. Reasons and repairs give the value that was expected at that time.
#' * New rows continue the series: they are judged from its end and from each other.
#'
#' With or without `time`, a date that has merely moved on is no outlier. One that
#' follows a pause of over five years, and of more than the data's own span, is.
#'
#' @section Kinds of row:
#' Some rows differ from the others for a known reason: they belong to a small
#' level, or are the few who paid in a column of mostly zeros. If a member finds
#' most rows of such a kind odd, they are compared with each other instead. That
#' never excuses a value that is far out for its column. To judge each group
#' wholly on its own, use `by`.
#'
#' @section Untidy columns:
#' An incomplete row is judged on the cells that it has. In a column of numbers, a
#' stray word such as `"n/a"` is flagged, and the numbers are used. Other text is a
#' category, or is left out with a message. In new rows, a new level is flagged.
#'
#' @section Details:
#' `relations`, `ellipsoid` and `categories` rest on the minimum covariance
#' determinant: the mean and covariance of the tightest 73% of the rows. So a
#' cluster with up to a quarter of the rows counts as outlying, unless the other rows
#' form clusters too. They need 5 rows for each number, and take up to 500 numbers.
#' The printout names a member that could not run. `categories` checks the five
#' categories that say most about the numbers, from two rows a level on. `combinations`
#' checks each category against the ten others with which it has the rarest pairs.
#'
#' `parzen` sees `asinh()` of the scaled columns, which draws long tails in. The
#' worst fifth of the rows count a tenth in it, so that they cannot vouch for each other.
#'
#' Above 2,000 rows the models are learnt from 2,000 that cover the data evenly.
#' So time and memory grow in proportion to the rows. The result does not depend
#' on the seed, the threads or the order of the rows.
#'
#' @param x A data frame, numeric matrix, numeric vector or formula. See
#'   [oddpoint_input].
#' @inheritParams abod
#' @param ... Must be empty.
#' @param time A string: the name of the column that puts the rows in time. It holds
#'   dates, date-times, numbers, an ordered factor or year-month-day text. A `ts` needs none.
#' @return A list of class `c("oddpoint_screen", "oddpoint")`; see
#'   [oddpoint_results]. Its table has a column for each member, and `votes`, the
#'   number that flag the row on their own. The fits of `parzen` and `ransac` are in
#'   `$fits`, and their columns hold their own scores. The other columns are on the
#'   screen's scale.
#' @references Wilson, D. J. (2019). The harmonic mean p-value for combining
#'   dependent tests. *PNAS*, 116, 1195--1200. \doi{10.1073/pnas.1814092116}
#' @seealso `vignette("oddpoint")`, [oddpoint_groups], [step_outliers()]
#' @examples
#' flowers <- iris
#' flowers$Species[3] <- "virginica"
#' flowers$Sepal.Width[60] <- 27
#' flowers$Petal.Width[60] <- NA
#'
#' screen <- screen_outliers(flowers)
#' screen
#' outlier_reasons(screen)
#' plot(screen)
#' repair_outliers(screen)[c(3, 60), ]
#'
#' airquality |> screen_outliers(Ozone ~ Wind + Temp)
#'
#' plot(screen_outliers(replace(nottem, 86, 60)))
#' @export
screen_outliers <- function(
  x,
  data = NULL,
  threads = NULL,
  ...,
  by = NULL,
  distribute = FALSE,
  time = NULL
) {
  check_no_dots(...)
  check_flag(distribute, "distribute")
  time <- with_context(time, "`time` must be the name of a column, in quotes")
  if (!is.null(time) && !rlang::is_string(time)) {
    abort("`time` must be the name of one column, not ", describe(time), ".")
  }
  # The time is set aside, as the groups are.
  set_time_aside <- function(input) {
    input$by <- input[["by"]][!input[["by"]] %in% time]
    input$time <- time
    input
  }
  aside <- c(group_names(NULL, by), time)
  input <- set_time_aside(
    if (inherits(x, "formula") || inherits(data, "formula")) {
      read_formula(x, data, aside, all_kinds)
    } else if (is.null(data)) {
      read_input(x, by = aside, takes = all_kinds)
    } else {
      abort("`data` needs a formula as `x`.")
    }
  )
  threads <- resolve_threads(threads)
  fit_one <- function(input, rows = NULL) fit_screen(input, threads, distribute)
  if (length(input$by) == 0) {
    return(fit_one(input))
  }
  fit_groups("screen", input, fit_one, function(input, data) {
    set_time_aside(read_part(input, data, time))
  })
}

fit_screen <- function(input, threads, distribute = FALSE) {
  x <- input$values
  # Only its refusal of infinite values is wanted here.
  complete_rows(list(x))
  check_enough_rows(nrow(x) - if (length(input$categories) == 0) length(empty_rows(x)) else 0, 2, x)
  table <- as_read <- new_table(x, input$categories, input$strays, input$recipe$columns)
  clock <- NULL
  if (!is.null(input[["time"]] %||% attr(input$data, "times"))) {
    clock <- fit_clock(table, input$data, input[["time"]])
    table <- in_time(clock, table, time_column(input$data, clock$name))
  }
  basis <- new_basis(table, threads)
  fitted <- fit_members(c(table, list(terms = input$regression)), basis, threads)
  is_fit <- vapply(fitted$members, inherits, NA, "oddpoint")
  model <- list(basis = basis, fits = fitted$members[is_fit], members = fitted$members[!is_fit])
  log_p <- ask_members(c(model, input["recipe"]), table, threads = threads, distribute = distribute)
  model$inflation <- vapply(log_p, model_inflation, 1)
  model$kinds <- fit_kinds(table, basis, deflated(log_p, model$inflation))
  judged <- judge_table(model, table, threads, log_p = log_p)
  parts <- list(
    evidence = judged$evidence,
    scores = judged$scores,
    member_cutoffs = member_cutoffs(model$fits, judged$weights, model$inflation),
    variables = c(column_names(x), names(table$categories)),
    left_out = fitted$left_out,
    # Any other table can be read from the data again.
    table = if (!is.null(input$formula)) as_read,
    clock = clock,
    horizons = if (is.null(clock)) date_horizons(table, input$recipe)
  )
  input$rows <- nrow(x)
  new_fit("screen", input, with_departed(judged$score, table), 1, c(model, parts))
}

screen_table <- function(screen) screen[["table"]] %||% read_new_table(screen$recipe, screen$data)

# The table that the members judge, of `newdata` or of the fitted rows.
screen_rows <- function(screen, newdata = NULL) {
  clock <- screen[["clock"]]
  if (is.null(newdata)) {
    table <- screen_table(screen)
    return(
      if (is.null(clock)) table else in_time(clock, table, time_column(screen$data, clock$name))
    )
  }
  table <- read_new_table(screen$recipe, newdata)
  complete_rows(list(table$values))
  if (is.null(clock)) {
    return(without_later_dates(screen, table))
  }
  past <- list(values = screen_table(screen)$values, times = time_column(screen$data, clock$name))
  times <- time_column(as_table(newdata, "newdata"), clock$name, screen$data)
  if (is_dated(times) != clock$is_dated) {
    check_same_kind(times, clock$name, column_kind(past$times))
  }
  in_time(clock, table, times, past)
}

with_departed <- function(score, table) {
  if (length(table$departures) > 0) {
    replace(score, has_departed(table), .Machine$double.xmax)
  } else {
    score
  }
}

# Where each member's column flags a row.
member_cutoffs <- function(fits, weights, inflation) {
  cutoffs <- Map(alpha_cutoff, fits, (default_alpha * weights[names(fits)])^inflation[names(fits)])
  replace(weights^0, names(fits), unlist(cutoffs))
}
