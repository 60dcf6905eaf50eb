#' RANSAC regression
#'
#' Fits a model to the rows that agree with it and flags the rest, even
#' when they are the majority. It fits many small random samples, keeps the fit
#' that most rows agree with, and refits those rows by least squares. Use it like
#' [lm()], or give it `x` and `y`. With a `family` it works like [glm()], and with a
#' self-starting model or `start` like [nls()].
#'
#' @section Reading the result:
#' The coefficients are those of least squares on the *inliers*, the rows that agree
#' with the fit. `plot()` shows the fit, the band within which rows agree, and least
#' squares on all rows for comparison. [outlier_rows()] lists the rows outside the
#' band, and `summary()` gives standard errors. The sections from "The model" on are
#' details that you can skip at first.
#'
#' @section Curves:
#' Give a self-starting model such as [SSlogis()], or any formula with `start`. The
#' coefficients are those of [nls()] on the inliers, which [as_nls()] returns. A trial
#' that cannot be fitted is skipped. If the inliers do not determine the parameters,
#' as when a plateau was never reached, that is an error.
#'
#' @section Counts and other families:
#' With a `family`, the coefficients are those of [glm()] on the inliers, which
#' [as_lm()] returns. Scores are made of *deviance residuals*, so a count of 30 is
#' ordinary where 25 is expected, and an outlier where 5 is. A `threshold` applies to
#' those too. Counts that vary more than the family says are noise, and not outliers;
#' use a quasi family to get standard errors that allow for it.
#'
#' A 0 or a 1 is flagged only if the fit gives it a chance under 1%, and usually
#' under 0.2%. No row is flagged merely so that a line separates the other 0s from the 1s.
#'
#' @section The model:
#' Each residual is either *noise* or an *outlier*. Noise is a bell around the
#' fit. Outliers are a *background* that is at least three times broader. Every
#' fit that the trials propose is judged by the likelihood of this mixture, and
#' so is the claim that all rows are inliers. The noise starts out normal. It may
#' become skewed, heavy-tailed, or wider for some rows than for others, but each
#' of these freedoms has to raise the likelihood by a set price. Setting rows
#' aside has a price too, for each row, because no model fits real data exactly.
#' The fit with the highest value wins, and `print()` says what noise it has.
#'
#' The noise may also be in proportion to the fitted value, as in a calibration
#' where every standard is within 3%. It is never finer than the step in which the
#' response was recorded, so a whole number that is off by 1 is no outlier.
#'
#' In few rows, some of them always lie close to a line by chance. So the fewer
#' there are, the farther out the others must be to count as outliers. The p-values
#' allow for the chance that this choice was wrong.
#'
#' A curve is not cut down to its straightest part: above 20 rows, rows that a bend
#' would explain are kept. If the outliers lie at one end of a predictor, `print()`
#' says that the trend may bend.
#'
#' Ten copies of one row all agree with any line through it, so they count as one
#' row. The same goes, nearly, for responses piled up at a floor, such as 0 hours of work.
#' But if over half of the responses are one value, and the rest lie well apart from it,
#' that value is the fit. For amounts that are mostly 0, fit the other rows alone.
#'
#' @section Scores and the threshold:
#' A row's score is its absolute residual, rescaled to the noise of a typical
#' row. With no weights, and noise that is symmetric and the same for all rows,
#' it is just the absolute residual. A row is an outlier when its score exceeds
#' the threshold. The flags belong to the final fit, and the coefficients are
#' least squares on the other rows.
#'
#' A learnt threshold is where the noise has a chance of 0.0004, which for normal
#' noise is about 3.5 standard deviations. It is lower, but not under 2.6, where
#' outliers come so close that they outnumber the noise. Heavy-tailed noise also ends
#' at a gap: a row in its outer 1% is flagged if it is over twice as far out as the last
#' ordinary one.
#'
#' A few rows only 4 to 8 standard deviations out look much like a long tail, and
#' in a sample of 30 to 100 rows they may be taken for one. If you know that the
#' noise is normal, `noise = "normal"` flags them.
#'
#' @section The search:
#' With up to 256 rows and 20,000 possible samples, every sample is tried.
#' Otherwise the search goes on until, with the asked `probability`, it has drawn
#' a clean sample from the consensus that it found; see [ransac_trials()]. It
#' warns if `max_trials` comes first. If it has found few outliers, it also looks
#' for a hidden consensus of a fifth of the rows, and at least six rows for each
#' coefficient. With five coefficients or more, the trials that this takes may
#' be too many. `print()` then says what share of outliers the trials could have
#' missed, and `max_trials` buys more of them. Apart from the trials, the search
#' also starts from trimmed least squares, which needs no clean sample.
#'
#' By default the samples follow from the data alone, so the seed plays no part,
#' and nor does the order of up to 32,768 rows. If you give `threshold` or
#' `max_trials`, they follow [set.seed()].
#'
#' Large data is searched on about a thousand rows, and the winner is settled on
#' all of them. The time grows with the rows, and with the square of the number of
#' coefficients.
#'
#' @section The textbook algorithm:
#' `refine = FALSE` does five steps and nothing else: draw a sample, fit it, count
#' the rows within `threshold`, repeat exactly `max_trials` times, and refit the
#' largest consensus once. It fails as often as [ransac_trials()] says, and
#' without a warning. The flags come from the refitted line, so a few may differ
#' from that consensus.
#'
#' @param formula A model formula, as for [lm()] or [nls()]. Or `x`, by position. The data
#'   may also come first, as in `data |> ransac(y ~ x)`.
#' @param data A data frame with the formula's variables. Or `y`, by position.
#' @param subset A logical, numeric or character vector that picks the rows to
#'   use, as for [lm()]. The others are `NA` in the results.
#' @param weights A numeric vector of non-negative weights, or `NULL`. As for
#'   [lm()], a row's noise has a variance inverse to its weight, so scores are
#'   rescaled to a row of the median weight. Between two separate trends, the
#'   one with more weight wins.
#' @param na.action A function, as for [lm()]. It may fill in missing values, and it decides
#'   whether [residuals()] and [fitted()] are padded. All other results keep incomplete
#'   rows as `NA`.
#' @param threshold A number: the largest score of an inlier. `NULL` learns it.
#' @param sample_size A whole number: the rows in each sample (often called *n*).
#'   `NULL` takes the number of coefficients, which is the fastest.
#' @param max_trials A whole number: the most samples to try (*k*). `NULL` allows
#'   100,000, or fewer for models with dozens of coefficients. With
#'   `refine = FALSE`, `NULL` takes *k* from [ransac_trials()] within that limit,
#'   for `outlier_fraction` or else 0.5.
#' @param outlier_fraction A number from 0 to below 1: the largest share of
#'   outliers that you accept (*e*), or `NULL`. A smaller consensus is an error,
#'   unless `refine = FALSE`.
#' @param probability A number between 0 and 1: the wanted chance of drawing at
#'   least one sample without outliers (*p*).
#' @param keep_trials A logical. `TRUE` records each trial in `$trials`, a data
#'   frame with the columns `trial`, `inliers`, and the matrix columns `sample`
#'   (row numbers) and `coefficients`.
#' @param x A numeric matrix, vector or data frame of predictors. An intercept is
#'   added.
#' @param y A numeric vector: the response.
#' @param refine A logical. `FALSE` runs the textbook algorithm, which needs a
#'   `threshold`.
#' @param noise A string. `"auto"` learns the shape of the noise. `"normal"` keeps
#'   it symmetric, with light tails and one scale. A `threshold` replaces both.
#' @param family A family as for [glm()], its function or its name, or `NULL` for least
#'   squares. All those of stats work, with their links, and so does
#'   `MASS::negative.binomial()`.
#' @param start A named list or numeric vector: the starting values of a curve's
#'   parameters, as for [nls()]. A self-starting model needs none.
#' @param by A character vector that names grouping columns, or `NULL`. Each group
#'   then has its own fit and its own noise; see [oddpoint_groups].
#' @param ... Must be empty.
#' @inheritParams abod
#' @return A list of class `c("oddpoint_ransac", "oddpoint")`. See
#'   [oddpoint_results] for what it answers, and [ransac_methods] and [as_lm()] for the
#'   methods that it shares with `lm`. Its table has the columns `fitted` and `residual`.
#'   With `by`, its class starts with `"oddpoint_regressions"`.
#' @references Fischler, M. A. and Bolles, R. C. (1981). Random sample consensus.
#'   *Communications of the ACM*, 24, 381--395. \doi{10.1145/358669.358692}
#' @seealso `vignette("ransac")`, [ransac_trends()], [ransac_custom()]
#' @examples
#' fit <- ransac(y ~ x, data = two_trends)
#' fit
#' plot(fit)
#'
#' summary(ransac(stack.loss ~ ., data = stackloss))
#'
#' # Chicks differ more as they grow, and the band widens with them
#' plot(ransac(weight ~ Time, data = ChickWeight))
#'
#' # A curve for each run, and a model for counts
#' plot(ransac(density ~ SSlogis(log(conc), top, middle, scale), DNase[1:64, ], by = "Run"))
#' ransac(stations ~ mag, quakes, family = poisson())
#'
#' # The textbook algorithm, cut short
#' set.seed(1)
#' ransac(y ~ x, two_trends, threshold = 30, max_trials = 3, refine = FALSE)
#' @export
ransac <- function(
  formula,
  data,
  subset,
  weights,
  na.action,
  threshold = NULL,
  sample_size = NULL,
  max_trials = NULL,
  outlier_fraction = NULL,
  probability = 0.9999,
  keep_trials = FALSE,
  threads = NULL,
  x = NULL,
  y = NULL,
  ...,
  refine = TRUE,
  noise = c("auto", "normal"),
  family = NULL,
  start = NULL,
  by = NULL
) {
  check_no_dots(...)
  settings <- ransac_settings(
    threshold,
    sample_size,
    max_trials,
    outlier_fraction,
    probability,
    keep_trials,
    refine,
    noise
  )
  first <- if (missing(formula)) x else formula
  # In `ransac(x = x, y)` the response arrives as `formula`.
  if (!missing(formula) && !is.null(x)) {
    y <- y %||% first
    first <- x
  }
  if (is.null(first)) {
    abort("Give a `formula`, or `x` and `y`.")
  }
  data <- if (!missing(data)) data
  call <- match.call()
  # A pipe puts the data first.
  if (inherits(data, "formula") && !inherits(first, "formula")) {
    piped <- first
    first <- data
    data <- piped
    call[c("formula", "data")] <- call[c("data", "formula")]
  }
  na_action <- (if (!missing(na.action)) na.action) %||% getOption("na.action", "na.omit")
  if (is.character(first) && length(first) == 1) {
    first <- with_context(stats::as.formula(first, parent.frame()), "`formula` is not valid")
  }
  formula <- if (inherits(first, "formula")) first
  picked <- if (!missing(subset)) {
    if (is.null(formula)) subset else evaluate_in_data(substitute(subset), data, first, "subset")
  }
  weighting <- if (!missing(weights)) {
    if (is.null(formula)) weights else evaluate_in_data(substitute(weights), data, first, "weights")
  }
  model <- list(
    formula = formula,
    family = check_family(family, parent.frame()),
    start = start,
    na_action = na_action,
    weights = if (!missing(weights)) substitute(weights),
    call = call
  )
  fit_one <- function(data, y, subset, weights) {
    fit_regression(model, data, y, subset, weights, settings, threads)
  }
  if (is.null(formula)) {
    y <- y %||% data
    data <- first
  }
  by <- regression_groups(data, by, formula)
  if (length(by) > 0) {
    return(fit_regression_groups(formula, data, by, y, picked, weighting, fit_one))
  }
  fit_one(data, y, picked, weighting)
}

# Without a formula in the `model`, `data` is `x`.
fit_regression <- function(model, data, y, subset, weights, settings, threads) {
  formula <- model[["formula"]]
  family <- model[["family"]]
  is_curve <- !is.null(model$start) || (!is.null(formula) && !is.null(self_starter(formula)))
  if (is_curve && (is.null(formula) || !is.null(family))) {
    abort(
      "A curve needs a formula, and cannot have a `family`.",
      hint = "`start` is for curves alone."
    )
  }
  if (is.null(formula)) {
    problem <- xy_problem(data, y, subset, weights, model$na_action, family)
  } else if (is_curve) {
    data <- formula_data(data)
    problem <- curve_problem(formula, model$start, data, subset, weights, model$na_action)
  } else {
    data <- formula_data(data)
    check_no_unknowns(formula, data)
    problem <- formula_problem(formula, data, subset, weights, model$na_action, family)
  }
  problem$recipe$weights <- weights_recipe(model$weights, data)
  if (!is.null(family)) {
    problem$family <- family
    check_response(problem$response, response_name(problem), family, problem$used)
  }
  is_unscaled <- is.null(problem$weights %||% problem$offset %||% family) &&
    settings$noise == "auto"
  found <- if (is_curve) {
    fit_curve(problem, settings, may_be_proportional = is_unscaled)
  } else {
    note_missing_family(problem)
    fit_consensus(problem, settings, threads, may_be_proportional = is_unscaled)
  }
  parts <- c(regression_parts(problem), list(call = model$call))
  if (inherits(parts$call$formula, "formula")) {
    parts$call$formula <- without_other_variables(formula, names(data))
  }
  if (is.name(parts$call$data) && !is.null(parts$terms)) {
    # termplot() and others look for the data in the formula's environment.
    parts$terms <- with_variable(parts$terms, as.character(parts$call$data), data)
  }
  parts$frame <- problem$frame
  parts[setdiff(names(found), "score")] <- found[names(found) != "score"]
  new_fit("ransac", problem, found$score, found$threshold, parts)
}

regression_parts <- function(problem) {
  kept <- c(
    "blocks",
    "names",
    "assign",
    "response",
    "offset",
    "weights",
    "terms",
    "na.action",
    "outcome",
    "family",
    "binomial_trials"
  )
  problem[names(problem) %in% kept]
}
