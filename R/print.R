# print() and summary().

# A list of the `title` and a named character vector of `facts`.
overview <- function(fit) UseMethod("overview")

short <- function(x) vapply(x, format, "", digits = 4, USE.NAMES = FALSE)

short_list <- function(x) toString(c(short(utils::head(x, 6)), if (length(x) > 6) "..."))

column_list <- function(x) {
  shown <- column_names(x, seq_len(min(ncol(x), 8)))
  paste0(toString(shown), if (ncol(x) > 8) paste(" and", big_number(ncol(x) - 8), "more"))
}

# `x` has a column for each number, and may have more for the levels.
column_facts <- function(fit, x = fit$x[0, !is_dummy(fit$recipe, fit$x), drop = FALSE]) {
  categories <- names(fit$recipe$levels)
  c(
    Columns = if (ncol(x) > 0) column_list(x),
    Categories = if (length(categories) > 0) {
      column_list(matrix(0, 0, length(categories), dimnames = list(NULL, categories)))
    },
    Scale = if (!is.null(fit[["compression"]])) "asinh() of the robustly scaled columns"
  )
}

cutoff_text <- function(fit) {
  rule <- fit$cutoff_rule
  is_on_scores <- !inherits(fit, "oddpoint_grouped") || rule$by %in% c("score", "density")
  paste0(
    if (inherits(fit, "oddpoint_regressions") && rule$by == "default") {
      "each group's own threshold"
    } else if (is_on_scores) {
      paste("score above", short(max(fit$cutoff, na.rm = TRUE)))
    } else {
      paste("p-value below", short(rule$level %||% default_alpha), "within the group")
    },
    if (rule$by != "default") paste0(" (by ", rule$by, ")")
  )
}

flags_by_chance <- function(fit) {
  if (inherits(fit, "oddpoint_grouped")) {
    return(sum(vapply(fit$groups[judged_groups(fit)], flags_by_chance, 1)))
  }
  sum(!is.na(fit$score)) * exp(log_p_value(fit, fit$cutoff))
}

row_facts <- function(fit) {
  scored <- sum(!is.na(fit$score))
  flagged <- worst_first(fit)
  rule <- fit$cutoff_rule
  c(
    Rows = paste0(
      big_number(fit$rows),
      if (scored < fit$rows) paste0(" (", big_number(fit$rows - scored), " not scored)")
    ),
    Gaps = if (!is.null(fit[["gaps"]])) gaps_text(fit$gaps),
    Cutoff = if (rule$by != "default" || is.null(fit[["search"]])) cutoff_text(fit),
    Labels = if (rule$by == "labels") {
      sprintf("precision %.2f, recall %.2f, F1 %.2f", rule$precision, rule$recall, rule$f1)
    },
    Outliers = if (length(flagged) == 0) {
      "none"
    } else {
      sprintf("%s (%.3g%%)", big_number(length(flagged)), 100 * length(flagged) / scored)
    },
    Chance = chance_text(flags_by_chance(fit)),
    Worst = if (length(flagged) > 0) {
      toString(c(row_titles(fit$data, utils::head(flagged, 6)), if (length(flagged) > 6) "..."))
    },
    if (length(flagged) == 0 && scored > 0) closest_facts(fit)
  )
}

# With no row flagged, the reader still wants to know which came closest.
closest_facts <- function(fit) {
  row <- highest_row(fit)
  log_p <- fit[["log_p"]][row] %||% log_p_value(fit, fit$score[row])
  c(
    Highest = paste0(row_titles(fit$data, row), ", with p-value ", signif(exp(log_p), 2)),
    Note = if (inherits(fit, c("oddpoint_abod", "oddpoint_parzen"))) {
      "For outliers that come in groups, try screen_outliers()."
    }
  )
}

chance_text <- function(expected) {
  count <- if (expected < 0.01) "under 0.01" else paste("about", big_number(signif(expected, 2)))
  paste(
    count,
    if (signif(expected, 2) == 1) "flag" else "flags",
    "expected from ordinary rows alone"
  )
}

print_overview <- function(title, facts) {
  labels <- format(paste0(names(facts), ":"))
  width <- max(30, getOption("width") - nchar(labels[1]) - 3)
  margin <- paste0("\n", strrep(" ", nchar(labels[1]) + 3))
  text <- vapply(
    facts,
    function(fact) paste(strwrap(encodeString(fact), width), collapse = margin),
    ""
  )
  writeLines(c(title, paste0("  ", labels, " ", text)))
}

#' @rdname oddpoint_results
#' @export
print.oddpoint <- function(x, ...) {
  fit <- open_fit(x)
  about <- overview(fit)
  print_overview(about$title, c(about$facts, row_facts(fit)))
  if (length(x[["coefficients"]]) > 0) {
    cat("\nCoefficients:\n")
    print(x$coefficients, digits = max(3, getOption("digits") - 3))
  }
  invisible(x)
}

#' @rdname oddpoint_results
#' @export
summary.oddpoint <- function(object, ...) {
  check_no_dots(...)
  object <- open_fit(object)
  about <- overview(object)
  facts <- c(about$facts, row_facts(object))
  rows <- utils::head(worst_first(object), 10)
  reasons <- outlier_reasons(object, rows)
  worst <- data.frame(row = rows, score = object$score[rows])
  labels <- row_names_of(object$data, rows)
  if (any(labels != rows)) {
    worst$name <- labels
  }
  told <- reason_text(reasons)
  worst$reasons <- vapply(
    rows,
    function(row) toString(utils::head(told[reasons$row == row], 2)),
    ""
  )
  scores <- object$score[!is.na(object$score)]
  structure(
    list(
      title = about$title,
      facts = facts[names(facts) != "Worst"],
      worst = worst,
      quantiles = stats::setNames(
        cpp_quantiles(scores, c(0, 0.5, 0.9, 0.99, 1)),
        c("min", "median", "90%", "99%", "max")
      ),
      coefficients = object[["coefficients"]]
    ),
    class = "summary.oddpoint"
  )
}

#' @export
print.summary.oddpoint <- function(x, ...) {
  digits <- max(3, getOption("digits") - 3)
  print_overview(x$title, x$facts)
  if (!is.null(x$df.residual)) {
    cat("\nCoefficients, given the inliers:\n")
    stats::printCoefmat(x$coefficients, digits = digits, signif.stars = FALSE)
    cat(
      if (is.null(x$sigma)) "\nResidual deviance " else "\nResidual standard error ",
      short(x$sigma %||% x$deviance),
      " on ",
      x$df.residual,
      " degrees of freedom",
      if (!is.null(x$r.squared)) c(", R-squared ", short(x$r.squared)),
      "\n",
      sep = ""
    )
  } else if (!is.null(x$coefficients)) {
    cat("\nCoefficients:\n")
    print(x$coefficients, digits = digits)
  }
  cat("\nScores:\n")
  print(x$quantiles, digits = digits)
  if (nrow(x$worst) > 0) {
    cat("\nWorst rows:\n")
    print(x$worst, digits = digits, row.names = FALSE, right = FALSE)
  }
  invisible(x)
}
