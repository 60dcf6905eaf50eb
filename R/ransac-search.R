# The search for one regression: the call to the core, and the model that comes of it.

# Runs the search on the rows with weight, among `rows` if given.
fit_consensus <- function(problem, settings, threads, rows = NULL, may_be_proportional = FALSE) {
  weights <- problem$weights
  if (any(weights == 0)) {
    rows <- intersect(rows %||% seq_along(weights), which(weights > 0))
  }
  family <- problem[["family"]]
  target <- if (is.null(family)) {
    problem$response
  } else {
    linked_response(family, problem$response, weights)
  }
  if (!is.null(problem$offset)) {
    target <- target - problem$offset
  }
  y <- take_rows(target, rows)
  p <- length(problem$names)
  check_model_size(length(y), p, settings$sample_size)
  weights <- take_rows(weights, rows)
  typical <- typical_weight(problem$weights)
  blocks <- lapply(problem$blocks, take_rows, rows)
  search <- function(weights, noise = "even") {
    settings$noise <- noise
    found <- with_search_seed(settings, p, function(settings) {
      run_core(
        cpp_ransac,
        blocks,
        y,
        weights,
        core_family(problem, rows),
        settings,
        threads = threads,
        label = "Trying samples"
      )
    })
    c(found, list(blocks = blocks, slopes = found$coefficients))
  }
  # The noise of a 0 or a 1 has no shape to learn, and its weight does not make it more precise.
  is_binary <- is_binary_model(problem)
  found <- search(
    if (any(weights != typical)) weights / typical,
    if (is_binary) "normal" else settings$noise
  )
  rank <- sum(!is.na(found$coefficients))
  check_rank(found, rank, length(y), p, settings)
  if (may_be_proportional && !is.null(found$noise) && rank > 1) {
    proportional <- try_proportional_noise(found, search, y)
    found <- if (is.null(proportional)) found else on_least_squares(proportional, y)
  }

  model <- list(
    coefficients = stats::setNames(
      replace(found$coefficients, is.na(found$coefficients), NA),
      problem$names
    ),
    residuals = found$residuals,
    threshold = found$threshold,
    noise = found$noise,
    rank = rank,
    origin = found$origin,
    search = search_record(found, settings)
  )
  scored <- model$residuals
  if (!is.null(rows) || !is.null(family)) {
    fitted <- mean_response(c(model, list(family = family)), fitted_design(problem))
    model$residuals <- problem$response - fitted
    if (is.null(family)) {
      model$residuals[rows] <- found$residuals
    }
    scored <- if (is.null(family)) {
      model$residuals
    } else {
      scored_residuals(family, problem$response, fitted)
    }
  }
  model$typical_weight <- if (!is_binary) typical
  model$score <- regression_scores(model, scored, problem$blocks, problem$weights)
  check_consensus(found, take_rows(model$score, rows), rank, settings, weights)
  if (!settings$refine) {
    model$consensus <- take_rows(seq_along(target), rows)[found$consensus]
  }
  if (settings$keep_trials) {
    numbers <- take_rows(problem$used %||% seq_along(target), rows)
    model$trials <- trial_table(found, numbers, problem$names)
  }
  model
}

typical_weight <- function(weights) if (!is.null(weights)) cpp_quantiles(weights[weights > 0], 0.5)

search_record <- function(found, settings) {
  list(
    trials = found$effort$trials,
    stop = if (settings$refine) found$effort$stop else "textbook",
    smallest_share = found$effort$smallest_share,
    probability = settings$probability,
    sample_size = found$sample_size %||% settings$sample_size,
    learnt = is.null(settings$threshold)
  )
}

trial_table <- function(found, row_numbers, names) {
  trials <- data.frame(
    trial = seq_along(found$trial_inliers),
    inliers = as.integer(found$trial_inliers)
  )
  trials$sample <- matrix(row_numbers[found$trial_samples], nrow(trials), byrow = TRUE)
  trials$coefficients <- matrix(
    found$trial_coefficients,
    nrow(trials),
    byrow = TRUE,
    dimnames = list(NULL, names)
  )
  trials
}

linear_predictor <- function(x, coefficients) {
  as.vector(x %*% replace(coefficients, is.na(coefficients), 0))
}

# Least squares on columns less their `origin`, which keeps the digits of timestamps.
centred_least_squares <- function(x, y, origin, weights) {
  coefficients <- stats::lm.wfit(x - rep(origin, each = nrow(x)), y, weights)$coefficients
  coefficients[1] <- coefficients[1] - sum(coefficients * origin, na.rm = TRUE)
  coefficients
}
