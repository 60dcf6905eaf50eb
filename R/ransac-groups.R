# One regression for each group of rows.

# A data frame's groups act as `by`, unless the formula has a use for them.
regression_groups <- function(data, by, formula) {
  names <- group_names(data, by)
  if (length(names) > 0) setdiff(names, setdiff(all.vars(formula), by))
}

# `fit_one(data, y, subset, weights)` fits some rows. Without a `formula`, `data` is `x`.
fit_regression_groups <- function(formula, data, by, y, subset, weights, fit_one) {
  data <- if (!is.null(data)) as_table(data, "data")
  if (!is.data.frame(data)) {
    abort("`by` needs a data frame as `data`.")
  }
  count <- nrow(data)
  if (!is.null(subset)) {
    subset <- seq_len(count) %in% subset_rows(subset, data)
  }
  if (!is.null(weights)) {
    weights <- check_weights(weights, count)
  }
  if (!is.null(y) && NROW(y) != count) {
    abort("`y` must have one value for each of the ", counted(count, "row"), " of `x`.")
  }
  outside <- outside_variables(setdiff(all.vars(formula), c(".", names(data))), formula, count)
  fit_part <- function(part, rows) {
    part[names(outside)] <- lapply(outside, take_rows, rows)
    fit_one(part, take_rows(y, rows), subset[rows], weights[rows])
  }
  input <- list(data = data, by = by, formula = formula %||% ~.)
  fit <- fit_groups("regressions", input, fit_part, function(input, data) data)
  fit$recipe <- first_group(fit)$recipe
  fit$outcome <- y
  structure(fit, class = c("oddpoint_regressions", "oddpoint_grouped", "oddpoint"))
}

#' @export
overview.oddpoint_regressions <- function(fit) {
  about <- overview(first_group(fit))
  list(title = paste(about$title, "by group"), facts = c(about$facts["Model"], group_facts(fit)))
}

#' @export
coef.oddpoint_regressions <- function(object, ...) {
  found <- lapply(object$groups[judged_groups(object)], stats::coef)
  terms <- unique(unlist(lapply(found, names)))
  `colnames<-`(do.call(rbind, lapply(found, function(values) values[terms])), terms)
}

#' @export
print.oddpoint_regressions <- function(x, ...) {
  NextMethod()
  found <- stats::coef(x)
  cat("\nCoefficients", if (nrow(found) > 12) " of the first 12 groups", ":\n", sep = "")
  print(utils::head(found, 12), digits = max(3, getOption("digits") - 3))
  invisible(x)
}

#' @export
tidy.oddpoint_regressions <- function(x, ...) group_table(open_fit(x), function(fit) tidy(fit, ...))

#' @export
fitted.oddpoint_regressions <- function(object, ...) stats::predict(object)

#' @export
residuals.oddpoint_regressions <- function(object, ...) result_columns(object)$residual

#' @export
predict.oddpoint_regressions <- function(object, newdata = NULL, type = NULL, ...) {
  object <- open_fit(object)
  members <- group_members(object, newdata)
  asked <- groups_to_ask(object, members)
  parts <- lapply(asked, function(i) {
    part <- new_part(object, newdata, members[[i]])
    stats::predict(object$groups[[i]], part, type = type %||% "response", ...)
  })
  places <- match(seq_len(NROW(newdata %||% object$group)), unlist(members[asked]))
  gather <- function(parts) {
    take_rows(do.call(if (is.matrix(parts[[1]])) rbind else c, parts), places)
  }
  if (is.list(parts[[1]])) {
    lapply(c(fit = "fit", se.fit = "se.fit"), function(name) gather(lapply(parts, `[[`, name)))
  } else {
    gather(parts)
  }
}

#' @export
views.oddpoint_regressions <- function(fit) list(fit = plot_group_regressions)
