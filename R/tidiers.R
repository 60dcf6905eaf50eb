#' @importFrom generics tidy
#' @export
generics::tidy

#' @importFrom generics glance
#' @export
generics::glance

#' @importFrom generics augment
#' @export
generics::augment

#' Tidy tables from a fit
#'
#' `tidy()` describes a fit's parts, `glance()` sums it up in one row, and
#' `augment()` adds its results to the data, ready for ggplot2.
#'
#' @param x A fit from this package.
#' @param conf.int A logical: add confidence limits for the coefficients?
#' @param conf.level A number between 0 and 1: their level.
#' @param data A data frame with the same rows as the training data, to which the
#'   results are added, or `NULL` for the training data itself.
#' @param newdata A data frame or matrix of new rows to score, or `NULL`.
#' @param ... Must be empty.
#' @return A data frame.
#'
#'   `tidy()` has a row for each coefficient of a regression, for each column of
#'   an [abod()] fit (with its `scale`) or a [parzen()] fit (with its
#'   `bandwidth`), and for each method of a screen.
#'
#'   `glance()` has `nobs`, `outliers`, `cutoff` and the method's settings. For
#'   RANSAC those include `threshold`, `trials`, `inliers`, and why the search
#'   came to a `stop`: `"exhaustive"`, `"probability"`, `"budget"` (enough trials
#'   for the fit that it found, but not to rule out a smaller consensus),
#'   `"max_trials"` or `"textbook"`.
#'
#'   `augment()` has every row of the data, with `.score`, `.outlier`, `.p_value`
#'   and the method's own columns such as `.fitted` and `.resid`. New rows without a
#'   regression's response get only `.fitted`.
#' @examples
#' fit <- ransac(y ~ x, two_trends)
#' tidy(fit, conf.int = TRUE)
#' glance(fit)
#' head(augment(fit))
#' @name oddpoint_tidiers
NULL

#' @rdname oddpoint_tidiers
#' @export
tidy.oddpoint_ransac <- function(x, conf.int = FALSE, conf.level = 0.95, ...) {
  check_no_dots(...)
  table <- data.frame(term = x$names, coefficient_table(check_fit(x)), row.names = NULL)
  names(table)[-1] <- c("estimate", "std.error", "statistic", "p.value")
  if (check_flag(conf.int, "conf.int")) {
    table[c("conf.low", "conf.high")] <- unname(stats::confint(x, level = conf.level))
  }
  table
}

#' @rdname oddpoint_tidiers
#' @export
tidy.oddpoint <- function(x, ...) {
  check_no_dots(...)
  parts(check_fit(x))
}

parts <- function(fit) UseMethod("parts")

#' @rdname oddpoint_tidiers
#' @export
glance.oddpoint <- function(x, ...) {
  check_no_dots(...)
  check_fit(x)
  shared <- list(
    nobs = sum(!is.na(x$score)),
    outliers = sum(is_flagged(x), na.rm = TRUE),
    cutoff = x$cutoff
  )
  own <- settings(x)
  list2DF(c(shared[setdiff(names(shared), names(own))], own, x$cutoff_rule[-1]))
}

# A list of single values for glance().
settings <- function(fit) UseMethod("settings")

#' @rdname oddpoint_tidiers
#' @export
augment.oddpoint <- function(x, data = NULL, newdata = NULL, ...) {
  check_no_dots(...)
  check_fit(x)
  table <- if (is.null(newdata %||% data)) {
    user_rows(x)
  } else {
    as_frame(as_table(newdata %||% data, "data"))
  }
  columns <- if (lacks_response(x, newdata)) {
    list(fitted = stats::predict(x, newdata))
  } else {
    result_columns(x, newdata)
  }
  if (nrow(table) != length(columns[[1]])) {
    abort(
      "`data` must have the fit's ",
      counted(length(columns[[1]]), "row"),
      ", not ",
      nrow(table),
      ".",
      hint = "Give other rows as `newdata`."
    )
  }
  add_columns(
    table,
    stats::setNames(
      lapply(columns, unname),
      paste0(".", sub("^residual$", "resid", names(columns)))
    )
  )
}

lacks_response <- function(fit, newdata) {
  if (is.null(newdata) || is.null(fit[["response"]])) {
    return(FALSE)
  }
  needed <- if (is.null(fit$terms)) {
    response_name(fit)
  } else {
    intersect(all.vars(fit$terms[[2]]), fit$recipe$variables)
  }
  !all(needed %in% colnames(newdata))
}
