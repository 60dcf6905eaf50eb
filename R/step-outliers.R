#' The screen as a step in a recipe
#'
#' Adds [screen_outliers()] to a recipe of the recipes package. `prep()` fits the screen
#' to the training rows alone, and `bake()` judges any rows by that fit.
#'
#' With `action = "drop"` the step is skipped for new data by default, as other steps
#' that remove rows are. Every new row then gets its prediction. If you select the outcome
#' too, set `skip = TRUE`, since new data may not have it.
#'
#' @param recipe A recipe.
#' @param ... Selectors for the columns to screen; see [recipes::selections()].
#' @param action A string. `"flag"` adds a logical column `.outlier`. `"na"` and `"expected"`
#'   replace the odd cells, as [repair_outliers()] does. `"drop"` removes the flagged rows.
#' @param alpha A number between 0 and 1: rows with a lower p-value are flagged.
#' @param by,time Strings, or `NULL`: the names of columns, as for [screen_outliers()].
#' @param role A string: the role of the column that `"flag"` adds.
#' @param trained A logical: has the step been through `prep()`?
#' @param skip A logical: should `bake()` skip the step for new data?
#' @param id A string that tells this step from the others.
#' @return The recipe, with the step added. Its `tidy()` is a tibble with the selected
#'   `terms`, the number of `odd_cells` in each among the training rows, and the `id`.
#' @examplesIf requireNamespace("recipes", quietly = TRUE)
#' cleaner <- recipes::recipe(Ozone ~ ., airquality) |>
#'   step_outliers(recipes::all_predictors(), action = "na") |>
#'   recipes::prep()
#' recipes::bake(cleaner, data.frame(Solar.R = 190, Wind = 7.4, Temp = 670, Month = 5, Day = 1))
#' @export
step_outliers <- function(
  recipe,
  ...,
  action = c("flag", "na", "expected", "drop"),
  alpha = 0.001,
  by = NULL,
  time = NULL,
  role = "predictor",
  trained = FALSE,
  skip = identical(action, "drop"),
  id = recipes::rand_id("outliers")
) {
  if (!inherits(recipe, "recipe")) {
    abort("`recipe` must be a recipe from the recipes package, not ", describe(recipe), ".")
  }
  step <- recipes::step(
    "outliers",
    terms = rlang::enquos(...),
    action = check_choice(action, "action", c("flag", "na", "expected", "drop")),
    alpha = check_chance(alpha, "alpha"),
    by = by,
    time = time,
    role = role,
    trained = trained,
    columns = NULL,
    screen = NULL,
    skip = check_flag(skip, "skip"),
    id = id
  )
  recipes::add_step(recipe, step)
}

#' @exportS3Method recipes::prep
prep.step_outliers <- function(x, training, info = NULL, ...) {
  x$columns <- unname(recipes::recipes_eval_select(x$terms, training, info))
  if (length(x$columns) > 0) {
    check_has_columns(training, c(x$by, x$time), "training")
    data <- training[union(x$columns, c(x$by, x$time))]
    screen <- suppressMessages(screen_outliers(data, by = x$by, time = x$time))
    x$screen <- set_cutoff(screen, alpha = x$alpha)
  }
  x$trained <- TRUE
  x
}

#' @exportS3Method recipes::bake
bake.step_outliers <- function(object, new_data, ...) {
  screen <- object[["screen"]]
  if (is.null(screen)) {
    return(new_data)
  }
  used <- names(screen$data)
  check_has_columns(new_data, used, "new_data")
  if (object$action %in% c("na", "expected")) {
    new_data[used] <- suppressMessages(repair_outliers(screen, new_data[used], object$action))
    return(new_data)
  }
  is_outlier <- stats::predict(screen, new_data[used], type = "outlier") %in% TRUE
  if (object$action == "drop") {
    return(new_data[!is_outlier, ])
  }
  new_data[[free_name(".outlier", names(new_data))]] <- is_outlier
  new_data
}

#' @export
print.step_outliers <- function(x, width = max(20, getOption("width") - 30), ...) {
  title <- paste0("Outlier screen (", x$action, ") on ")
  recipes::print_step(x$columns, x$terms, x$trained, title, width)
  invisible(x)
}

#' @export
tidy.step_outliers <- function(x, ...) {
  terms <- if (x$trained) x$columns else recipes::sel2char(x$terms)
  counts <- rep(NA_integer_, length(terms))
  if (!is.null(x[["screen"]])) {
    counts <- tabulate(match(outlier_reasons(x$screen)$column, terms), length(terms))
  }
  keep_tibble(
    data.frame(terms = unname(terms), odd_cells = counts, id = rep(x$id, length(terms))),
    TRUE
  )
}

#' @exportS3Method generics::required_pkgs
required_pkgs.step_outliers <- function(x, ...) "oddpoint"
