#' RANSAC for any model
#'
#' Runs the search of [ransac()] over a model that you supply as two functions.
#' Fits are judged by the same model of noise and outliers, from their residuals.
#' Skewed and uneven noise can be recognised only if the residuals have signs.
#'
#' A sample on which your functions raise an error, as `nls()` often does, counts
#' as a failed trial, and their warnings during trials are muffled. If none of
#' the first 100 samples can be fitted, the last error is reported. Rows whose
#' residual is `NA` are `NA` in the results.
#'
#' Every sample is tried if there are at most 500, and otherwise the search
#' follows [set.seed()]. Your functions run on the main thread, and `fit` should
#' give the same model for the same rows.
#'
#' @inheritParams ransac
#' @param data A data frame, matrix or vector, with one observation per row.
#' @param fit A function of some rows of `data` that returns a model of any type,
#'   or `NULL` if it cannot. It gets samples of `sample_size` rows, and larger
#'   sets of inliers.
#' @param residuals A function of a model and `data` that returns a numeric
#'   vector with one residual per row. Signs are optional.
#' @param sample_size A whole number: the fewest rows from which `fit` can make a
#'   model.
#' @param max_trials A whole number: the most samples to try.
#' @return A list of class `c("oddpoint_custom", "oddpoint")`, with your model of
#'   the inliers in `$model`; see [oddpoint_results]. Its table has the column
#'   `residual`. `coef()` asks your model, or returns it if it is numeric.
#' @examples
#' set.seed(1)
#'
#' # A curve by nls(), with one reading in five spoilt
#' decay <- data.frame(t = seq(0, 5, length.out = 60))
#' decay$y <- 10 * exp(-0.7 * decay$t) + rnorm(60, sd = 0.1)
#' decay$y[seq(3, 60, by = 5)] <- runif(12, 2, 10)
#' curve <- ransac_custom(
#'   decay,
#'   fit = function(d) nls(y ~ a * exp(-b * t), d, start = list(a = 8, b = 1)),
#'   residuals = function(model, d) d$y - predict(model, d),
#'   sample_size = 4
#' )
#' coef(curve)
#'
#' # A circle among image points: x^2 + y^2 is linear in x and y
#' angle <- runif(80, 0, 2 * pi)
#' image <- rbind(
#'   cbind(x = 50 + 30 * cos(angle), y = 40 + 30 * sin(angle)) + rnorm(160, sd = 0.5),
#'   matrix(runif(160, 0, 100), ncol = 2)
#' )
#' circle <- ransac_custom(
#'   image,
#'   fit = function(p) {
#'     b <- unname(qr.solve(cbind(2 * p, 1), rowSums(p^2)))
#'     c(x = b[1], y = b[2], radius = sqrt(b[3] + b[1]^2 + b[2]^2))
#'   },
#'   residuals = function(m, p) sqrt((p[, 1] - m[1])^2 + (p[, 2] - m[2])^2) - m[3],
#'   sample_size = 3
#' )
#' coef(circle)
#' plot(circle, asp = 1)
#' @export
ransac_custom <- function(
  data,
  fit,
  residuals,
  sample_size,
  threshold = NULL,
  max_trials = 10000,
  outlier_fraction = NULL,
  probability = 0.9999,
  ...,
  noise = c("auto", "normal")
) {
  check_no_dots(...)
  if (missing(fit) || !is.function(fit)) {
    abort("`fit` must be a function of some rows of `data`.")
  }
  if (missing(residuals) || !is.function(residuals)) {
    abort("`residuals` must be a function of a model and `data`.")
  }
  if (missing(sample_size)) {
    abort("`sample_size` is missing: how many rows does `fit` need?")
  }
  note_ignored_groups(group_names(data))
  table <- as_table(data, "data")
  rows <- nrow(table)
  settings <- ransac_settings(
    threshold,
    check_count(sample_size, "sample_size", high = rows),
    max_trials %||% 10000,
    outlier_fraction,
    probability,
    noise = noise
  )
  settings$may_stop_short <- missing(max_trials) || is.null(max_trials)
  settings$seed <- draw_seed()

  fit <- without_other_variables(fit)
  residuals <- without_other_variables(residuals)
  trials <- custom_trials(data, fit, residuals)
  pilot <- pilot_fit(trials, rows, sample_size)
  rounding <- custom_rounding(pilot[seq_len(rows)], table)
  directions <- custom_directions(trials, rows, sample_size, rounding)
  functions <- list(
    zeros = double(rows),
    rounding = rounding,
    blocks = directions$blocks %||% list(),
    # The search starts from a fit to all rows. Where outliers prevent one, any fit will do.
    fit_rows = function(chosen) {
      trials$attempt(chosen) %||% if (length(chosen) == rows) pilot
    }
  )
  found <- run_core(cpp_ransac_custom, functions, settings, threads = 1, label = "Trying samples")
  if (length(found) == 0) {
    abort("No sample could be fitted. ", trials$last_failure())
  }

  model_of <- function(serial) fit(take_rows(data, trials$rows_of(serial)))
  model <- with_context(model_of(found$model), "`fit` failed on the inliers")
  parts <- list(
    model = model,
    residual_function = residuals,
    residuals = custom_residuals(residuals, model, data),
    threshold = found$threshold,
    noise = found$noise,
    pilots = if (!is.null(found$noise$width)) {
      suppressWarnings(lapply(directions$serials, model_of))
    },
    search = search_record(found, settings)
  )
  score <- custom_score(parts, parts$residuals, data)
  check_consensus(found, score, sample_size, settings)
  new_fit("custom", list(data = table, rows = rows), score, found$threshold, parts)
}

custom_score <- function(fit, residuals, data) {
  noise <- fit[["noise"]]
  blocks <- if (!is.null(fit$pilots) && length(residuals) > 0) {
    pilots <- lapply(fit$pilots, function(model) {
      suppressWarnings(custom_residuals(fit$residual_function, model, data))
    })
    list(NULL, residual_changes(do.call(cbind, pilots)))
  }
  pmin(rescaled_residuals(residuals, noise, noise_widths(noise, blocks)), .Machine$double.xmax)
}

custom_residuals <- function(residuals, model, data) {
  values <- with_context(residuals(model, data), "`residuals` failed")
  check_residuals(values, NROW(data))
}

check_residuals <- function(values, rows) {
  if (!is.numeric(values) || length(values) != rows) {
    abort(
      "`residuals` must return a number for each of the ",
      counted(rows, "row"),
      ", not ",
      describe(values),
      "."
    )
  }
  as.double(values)
}
