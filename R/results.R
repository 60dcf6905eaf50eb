#' What every fit answers
#'
#' All detectors give their results in the same form. A higher score always
#' means more outlying, and a row is flagged when its score is above the cutoff.
#'
#' | Call | Result |
#' |---|---|
#' | `as.data.frame(fit)` | One row per input row, in input order |
#' | `outlier_rows(fit)` | The flagged rows of your data, worst first |
#' | [outlier_reasons()] | The odd cells of each flagged row, and what was expected |
#' | [repair_outliers()] | Your data, with those cells emptied or set to what was expected |
#' | [predict()][predict.oddpoint] | Scores and flags for new rows |
#' | `labels(fit)` | Each row's name, time, or number and identifier, as text |
#' | [set_cutoff()] | The same fit with another cutoff |
#' | `print()`, `summary()`, [plot()][plot.oddpoint] | An overview |
#' | [tidy()][oddpoint_tidiers], `glance()`, `augment()` | Tables by the conventions of broom |
#'
#' A fit is a plain list, so [saveRDS()], knitr's cache and parallel workers can
#' hold it. It includes your data. It carries a format version, and later
#' releases will open it.
#'
#' @param x,fit,object A fit from this package.
#' @param newdata A data frame or matrix of new rows to look through, or `NULL` for the fitted rows.
#' @param row.names A character vector, or `NULL` for the data's own row names.
#' @param optional A logical, which is ignored.
#' @param ... Ignored by `as.data.frame()`, `labels()` and `print()`; otherwise must be empty.
#' @return `as.data.frame()` gives a data frame with `row`, `score`, `outlier`,
#'   the method's own columns and `p_value`, the chance that an ordinary row
#'   scores as high. Rows that were not scored are `NA`.
#'
#'   `outlier_rows()` gives a data frame with your own columns, then `row` and
#'   `score`. Those two get a leading dot if your data already has such a column.
#'
#'   `summary()` gives a list of class `"summary.oddpoint"` with the score
#'   `quantiles`, the `worst` rows and, for a regression, the `coefficients`.
#'   `print()` returns its argument invisibly.
#' @examples
#' fit <- parzen(state.x77)
#' head(as.data.frame(fit))
#' outlier_rows(fit)
#' summary(fit)
#' @name oddpoint_results
NULL

# A list of the method's own result columns, one value per input row.
own_columns <- function(fit) UseMethod("own_columns")

# The method's own quantities that predict() offers, the default first.
own_types <- function(fit) UseMethod("own_types")

#' @export
own_types.oddpoint <- function(fit) NULL

# A list of the `score` and the method's own columns for each row of `newdata`.
judge <- function(fit, newdata, ...) UseMethod("judge")

# The score, flag, own columns and p-value of `newdata`, or of the training rows.
result_columns <- function(fit, newdata = NULL, ...) UseMethod("result_columns")

#' @export
result_columns.oddpoint <- function(fit, newdata = NULL, ..., with_p_value = TRUE) {
  columns <- if (is.null(newdata)) {
    c(list(score = fit$score), own_columns(fit))
  } else {
    judge(fit, newdata, ...)
  }
  c(
    columns[1],
    list(outlier = is_flagged(fit, columns$score)),
    columns[-1],
    if (with_p_value) list(p_value = exp(log_p_value(fit, columns$score)))
  )
}

#' @rdname oddpoint_results
#' @export
as.data.frame.oddpoint <- function(x, row.names = NULL, optional = FALSE, ...) {
  x <- open_fit(x)
  table <- list2DF(c(list(row = seq_len(x$rows)), result_columns(x)))
  names <- row.names %||% own_row_names(x$data)
  if (!is.null(names)) {
    .rowNamesDF(table, make.names = NA) <- names
  }
  table
}

#' @rdname oddpoint_results
#' @export
labels.oddpoint <- function(object, ...) row_titles(open_fit(object)$data, seq_len(object$rows))

# Some rows of the user's data, as a data frame.
user_rows <- function(fit, rows = NULL) {
  table <- as_frame(take_rows(fit$data, rows))
  if (!is.null(rows) && is.null(own_row_names(fit$data))) {
    rownames(table) <- rows
  }
  y <- fit[["outcome"]]
  if (is.null(y)) table else add_columns(table, list(y = take_rows(y, rows)))
}

as_frame <- function(table) {
  if (is.data.frame(table)) table else stats::setNames(as.data.frame(table), column_names(table))
}

# Never overwrites one of the user's columns.
add_columns <- function(table, columns) {
  names <- c(names(table), vapply(names(columns), free_name, "", names(table), USE.NAMES = FALSE))
  structure(
    c(as.list(table), columns),
    names = names,
    row.names = .row_names_info(table, 0L),
    class = "data.frame"
  )
}

#' @rdname oddpoint_results
#' @export
outlier_rows <- function(fit, newdata = NULL) {
  fit <- open_fit(fit)
  judged <- ranked_rows(fit, newdata)
  rows <- judged$worst
  source <- if (is.null(newdata)) fit else list(data = as_table(newdata, "newdata"))
  add_columns(user_rows(source, rows), list(row = rows, score = judged$score[rows]))
}

# A list of the `score` of each fitted or new row, and the flagged rows, the `worst` first.
ranked_rows <- function(fit, newdata) {
  if (is.null(newdata)) {
    return(list(score = fit$score, worst = worst_first(fit)))
  }
  judged <- judge_batch(fit, newdata)
  ranked <- order(judged$p_value, -judged$score)
  list(score = judged$score, worst = ranked[judged$outlier[ranked] %in% TRUE])
}

#' Score rows with a fit
#'
#' Without `newdata`, each training row is judged against the *other* rows. With
#' `newdata`, every training row counts towards a density or an ABOF.
#'
#' Scores, flags and p-values of new rows agree with those of the training rows.
#' A copy of a training row gets that row's score. A row whose nearest training
#' row has a p-value below 0.001 is scored without such rows, so an outlier does
#' not vouch for its look-alikes. A row with a new level, or one that changes a
#' data frame's constant column, gets the highest score there is.
#'
#' @param object A fit from [abod()], [parzen()], [screen_outliers()] or
#'   [ransac_custom()]. For [ransac()], see [ransac_methods].
#' @param newdata A data frame, matrix or vector, or `NULL`. Columns are matched
#'   by name, and by position only if either side has no names.
#' @param type A string: `"score"`, `"outlier"`, `"p_value"`, or the method's own
#'   quantity, which is the default. That is `"abof"` for ABOD, `"density"` or
#'   `"log_density"` for Parzen, and `"residual"` for a custom model.
#' @inheritParams abod
#' @param ... Must be empty.
#' @return A vector with one value per row, and `NA` where it is not scored. It is
#'   logical for `"outlier"`, and otherwise numeric.
#' @examples
#' fit <- parzen(faithful)
#' new <- data.frame(eruptions = c(2, 2), waiting = c(55, 100))
#' predict(fit, new)
#' predict(fit, new, type = "outlier")
#' @export
predict.oddpoint <- function(
  object,
  newdata = NULL,
  type = NULL,
  threads = NULL,
  distribute = FALSE,
  ...
) {
  check_no_dots(...)
  object <- open_fit(object)
  types <- c(own_types(object), "score", "outlier", "p_value")
  type <- check_choice(type %||% types, "type", types)
  columns <- judge_batch(
    object,
    newdata,
    threads = threads,
    distribute = check_flag(distribute, "distribute"),
    verdict = !type %in% own_types(object),
    with_p_value = type == "p_value"
  )
  if (type == "density") exp(columns$log_density) else columns[[type]]
}
