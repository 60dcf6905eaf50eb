# What a RANSAC fit says about its model, its noise and its search.

#' @export
overview.oddpoint_ransac <- function(fit) {
  family <- fit[["family"]]
  list(
    title = regression_title(fit),
    facts = c(
      Model = model_text(fit),
      Family = if (!is.null(family)) {
        paste0(family$family, ", with a ", family$link, " link; scores are deviance residuals")
      },
      Noise = if (!is_binary_model(fit)) {
        noise_text(fit[["noise"]], widening_terms(fit), fit$typical_weight)
      },
      search_facts(fit),
      Bend = if (is.null(fit[["curve"]])) bend_text(fit)
    )
  )
}

regression_title <- function(fit) {
  if (is.null(fit[["curve"]])) "RANSAC regression" else "RANSAC curve"
}

model_text <- function(fit) {
  if (is.null(fit$terms)) {
    paste(response_name(fit), "on", enumerate(term_labels(fit)))
  } else {
    deparse1(fit[["curve"]]$formula %||% stats::formula(fit$terms))
  }
}

# Two flagged rows side by side are often chance.
least_run <- 3

# Most of the outliers may lie in a run at one end of a predictor, all on one side of the fit.
bend_text <- function(fit) {
  is_out <- !is_inlier(fit) & (fit$weights %||% 1) > 0
  if (sum(is_out) < least_run) {
    return(NULL)
  }
  x <- fitted_design(fit)$x
  run_at_top <- function(values) {
    run <- values > max(values[!is_out])
    abs(sum(sign(fit$residuals[run]))) * (length(unique(values[run])) > 1)
  }
  runs <- rbind(lowest = apply(-x, 2, run_at_top), highest = apply(x, 2, run_at_top))
  j <- which.max(colSums(runs))
  if (max(runs[, j]) >= least_run && sum(runs[, j]) > sum(is_out) / 2) {
    paste0(
      "The outliers are the rows with the ",
      enumerate(rownames(runs)[runs[, j] > 0]),
      " ",
      fit$names[j],
      ", so the trend may bend there."
    )
  }
}

# The terms that do most to make the noise uneven.
widening_terms <- function(fit, noise = fit[["noise"]]) {
  if (is.null(noise$width) || !is.null(fit[["curve"]])) {
    return(NULL)
  }
  x <- fitted_design(fit, thin_out(seq_along(fit$response), searched_rows))$x
  labels <- term_labels(fit)
  effects <- x %*% (noise$width$slopes * outer(fit$assign, seq_along(labels), "=="))
  spread <- apply(effects, 2, stats::sd)
  labels[spread >= max(spread) / 2]
}

# The noise in plain words. `terms` names what its width follows, if that is known.
noise_text <- function(noise, terms = NULL, typical_weight = NULL) {
  if (is.null(noise)) {
    return(NULL)
  }
  traits <- c(
    # A slight lean is not worth the word.
    if (abs(diff(log(noise$scales))) > 0.1) {
      paste("skewed towards", if (diff(noise$scales) > 0) "high" else "low", "values")
    },
    if (is.finite(noise$tail_freedom)) "heavy-tailed"
  )
  limits <- noise$width$limits
  spread <- if (is.null(limits)) {
    "one spread for all rows"
  } else if (!is.null(noise[["centre"]])) {
    "a spread in proportion to the fitted value"
  } else {
    paste0(
      "a spread that varies ",
      format(limits[2] / limits[1], digits = 2),
      "-fold ",
      if (is.null(terms)) "along the fit" else paste("with", enumerate(terms))
    )
  }
  paste0(
    enumerate(traits %||% "normal"),
    ", with ",
    spread,
    if (is.null(limits) && !is.null(typical_weight)) " of equal weight"
  )
}

search_facts <- function(fit) {
  search <- fit$search
  noise <- fit[["noise"]]
  is_plain <- !is_skewed(noise) && is.null(noise$width) && is.null(fit$typical_weight)
  c(
    Threshold = paste0(
      short(fit$threshold),
      if (!is_plain) " for a typical row",
      if (is_skewed(noise)) {
        sides <- short(fit$threshold * noise$reach)
        paste0(", from ", sides[1], " below the fit to ", sides[2], " above it")
      },
      if (search$learnt) " (learnt from the noise)"
    ),
    Trials = paste0(big_number(search$trials), " (", stop_text(search), ")")
  )
}

# The formula for k, solved for the share of outliers: the most that these trials
# can be trusted to see through.
outliers_within_reach <- function(search) {
  clean <- -expm1(log1p(-search$probability) / search$trials)
  min(1 - clean^(1 / search$sample_size), 1 - (search$smallest_share %||% 0))
}

stop_text <- function(search) {
  reach <- paste0(floor(100 * outliers_within_reach(search) + 1e-9), "% outliers")
  switch(
    search$stop,
    exhaustive = "every possible sample",
    probability = paste("enough for a probability of", search$probability, "with up to", reach),
    budget = paste("could miss a fit that has over", reach),
    max_trials = paste("the limit; could miss a fit that has over", reach),
    textbook = paste("the textbook algorithm; could miss a fit that has over", reach)
  )
}

search_settings <- function(fit, inliers) {
  c(
    list(threshold = fit$threshold, inliers = inliers),
    fit$search[c("trials", "sample_size", "stop")]
  )
}
