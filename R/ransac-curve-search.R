# The search for a curve: its starting values, the call to the core, and the last word from nls().

# The trials look at this many rows, since each step of each trial evaluates the formula in R.
curve_search_rows <- 256

fit_curve <- function(problem, settings, may_be_proportional) {
  if (settings$keep_trials || !settings$refine) {
    abort("`keep_trials` and `refine = FALSE` cannot go with a curve.")
  }
  typical <- typical_weight(problem$weights)
  weights <- if (!is.null(typical)) problem$weights / typical
  frame <- problem$frame
  frame[[1]] <- problem$response
  # Sorted rows give the same result in whatever order they came.
  keys <- Filter(function(key) length(key) == nrow(frame), c(rev(frame), list(weights)))
  rows <- setdiff(do.call(order, unname(keys)), which(weights == 0))
  sorted <- take_rows(frame, rows)
  sample <- thin_out(seq_along(rows), curve_search_rows, irregular_steps(curve_search_rows))
  curve <- problem$curve
  starts <- curve_starts(curve, take_rows(sorted, sample))
  curve$start <- starts[[1]]
  names <- names(unlist(curve$start))
  p <- length(names)
  check_model_size(length(rows), p, settings$sample_size)

  search <- function(weights, noise = "even") {
    settings$noise <- noise
    found <- search_curve(curve, starts, sorted, sample, weights, settings)
    starts <<- list(starts[[1]], found$coefficients)
    found
  }
  found <- search(weights[rows], settings$noise)
  check_rank(found, p, length(rows), p, settings)
  proportional <- if (may_be_proportional && !is.null(found$noise)) {
    try_proportional_noise(found, search, sorted[[1]])
  }
  found <- proportional %||% found
  found$typical_weight <- typical
  scores <- regression_scores(found, found$residuals, found$blocks, problem$weights[rows])
  check_consensus(found, scores, p, settings, weights[rows])
  inliers <- sort(rows[which(scores <= found$threshold)])
  if (!is.null(proportional)) {
    # The coefficients are plain least squares, so the band keeps the weighted fit as its centre.
    found$noise$width$slopes[3] <- 0
    found$noise$centre <- as_line(c(0, 0, 1))
  }
  model <- list(
    coefficients = stats::setNames(
      nls_coefficients(
        curve,
        found$coefficients,
        problem$curve$start,
        take_rows(frame, inliers),
        weights[inliers]
      ),
      names
    ),
    curve = c(curve, list(pilot = found$pilot)),
    names = names,
    threshold = found$threshold,
    noise = found$noise,
    typical_weight = typical,
    search = search_record(found, settings)
  )
  model$blocks <- curve_blocks(model, frame)
  model$residuals <- problem$response - curve_values(curve, model$coefficients, frame)
  model$score <- regression_scores(model, model$residuals, model$blocks, problem$weights)
  model
}

# One search on the rows of `frame`, with its trials on those of the `sample`.
search_curve <- function(curve, starts, frame, sample, weights, settings) {
  failure <- "Its values are not finite."
  note <- function(error) {
    failure <<- conditionMessage(error)
    NULL
  }
  on_rows <- function(rows) {
    at <- curve_function(curve, frame[rows, -1, drop = FALSE])
    evaluate <- function(parameters) tryCatch(at(parameters, gradient = TRUE), error = note)
    list(response = frame[[1]][rows], weights = weights[rows], evaluate = evaluate)
  }
  starts <- lapply(starts, function(start) as.double(unlist(start)))
  p <- length(starts[[1]])
  all <- on_rows(seq_len(nrow(frame)))
  found <- with_search_seed(settings, p, function(settings) {
    suppressWarnings(run_core(
      cpp_ransac_curve,
      on_rows(sample),
      all,
      starts,
      settings,
      threads = 1
    ))
  })
  if (length(found) == 0) {
    abort(
      "No trial could fit the curve. ",
      failure,
      hint = "Check the formula, or try another `start`."
    )
  }
  # Even noise has no use for the pilot, and proportional noise follows the fit itself.
  curve$pilot <- found$pilot <- if (settings$noise == "even") found$coefficients else found$pilot
  c(
    found,
    list(
      residuals = frame[[1]] - curve_values(curve, found$coefficients, frame),
      blocks = curve_blocks(list(curve = curve), frame),
      slopes = c(0, 1),
      sample_size = max(settings$sample_size, p)
    )
  )
}

# The response may be any expression, so nls() gets its values under a name of ours.
nls_data <- function(frame, constants) {
  c(constants, stats::setNames(frame, c(".response", names(frame)[-1])))
}

# The starting values of a self-starting model on some rows of a frame, or the error.
self_start <- function(formula, frame, constants, ...) {
  starter <- self_starter(formula)
  data <- nls_data(frame, constants)
  call <- as.list(match.call(starter, formula[[3]]))
  tryCatch(
    as.list(suppressWarnings(stats::getInitial(starter, data, call, quote(.response), ...))),
    error = identity
  )
}

# A self-starting model fits all rows by itself, and outliers can make that fail. Its first rough
# guess seldom does, and if need be is taken from parts of the rows.
curve_starts <- function(curve, frame) {
  if (length(curve$start) > 0) {
    return(list(curve$start))
  }
  is_usable <- function(start) !inherits(start, "error") && all(is.finite(unlist(start)))
  guess <- function(rows, ...) {
    self_start(curve$formula, take_rows(frame, rows), curve$constants, ...)
  }
  rough <- list(maxiter = 0, warnOnly = TRUE)
  full <- guess(NULL)
  starts <- Filter(is_usable, list(full, guess(NULL, control = rough)))
  for (i in seq_len(20)) {
    if (length(starts) == 0) {
      half <- with_seed(i, sort(sample.int(nrow(frame), ceiling(nrow(frame) / 2))))
      starts <- Filter(is_usable, list(guess(half, control = rough)))
    }
  }
  if (length(starts) == 0) {
    abort(
      "The model found no starting values",
      if (inherits(full, "error")) paste0(": ", conditionMessage(full)),
      ".",
      hint = "Give them as `start`."
    )
  }
  starts
}

# Parameters often come in mirrored forms that give one curve. So the coefficients are those that
# nls() finds on the inliers from the user's own start, unless it fails or stops at a worse fit.
nls_coefficients <- function(curve, found, start, frame, weights) {
  formula <- curve$formula
  formula[[2]] <- quote(.response)
  data <- nls_data(frame, curve$constants)
  fit_from <- function(start, ...) {
    arguments <- list(formula, data, start, weights = weights %||% rep(1, nrow(frame)), ...)
    tryCatch(suppressWarnings(do.call(stats::nls, arguments)), error = identity)
  }
  ours <- utils::relist(found, curve$start)
  at_ours <- fit_from(ours, control = stay_at_start)
  if (inherits(at_ours, "error")) {
    abort(
      "The inliers do not determine the curve's parameters: ",
      conditionMessage(at_ours),
      ".",
      hint = "Try a curve with fewer parameters, or another `start`."
    )
  }
  is_as_good <- function(model) {
    inherits(model, "nls") && stats::deviance(model) <= (1 + 1e-6) * stats::deviance(at_ours)
  }
  plain <- fit_from(
    if (length(start) > 0) start else self_start(curve$formula, frame, curve$constants)
  )
  best <- if (is_as_good(plain)) plain else fit_from(ours)
  if (is_as_good(best)) unname(stats::coef(best)) else found
}

# With these, nls() takes its starting values for its answer.
stay_at_start <- list(tol = Inf, scaleOffset = 1)
