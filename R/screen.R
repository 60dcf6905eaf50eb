#' Find the bad rows in a table
#'
#' Takes a table as it is, with its categories, dates and gaps. It gives each row
#' a p-value and a flag, and [outlier_reasons()] names the odd cells.
#'
#' @section The members:
#' Each member is blind to something that another sees.
#'
#' | Member | Asks |
#' |---|---|
#' | `values` | Is a value far outside its own column? |
#' | `relations` | Is a value far from what the row's other numbers predict? |
#' | `ellipsoid` | Is the row far from the cloud, alone or in a group? |
#' | `categories` | Are its numbers odd for one of its categories? |
#' | `combinations` | Does it pair two levels that hardly ever go together? |
#' | `abod`, `parzen` | Is it alone, for example in a hole or off a curve? |
#' | `core` | Is it outside the dense part of the data? |
#' | `ransac` | Does it break the relation that a two-sided formula states? |
#'
#' The screen's p-value is the weighted harmonic mean of the members' p-values
#' (Wilson, 2019), which stays valid although the members agree with each other.
#' `core` ranks rows best, so it has two thirds of the weight. The score is
#' `log(p) / log(0.001)`, so the default cutoff is 1.
#'
#' A member that cannot run is left out, and the printout says why. `relations`,
#' `ellipsoid` and `categories` take up to 500 columns, and need `5 (d + 1)` rows
#' for `d` of them.
#'
#' @section Skew:
#' A column's long tail is ordinary as long as it has no wide gap. Each side of
#' the median gets a curve between the normal and the log-normal, fitted to the
#' values before the first such gap. A slipped decimal point or a batch in other
#' units lies beyond it. In a few dozen rows of very skewed data the largest
#' values are often flagged too, as they look just the same.
#'
#' @section Categories:
#' Factors, logicals and text with few distinct values are categories. A small
#' level is not odd in itself. If most rows of a level are far from all others,
#' the level is *apart*: the printout names it, and its rows are compared only
#' with each other. A level that the fit has not seen is always flagged in new rows.
#'
#' Numbers can act as levels too. That is so in a column with up to 10 values, such as 0
#' and 1, and in one that mostly holds a single value, such as a payment that few make.
#' Five or more rows with a less common value there are not odd for that alone, unless
#' the value is far outside its column. They are compared with each other. Up to four
#' exceptions to a constant column count as far out, if they are at most a tenth of the rows.
#'
#' @section Gaps:
#' An incomplete row is judged on the cells that it has. For `abod`, `parzen` and
#' `core`, each gap takes an ordinary value from the most similar row.
#'
#' @section How the members work:
#' The ellipsoid is the mean and covariance of the tightest 73% of the rows and
#' of those that they find ordinary. So a cluster with up to a quarter of the rows
#' counts as outlying, unless the other rows form clusters too and it lies near
#' them. Where such clusters are ordinary, use [parzen()], or name them in a factor.
#' `relations` regresses each column on the others among the same rows, and
#' `categories` gives each level a centre of its own.
#'
#' `abod`, `parzen` and `core` see `asinh()` of the robustly scaled columns, which
#' draws long tails in. `core` is a wider Parzen density, refitted twice with the
#' worst fifth of the rows counting a tenth.
#'
#' @section Large data:
#' Time and memory grow in proportion to the rows. Above 2,000 rows, `abod` is left
#' out, the ellipsoids are learnt from a sample, and in four or more columns the
#' densities are estimates, as with `parzen(method = "sample")`. The result still
#' does not depend on the seed, the threads or the order of the rows.
#' `distribute` splits the densities over the workers.
#'
#' @param x A data frame, numeric matrix, numeric vector or formula. See
#'   [oddpoint_input].
#' @inheritParams abod
#' @param ... Must be empty.
#' @return A list of class `c("oddpoint_screen", "oddpoint")`; see
#'   [oddpoint_results]. Its table has a column for each member, and `votes`, the
#'   number that flag the row on their own. The fits of `abod`, `parzen`, `core`
#'   and `ransac` are in `$fits`, and their columns hold their own scores. The
#'   other columns are on the screen's scale.
#' @references Wilson, D. J. (2019). The harmonic mean p-value for combining
#'   dependent tests. *PNAS*, 116, 1195--1200. \doi{10.1073/pnas.1814092116}
#' @seealso `vignette("oddpoint")`, [oddpoint_groups]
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
#'
#' airquality |> screen_outliers(Ozone ~ Wind + Temp)
#' @export
screen_outliers <- function(x, data = NULL, threads = NULL, ..., by = NULL, distribute = FALSE) {
  check_no_dots(...)
  check_flag(distribute, "distribute")
  input <- if (inherits(x, "formula") || inherits(data, "formula")) {
    read_formula(x, data, by, all_kinds)
  } else if (is.null(data)) {
    read_input(x, by = by, takes = all_kinds)
  } else {
    abort("`data` needs a formula as `x`.")
  }
  threads <- resolve_threads(threads)
  fit_one <- function(input, rows = NULL) {
    # The screen has already said what it left out.
    regression <- if (length(input$formula) == 3) {
      suppressMessages(ransac(input$formula, input$source, threads = threads))
    }
    screen_table(input, regression, threads, distribute)
  }
  if (length(input$by) > 0) fit_groups("screen", input, fit_one) else fit_one(input)
}

screen_table <- function(input, regression, threads, distribute = FALSE) {
  table <- list(values = input$values, categories = input$categories)
  x <- table$values
  input$rows <- nrow(x)
  # Only its refusal of infinite values is wanted here.
  complete_rows(list(x))
  check_enough_rows(nrow(x) - if (length(table$categories) == 0) length(empty_rows(x)) else 0, 2, x)
  model <- checks <- members <- within <- list()
  if (ncol(x) > 0) {
    model <- fit_numbers(x, threads)
    checks <- number_checks(model, x, TRUE, threads)
    model$tails <- lapply(checks, function(log_p) correcting_tail(-log_p))
    checks <- corrected(model, checks)
    members <- density_members(input, model, model$sample, threads, distribute)
    model$sample <- NULL
    model$categories <- Filter(length, lapply(table$categories, fit_category, x, model))
  }
  fits <- Filter(is.list, members)
  if (length(model$categories) > 0) {
    within <- within_log_p(model, table, TRUE, threads)
    is_odd <- harmonic_mean(c(checks, list(harmonic_mean(within)))) < log(apart_alpha)
    model$categories <- Map(
      with_levels_apart,
      model$categories,
      table$categories[names(within)],
      list(is_odd)
    )
  }
  combinations <- if (length(table$categories) > (ncol(x) > 0)) fit_combinations(table$categories)
  model$combinations <- combinations[c("pairs", "tail")]
  screen <- list(
    table = table,
    model = model,
    fits = c(fits, if (!is.null(regression)) list(ransac = regression)),
    checks = c(checks, category_checks(model, table, within, combinations$rarest)),
    left_out = c(unlist(Filter(is.character, members)), checks_left_out(model, table))
  )
  log_p <- member_log_p(screen)
  screen$model$minorities <- fit_minorities(x, model, log_p)
  log_p <- with_minorities(log_p, screen$model$minorities, x)
  new_fit("screen", input, combined_log_p(log_p) / log(default_alpha), 1, screen)
}

checks_left_out <- function(model, table) {
  numbers <- ncol(table$values)
  c(
    if (numbers > 1) c(relations = model$obstacle, ellipsoid = model$obstacle),
    categories = if (numbers > 0 && length(table$categories) > 0 && length(model$categories) == 0) {
      model$obstacle %||%
        paste("It needs more rows, and", least_level_rows, "in each of two levels.")
    }
  )
}

# Format 1 had other members. It keeps its scores, and gets today's model from its data.
current_screen <- function(fit) {
  if (!is.null(fit[["model"]])) {
    return(fit)
  }
  old <- fit$fits$parzen
  input <- list(
    values = old$x[restore_rows(seq_len(nrow(old$x)), old$used, old$rows), , drop = FALSE],
    data = fit$data,
    recipe = old$recipe
  )
  screen <- screen_table(structure(input, class = "oddpoint_input"), fit$fits$ransac, NULL)
  screen[c("score", "cutoff")] <- fit[c("score", "cutoff")]
  screen
}
