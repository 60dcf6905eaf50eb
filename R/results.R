#' What every fit answers
#'
#' All detectors give their results in the same form. A higher score always
#' means more outlying, and a row is flagged when its score is above the cutoff.
#'
#' | Call | Result |
#' |---|---|
#' | `as.data.frame(fit)` | One row per input row, in input order |
#' | `outlier_rows(fit)` | The flagged rows of your data, worst first |
#' | [outlier_reasons()] | The columns that make each flagged row odd |
#' | [predict()][predict.oddpoint] | Scores and flags for new rows |
#' | [set_cutoff()] | The same fit with another cutoff |
#' | `print()`, `summary()`, [plot()][plot.oddpoint] | An overview |
#' | [tidy()][oddpoint_tidiers], `glance()`, `augment()` | Tables by the conventions of broom |
#'
#' A fit is a plain list, so [saveRDS()], knitr's cache and parallel workers can
#' hold it. It includes your data. It carries a format version, and later
#' releases will open it.
#'
#' @param x,fit,object A fit from this package.
#' @param row.names A character vector, or `NULL` for the data's own row names.
#' @param optional A logical, which is ignored.
#' @param ... Ignored by `as.data.frame()` and `print()`; otherwise must be empty.
#' @return `as.data.frame()` gives a data frame with `row`, `score`, `outlier`
#'   and the method's own columns. Incomplete rows are `NA`.
#'
#'   `outlier_rows()` gives a data frame with your own columns, then `row` and
#'   `score`. Those two get a leading dot if your data already has such a column.
#'
#'   `summary()` gives a list of class `"summary.oddpoint"` with the score
#'   `quantiles`, the `worst` rows and, for a regression, the `coefficients`.
#'   `print()` returns its argument invisibly.
#' @examples
#' fit <- parzen(airquality[1:4])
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

# Applies `score` to the complete rows of `newdata`, and gives the others NA.
score_new_rows <- function(fit, newdata, threads, score) {
  values <- read_new_rows(fit$recipe, newdata)
  used <- complete_rows(list(values))
  queries <- take_rows(values, used)
  if (nrow(queries) == 0) {
    return(lapply(c(list(score = NULL), own_columns(fit)), function(column) {
      rep(NA_real_, nrow(values))
    }))
  }
  largest <- cpp_largest_magnitude(queries)
  columns <- if (largest < 1e60 || largest / 1e60 <= cpp_largest_magnitude(fit$x)) score(queries)
  if (is.null(columns) || anyNA(columns$score)) {
    cell <- arrayInd(which.max(abs(values)), dim(values))
    abort(
      "Column ",
      ticked(column_names(fit$x, cell[2])),
      " of `newdata` has a value too large to compute with: row ",
      cell[1],
      " is ",
      format(values[cell]),
      ".",
      hint = "Set it to NA if it stands for a missing value."
    )
  }
  columns$score <- unmask(
    columns$score,
    measure_remoteness(fit$separation, queries, threads),
    fit$separation
  )
  lapply(columns, restore_rows, used, nrow(values))
}

# The score, flag and own columns of `newdata`, or of the training rows.
result_columns <- function(fit, newdata = NULL, ...) {
  columns <- if (is.null(newdata)) {
    c(list(score = fit$score), own_columns(fit))
  } else {
    judge(fit, newdata, ...)
  }
  c(columns[1], list(outlier = is_flagged(fit, columns$score)), columns[-1])
}

#' @rdname oddpoint_results
#' @export
as.data.frame.oddpoint <- function(x, row.names = NULL, optional = FALSE, ...) {
  check_fit(x)
  table <- list2DF(c(list(row = seq_len(x$rows)), result_columns(x)))
  names <- row.names %||% own_row_names(x$data)
  if (!is.null(names)) {
    .rowNamesDF(table, make.names = NA) <- names
  }
  table
}

# Some rows of the user's data, as a data frame.
user_rows <- function(fit, rows = NULL) {
  table <- as_frame(take_rows(fit$data, rows))
  if (!is.null(rows) && is.null(own_row_names(fit$data))) {
    rownames(table) <- rows
  }
  if (is.null(fit[["y"]])) table else add_columns(table, list(y = take_rows(fit[["y"]], rows)))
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
outlier_rows <- function(fit) {
  check_fit(fit)
  rows <- worst_first(fit)
  add_columns(user_rows(fit, rows), list(row = rows, score = fit$score[rows]))
}

#' Score rows with a fit
#'
#' Without `newdata`, each training row is judged against the *other* rows. With
#' `newdata`, every training row counts.
#'
#' @param object A fit from [abod()], [parzen()], [screen_outliers()] or
#'   [ransac_custom()]. For [ransac()], see [ransac_methods].
#' @param newdata A data frame, matrix or vector, or `NULL`. Columns are matched
#'   by name, and by position only if either side has no names.
#' @param type A string: `"score"`, `"outlier"`, or the method's own quantity,
#'   which is the default. That is `"abof"` for ABOD, `"density"` or
#'   `"log_density"` for Parzen, and `"residual"` for a custom model.
#' @inheritParams abod
#' @param ... Must be empty.
#' @return A vector with one value per row, and `NA` for incomplete rows. It is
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
  check_fit(object)
  types <- c(own_types(object), "score", "outlier")
  type <- check_choice(type %||% types, "type", types)
  columns <- result_columns(
    object,
    newdata,
    threads = threads,
    distribute = check_flag(distribute, "distribute")
  )
  if (type == "density") exp(columns$log_density) else columns[[type]]
}
