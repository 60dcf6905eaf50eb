# What can go wrong with a search, before it starts and in what it finds.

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

# `rank` of the `p` coefficients could be estimated from these `rows`.
check_rank <- function(found, rank, rows, p, settings) {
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
  if (rows <= rank + 1 && is.null(settings$threshold)) {
    warn(
      "With ",
      counted(rows, "row"),
      " for ",
      counted(rank, "coefficient"),
      ", there are too few rows to tell outliers. This is the least squares fit."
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
