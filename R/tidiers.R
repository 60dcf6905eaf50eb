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
#' @param conf.level A number between 0 and 1: the level of any interval.
#' @param data A data frame with the same rows as the training data, to which the
#'   results are added, or `NULL` for the training data itself.
#' @param newdata A data frame or matrix of new rows to score, or `NULL`.
#' @param se_fit A logical: for [ransac()], add `.se.fit`, the standard error of `.fitted`?
#' @param interval A string: for [ransac()], `"confidence"` or `"prediction"` adds that
#'   interval as `.lower` and `.upper`.
#' @param ... Ignored, so that one call can tidy models of several kinds.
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
#'   regression's response get only `.fitted`. A tibble stays a tibble.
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
  model <- inlier_model(x)
  table <- data.frame(term = x$names, inlier_summary(x, model)$coefficients, row.names = NULL)
  names(table)[-1] <- c("estimate", "std.error", "statistic", "p.value")
  if (check_flag(conf.int, "conf.int")) {
    level <- check_chance(conf.level, "conf.level")
    table[c("conf.low", "conf.high")] <- unname(rbind(suppressMessages(stats::confint(
      model,
      level = level
    ))))
  }
  table
}

#' @rdname oddpoint_tidiers
#' @export
tidy.oddpoint <- function(x, ...) {
  parts(open_fit(x))
}

parts <- function(fit) UseMethod("parts")

#' @rdname oddpoint_tidiers
#' @export
glance.oddpoint <- function(x, ...) {
  x <- open_fit(x)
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
  x <- open_fit(x)
  table <- if (is.null(newdata %||% data)) {
    user_rows(x)
  } else {
    as_frame(as_table(newdata %||% data, "data"))
  }
  columns <- if (lacks_response(x, newdata)) {
    list(fitted = stats::predict(x, newdata))
  } else {
    judge_batch(x, newdata)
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
  names(columns) <- paste0(".", sub("^residual$", "resid", names(columns)))
  is_tibble <- "tbl_df" %in%
    attr(if (is.null(newdata %||% data)) x$data else table, "shell")$attributes$class
  keep_tibble(add_columns(table, lapply(columns, unname)), is_tibble)
}

#' @rdname oddpoint_tidiers
#' @export
augment.oddpoint_ransac <- function(
  x,
  data = NULL,
  newdata = NULL,
  ...,
  se_fit = FALSE,
  interval = c("none", "confidence", "prediction"),
  conf.level = 0.95
) {
  table <- augment.oddpoint(x, data, newdata)
  interval <- check_choice(interval, "interval", c("none", "confidence", "prediction"))
  if (!check_flag(se_fit, "se_fit") && interval == "none") {
    return(table)
  }
  weights <- if (is.null(newdata)) own_weights(x) else new_weights(x, newdata)
  errors <- stats::predict(
    x,
    newdata,
    se.fit = TRUE,
    interval = interval,
    level = conf.level,
    weights = weights %||% 1
  )
  columns <- c(
    if (interval != "none") list(.lower = errors$fit[, 2], .upper = errors$fit[, 3]),
    if (se_fit) list(.se.fit = errors$se.fit)
  )
  keep_tibble(add_columns(table, lapply(columns, unname)), inherits(table, "tbl_df"))
}

keep_tibble <- function(table, is_tibble) {
  if (is_tibble) structure(table, class = c("tbl_df", "tbl", "data.frame")) else table
}

lacks_response <- function(fit, newdata) {
  if (inherits(fit, "oddpoint_regressions")) {
    fit <- first_group(fit)
  }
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
