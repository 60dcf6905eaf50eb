#' @keywords internal
#' @importFrom rlang %||%
#' @useDynLib oddpoint, .registration = TRUE
#' @importFrom Rcpp sourceCpp
#' @importFrom stats AIC anova BIC coef confint cooks.distance deviance df.residual drop1
#' @importFrom stats extractAIC fitted formula hatvalues logLik model.frame model.matrix nobs
#' @importFrom stats predict residuals rstandard rstudent sigma simulate terms update vcov weights
#' @section Options:
#' * `oddpoint.threads`: the number of threads when `threads = NULL`.
#' * `oddpoint.progress`: whether long work shows a progress bar. The default is
#'   [interactive()]. A document that is being knitted never shows one.
#' @seealso `vignette("oddpoint")` for a tour. [ransac()], [abod()], [parzen()]
#'   and [screen_outliers()] fit; [oddpoint_results] lists what fits answer.
"_PACKAGE"

#' The data that oddpoint accepts
#'
#' Data frames (tibbles and data.tables too), matrices (sparse too), vectors and
#' time series all work. Your object is never changed.
#'
#' @section Columns:
#' From a bare data frame, [screen_outliers()] uses numbers, dates and categories.
#' A category is a factor, a logical, or text whose values repeat, with at
#' most 200 levels unless a formula names it. Spaces around a label do not count, and a blank
#' is missing. Identifiers and free text are left out. So are distinct whole numbers under a
#' name such as `id` or `patient_id`. Printouts name rows by such a column.
#'
#' [abod()] and [parzen()] use the numeric columns: double, integer, integer64,
#' logical and labelled. They use dates and categories that a formula names. Dates
#' count in days, and date-times, durations and periods in seconds.
#'
#' A message names the columns that were left out, and those that are
#' constant. It also points out a column that only counts the rows or
#' looks like spreadsheet dates, and a last row that is the sum of the others.
#'
#' The data may come before the formula, as in `data |> parzen(~ a + b)`.
#'
#' Decimal commas, thousands separators, a unit or a stray "n/a" make a column of
#' numbers text. The screen flags the stray cells if they are at most a quarter, and
#' otherwise leaves the column out. For the other functions it is an error. Either
#' way, you are told the column, a cell and the cure.
#'
#' @section Rows:
#' The screen scores a row on the cells that it has. Elsewhere, a row with a
#' missing value in a column in use is not scored, and keeps its place in every
#' result as `NA`. An infinite value is an error. Row names carry
#' over to the results.
#'
#' @section New data:
#' Columns are matched by name, so their order and any extra ones do not matter.
#' A missing column is an error that names it. A new level is an error in a
#' regression, and is flagged by the other methods. A column with `units` is converted to
#' the fitted ones. If one column alone flags most of a batch, a warning names it.
#'
#' @section Conditions:
#' Errors have the class `oddpoint_error`, warnings `oddpoint_warning`, and
#' messages `oddpoint_message`.
#' @examples
#' fit <- parzen(iris)
#' try(parzen(data.frame(length = c("1,5", "2,25", "1,75"), width = 1:3)))
#' @name oddpoint_input
NULL

#' Judge each row within its group
#'
#' With `by`, or with a data frame from dplyr's `group_by()`, [abod()], [parzen()],
#' [ransac()] and [screen_outliers()] fit each group on its own. The result is one fit, with
#' one table in the order of your rows. For `ransac()`, `coef()` and `tidy()` give the
#' coefficients by group, and a column of `group_by()` that the formula names is a predictor.
#'
#' A group with fewer than 5 rows, or one that the method cannot fit, is named in
#' a message, and its rows are `NA`. So are new rows of a group that the fit has
#' not seen. Groups match by value, whatever their type or time zone. Rows with a missing
#' group form a group of their own.
#'
#' Each score is on its own group's scale, so compare rows of different groups by
#' their `p_value`. [set_cutoff()] sets one p-value for all groups, except with
#' `score` or `density`. `$cutoff` has each group's cutoff, and `$groups` its fit.
#'
#' `plot()` draws a panel for each group, or for the nine with the worst rows. A
#' method's own views show the group of the worst row.
#' @examples
#' fit <- screen_outliers(airquality, by = "Month")
#' fit
#' plot(parzen(iris, by = "Species"))
#' @name oddpoint_groups
NULL

#' Size limits
#'
#' Input past a limit is refused at once, with an alternative. Below the limits,
#' running out of memory is an ordinary error, and long work can be interrupted.
#'
#' * **Any data:** 100,000,000 rows and 1,000,000,000 cells, with a sparse matrix
#'   counted as dense. Fit a sample, then `predict()` in batches.
#' * **Exact [abod()]:** 2,000,000 rows. With a kernel or over 1,000 columns it
#'   is 15,000 rows, whose Gram matrix takes 1.8 GB. Use `method = "sample"` or
#'   `"knn"`, which take up to 1,000 neighbours and 5,000 sampled rows.
#' * **The Mahalanobis metric:** 2,000 columns. Use the Euclidean metric.
#' * **[ransac()]:** 2,000 coefficients, and 100,000 recorded trials.
#' * **`bounds` in [parzen()]:** 4,096 mirror images of each row. Bound fewer columns.
#' * **Values:** 1e300, and 1e100 times their column's usual size. Use `NA` in
#'   place of a huge missing-value code.
#' @examples
#' try(abod(matrix(0, 20000, 2), kernel = "rbf"))
#' @name oddpoint_limits
NULL

#' Two trends in one scatter plot
#'
#' Simulated points: 85 follow `y = 2 + 3 x`, and 15 follow `y = 20 + x`, each
#' with normal noise of standard deviation 10. Least squares is pulled between
#' the two, while [ransac()] finds the main trend.
#'
#' @format A data frame with 100 rows:
#' * `x`: numeric, a whole number from 50 to 99.
#' * `y`: numeric, the response.
#' * `trend`: a factor, `"main"` or `"secondary"`.
#' @source Drawn with NumPy's legacy generator and the seed 158, which gives the
#'   points of the lesson that `vignette("ransac")` follows.
#' @examples
#' plot(y ~ x, two_trends, col = trend)
"two_trends"
