# Settings for the search, the call to the core, and checks on what it found.

max_kept_trials <- 1e5

noise_kinds <- c("auto", "normal")

ransac_settings <- function(
  threshold = NULL,
  sample_size = NULL,
  max_trials = NULL,
  outlier_fraction = NULL,
  probability = 0.9999,
  keep_trials = FALSE,
  refine = TRUE,
  noise = noise_kinds
) {
  if (!check_flag(refine, "refine") && is.null(threshold)) {
    abort("`refine = FALSE` needs a `threshold`: the textbook algorithm does not learn one.")
  }
  if (!is.null(max_trials)) {
    check_count(max_trials, "max_trials", high = 1e12)
  }
  if (check_flag(keep_trials, "keep_trials") && (max_trials %||% 0) > max_kept_trials) {
    abort(
      "`keep_trials` has a limit of ",
      big_number(max_kept_trials),
      " trials.",
      hint = "Lower `max_trials`."
    )
  }
  list(
    threshold = if (!is.null(threshold)) {
      check_number(threshold, "threshold", 0, open = c(FALSE, TRUE))
    },
    sample_size = if (is.null(sample_size)) 0 else check_count(sample_size, "sample_size"),
    max_trials = max_trials,
    outlier_fraction = if (!is.null(outlier_fraction)) {
      check_number(outlier_fraction, "outlier_fraction", 0, 1, open = c(FALSE, TRUE))
    },
    probability = check_number(probability, "probability", 0, 1, open = c(TRUE, TRUE)),
    keep_trials = keep_trials,
    refine = refine,
    noise = check_choice(noise, "noise", noise_kinds),
    may_stop_short = is.null(max_trials),
    # A bold search asks no margin of a minority. Its caller has to test what it finds.
    is_bold = FALSE
  )
}

# Calls `search` with complete settings for a model of `p` parameters. The same data gets the
# same answer, unless the user has taken charge of the search.
with_search_seed <- function(settings, p, search) {
  generator <- generator_state()
  is_own_search <- !is.null(settings$threshold) || !is.null(settings$max_trials)
  settings$seed <- if (is_own_search) draw_seed() else 0
  settings$max_trials <- settings$max_trials %||% default_trials(settings, p)
  found <- search(settings)
  # A search that tried every sample drew nothing.
  if (found$effort$stop == "exhaustive") {
    restore_generator(generator)
  }
  found
}

# Runs the search on the rows with weight, among `rows` if given.
fit_consensus <- function(problem, settings, threads, rows = NULL) {
  weights <- problem$weights
  if (any(weights == 0)) {
    rows <- intersect(rows %||% seq_along(weights), which(weights > 0))
  }
  target <- if (is.null(problem$offset)) problem$response else problem$response - problem$offset
  y <- take_rows(target, rows)
  p <- length(problem$names)
  check_model_size(length(y), p, settings$sample_size)
  weights <- take_rows(weights, rows)
  typical <- typical_weight(problem$weights)
  found <- with_search_seed(settings, p, function(settings) {
    run_core(
      cpp_ransac,
      lapply(problem$blocks, take_rows, rows),
      y,
      if (any(weights != typical)) weights / typical,
      settings,
      threads = threads,
      label = "Trying samples"
    )
  })
  rank <- sum(!is.na(found$coefficients))
  if (rank == 0 && found$sample_size > 0) {
    abort(
      "No consensus in ",
      counted(settings$max_trials %||% default_trials(settings, p), "trial"),
      ": no sample could be fitted, or no row was within `threshold` of its fit.",
      hint = "Raise `max_trials` or `threshold`, or set `refine = TRUE`."
    )
  }
  if (rank == 0) {
    abort("No coefficient can be estimated, because every predictor is 0.")
  }
  if (settings$sample_size > 0 && settings$sample_size < rank) {
    abort(
      "`sample_size` must be at least ",
      rank,
      ", the number of coefficients, not ",
      settings$sample_size,
      "."
    )
  }
  if (length(y) <= rank + 1 && is.null(settings$threshold)) {
    warn(
      "With ",
      counted(length(y), "row"),
      " for ",
      counted(rank, "coefficient"),
      ", there are too few rows to tell outliers. This is the least squares fit."
    )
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
  if (!is.null(rows)) {
    model$residuals <- target -
      linear_predictor(block_matrix(problem$blocks, length(target)), model$coefficients)
    model$residuals[rows] <- found$residuals
  }
  model$typical_weight <- typical
  model$score <- regression_scores(model, model$residuals, problem$blocks, problem$weights)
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

# A trial takes time in the cube of the `p` coefficients. The textbook algorithm
# runs the k of its formula, for half the rows as outliers unless told otherwise.
default_trials <- function(settings, p) {
  limit <- max(16, min(1e5, round(4e9 / p^3)))
  if (settings$refine) {
    return(limit)
  }
  share <- 1 - (settings$outlier_fraction %||% 0.5)
  min(limit, cpp_trials_needed(max(settings$sample_size, p), share, settings$probability))
}

# `model` has the `noise` and the `typical_weight`, if there are any.
regression_scores <- function(model, residuals, blocks, weights) {
  noise <- model[["noise"]]
  rescaled_residuals(residuals, noise, noise_widths(noise, blocks, weights, model$typical_weight))
}

check_model_size <- function(rows, p, sample_size) {
  if (p == 0) {
    abort("The model has no coefficients.")
  }
  check_coefficients(p, rows)
  if (rows < p) {
    abort(
      "The model has ",
      counted(p, "coefficient"),
      ", but there ",
      if (rows == 1) "is" else "are",
      " only ",
      counted(rows, "usable row"),
      "."
    )
  }
  if (sample_size > rows) {
    abort(
      "`sample_size` must be at most ",
      rows,
      ", the number of usable rows, not ",
      sample_size,
      "."
    )
  }
}

check_consensus <- function(found, scores, parameters, settings, weights = NULL) {
  # The textbook algorithm returns its best trial, however poor, so that it can be seen to fail.
  if (!settings$refine) {
    return(invisible())
  }
  if (!is.null(settings$threshold) || !is.null(settings$outlier_fraction)) {
    inlier <- scores <= found$threshold
    rows <- sum(!is.na(inlier))
    size <- sum(inlier, na.rm = TRUE)
    share <- if (is.null(weights)) size / rows else sum(weights[inlier]) / sum(weights)
    if (size <= parameters && size < rows) {
      abort(
        "No consensus: no fit has more rows within `threshold` than it takes to fit it.",
        hint = "Raise `threshold`, or leave it out to have it learnt."
      )
    }
    if (share < 1 - (settings$outlier_fraction %||% 1) - 1e-9) {
      abort(
        "No consensus of the asked size: the best fit has ",
        size,
        " of ",
        counted(rows, "row"),
        " within a threshold of ",
        signif(found$threshold, 3),
        ".",
        hint = paste0(
          "Raise `outlier_fraction` to ",
          ceiling(100 * (1 - share) - 1e-9) / 100,
          ", or raise `threshold`",
          if (found$effort$stop == "max_trials") " or `max_trials`",
          "."
        )
      )
    }
  }
  if (found$effort$stop == "max_trials") {
    warn(
      "The search reached the limit of ",
      counted(found$effort$trials, "trial"),
      " before the asked `probability` of ",
      settings$probability,
      ", so a better fit may exist.",
      hint = "Raise `max_trials`."
    )
  }
}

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
