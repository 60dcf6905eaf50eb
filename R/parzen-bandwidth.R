# The rules that learn a bandwidth from the data.

bandwidth_rules <- c("auto", "scott", "silverman", "sj", "cv")

# Each rule finds the standard deviation for a Gaussian kernel. Any other kernel
# is then sized to have the same.
rule_bandwidth <- function(model, x, weights, summary, threads) {
  rule <- model$rule
  if (!any(summary$varies)) {
    abort(
      "No `bandwidth` can be learnt, because all rows are the same.",
      hint = "Give it as a number."
    )
  }
  size <- kernel_sd(model$kernel, model$power, ncol(x))
  if (model$metric != "mahalanobis") {
    return(stats::setNames(gaussian_widths(rule, x, weights, summary, threads) / size, colnames(x)))
  }

  # The rule runs on whitened data, and gives one multiple of the covariance.
  bulk <- bulk_rows(x, summary)
  covariance <- regular_covariance(x[bulk, , drop = FALSE], weights[bulk], summary$spread)
  white <- whiten(x, summary$centre, chol(covariance))
  white_summary <- column_summary(white, threads)
  # Collinear columns leave directions in which the bulk hardly varies. Those get no say.
  is_spanned <- column_sds(white[bulk, , drop = FALSE], NULL) > 0.01
  if (any(is_spanned)) {
    white_summary$varies <- is_spanned
  }
  white_summary$spread[] <- 1
  white_summary$step <- pmin(white_summary$step, 1)
  widths <- gaussian_widths(rule, white, weights, white_summary, threads)
  covariance * (stats::median(widths[white_summary$varies]) / size)^2
}

gaussian_widths <- function(rule, x, weights, summary, threads) {
  d <- sum(summary$varies)
  n <- if (is.null(weights)) nrow(x) else sum(weights)^2 / sum(weights^2)
  scott <- n^(-1 / (d + 4))
  silverman <- scott * (4 / (d + 2))^(1 / (d + 4))
  if (rule == "auto") {
    return(pmax.int(
      summary$spread * outlier_factor(x, summary, silverman, threads),
      summary$step / 2
    ))
  }
  bulk <- bulk_rows(x, summary)
  x <- x[bulk, , drop = FALSE]
  sd <- column_sds(apply_scaling(x, robust_scaling(summary)), weights[bulk])
  sd <- ifelse(sd > 1e-3, sd, 1) * summary$spread
  switch(
    rule,
    scott = sd * scott,
    silverman = sd * silverman,
    sj = sheather_jones(x, summary$centre, sd) * scott / nrow(x)^(-1 / 5),
    cv = sd * scott * likelihood_multiple(x, weights[bulk], summary$centre, sd, d, threads)
  )
}

# The "auto" bandwidth is wide enough that a typical row has this share of the data within
# two bandwidths. In small data it is this many rows, up to half of them.
reached_share <- 0.1
least_reached_rows <- 8

# By chance alone, neighbours in normal data can be this many times nearer than theory says.
chance_tightness <- 1.25

# A bandwidth for drawing a curve shrinks until most rows stand alone in many
# dimensions, and then all look like outliers. This widens the `reference` rule to prevent that.
outlier_factor <- function(x, summary, reference, threads) {
  share <- max(reached_share, min(0.5, least_reached_rows / nrow(x)))
  distance <- run_core(cpp_neighbor_distance, x, robust_scaling(summary), share, threads = threads)
  d <- sum(summary$varies)
  if (d <= 3 && distance > 0) {
    # In clusters, neighbours are nearer than in normal data. The rule then narrows to match.
    median_density <- exp(-stats::qchisq(0.5, d) / 2) / (2 * pi)^(d / 2)
    ball_volume <- c(2, pi, 4 * pi / 3)[d]
    if_normal <- (share / median_density / ball_volume)^(1 / d)
    reference <- reference * min(1, chance_tightness * distance / if_normal)
  }
  max(reference, distance / 2)
}

# Rows with a value more than this many robust spreads out would inflate a standard deviation.
bulk_reach <- 10

# The other rows, or if those are too few, the nearest three quarters.
bulk_rows <- function(x, summary) {
  if (all(summary$range <= bulk_reach * summary$spread)) {
    return(seq_len(nrow(x)))
  }
  reach <- row_norms(apply_scaling(x, robust_scaling(summary)), Inf)
  which(reach <= max(bulk_reach, cpp_quantiles(reach, 0.75)))
}

column_sds <- function(x, weights) {
  share <- if (is.null(weights)) rep(1 / nrow(x), nrow(x)) else weights / sum(weights)
  centred <- x - rep(drop(share %*% x), each = nrow(x))
  sqrt(drop(share %*% centred^2) / max(1 - sum(share^2), 1e-8))
}

sheather_jones <- function(x, centre, sd) {
  of_column <- function(j) {
    z <- (x[, j] - centre[j]) / sd[j]
    # Ties can make the rule fail, and Silverman's stands in.
    tryCatch(stats::bw.SJ(z), error = function(error) 1.06 * length(z)^(-1 / 5))
  }
  # Ties also drive it towards 0, so it stays above half the recording step.
  pmax(sd * vapply(seq_len(ncol(x)), of_column, 1), recording_steps(x) / 2)
}

# The multiple of Scott's rule with the best leave-one-out likelihood. A row's
# copies are left out with it, or ties would drive the bandwidth to 0.
likelihood_multiple <- function(x, weights, centre, sd, d, threads) {
  standard <- list(origin = centre, factor = 1 / sd)
  # Each step of the search sums all pairs, so it gets fewer rows the more columns there are.
  rows <- cpp_representative_rows(x, standard, min(4000, max(200, 2e4 / sqrt(d))))
  z <- apply_scaling(x[rows, , drop = FALSE], standard)
  weights <- weights[rows] %||% rep(1, length(rows))
  scott <- (sum(weights)^2 / sum(weights^2))^(-1 / (d + 4))
  scaling <- no_scaling(ncol(z))
  group <- cpp_row_groups(z, scaling)
  if (max(group) < 2) {
    return(1)
  }
  weights <- drop(rowsum(weights, group))
  model <- list(
    x = z[match(seq_along(weights), group), , drop = FALSE],
    weights = weights / max(weights),
    kernel = "gaussian",
    power = 2,
    tolerance = 1e-6
  )
  likelihood <- function(log_multiple) {
    width <- scott * exp(log_multiple)
    geometry <- list(scaling = scaling, width = width, log_size = d * log(width))
    sum(
      weights * parzen_sums(c(model, list(geometry = geometry)), NULL, threads, FALSE)$log_density
    )
  }
  exp(stats::optimize(likelihood, log(c(0.02, 5)), maximum = TRUE, tol = 0.005)$maximum)
}
