# From a Parzen model to densities and scores.

# A column is centred if its middle lies this many bandwidths from 0. Scaling it would cost digits.
far_centre <- 100

# How the core sees the data: after whitening by `root` (if any) and `scaling`,
# the kernel has one `width` in all directions. `log_size` is log(V(h) / V(1)).
parzen_geometry <- function(model, levels = NULL) {
  x <- model$x
  d <- ncol(x)
  h <- model$bandwidth
  if (model$metric == "mahalanobis" && !is.matrix(h)) {
    h <- regular_covariance(x, model$weights, probe_summary(x)$spread) * tcrossprod(rep_len(h, d))
  }
  if (is.matrix(h)) {
    root <- with_context(chol(h), "The `bandwidth` is out of range")
    scaling <- no_scaling(d)
    return(list(
      centre = probe_summary(x)$centre,
      root = root,
      scaling = scaling,
      width = 1,
      log_size = sum(log(diag(root)))
    ))
  }

  dummies <- sum(lengths(levels))
  h <- c(rep_len(unname(h), d - dummies), rep(level_width, dummies))
  largest <- cpp_largest_magnitude(x)
  if (largest > 1e100 * min(h)) {
    check_reach(x, column_summary(x, 1)$range / h, "the `bandwidth`")
  }
  # With one bandwidth the scaling is exact, so a row just one bandwidth away
  # stays on the edge of a compact kernel.
  unit <- exact_unit(h[1])
  centre <- if (largest > far_centre * min(h)) probe_summary(x)$centre else double(d)
  scaling <- list(origin = centre * (abs(centre) > far_centre * h), factor = unit * (h[1] / h))
  list(scaling = scaling, width = h[1] * unit, log_size = sum(log(h)) + level_log_size(levels))
}

in_kernel_space <- function(x, geometry) {
  if (is.null(geometry$root) || is.null(x)) x else whiten(x, geometry$centre, geometry$root)
}

log_volume <- function(model) {
  log_kernel_volume(model$kernel, model$power, ncol(model$x)) + model$geometry$log_size
}

# A list of the `log_density` at `queries`, or of each training row among the
# others if that is NULL. Rows listed in `empty` have a density of 0, and their
# nearest row is `gaps` bandwidths away.
parzen_sums <- function(model, queries, threads, distribute) {
  sums <- if (is.null(model[["bounds"]])) {
    plain_sums
  } else if (folds_by_column(model)) {
    folded_sums
  } else {
    bounded_sums
  }
  sums(model, queries, threads, distribute)
}

# The sums may have `starts`, in units of one bump's peak, or a Gaussian's `mirrors`.
plain_sums <- function(model, queries, threads, distribute, starts = NULL, mirrors = NULL) {
  geometry <- model$geometry
  weights <- model$weights
  total <- if (is.null(weights)) nrow(model$x) - is.null(queries) else sum(weights)
  job <- list(
    x = in_kernel_space(model$x, geometry),
    queries = in_kernel_space(queries, geometry),
    scaling = geometry$scaling,
    width = geometry$width,
    weights = weights,
    starts = starts,
    mirrors = mirrors,
    kernel = model$kernel,
    power = model$power,
    tolerance = model$tolerance,
    log_offset = -log(total) - log_volume(model)
  )
  if (!is.null(model[["sample"]])) {
    return(sampled_sums(model, c(job, list(chosen = integer())), threads, distribute))
  }
  is_linear <- if (model$kernel == "gaussian") {
    ncol(job$x) <= max_grid_cols && model$tolerance > 0
  } else {
    ncol(job$x) == 1
  }
  if (!distribute && !is_linear) {
    announce_long_sum(nrow(job$x), nrow(job$queries) %||% (nrow(job$x) / 2), ncol(job$x), threads)
  }
  shares <- run_shares(cpp_parzen, job, threads, "Summing kernels", distribute)
  field <- function(name) lapply(shares, `[[`, name)
  log_density <- merge_shares(field("log_density"))
  if (!is.null(weights) && is.null(queries)) {
    log_density <- log_density + log(total / other_weights(weights))
  }
  list(
    log_density = log_density,
    empty = unlist(field("empty")),
    gaps = unlist(field("gaps")),
    own = if (!is.null(mirrors)) log(shares[[1]]$own) - log_volume(model)
  )
}

announce_long_sum <- function(rows, queries, cols, threads) {
  # The cycles that one pair takes with the widest vectors.
  minutes <- expected_minutes(rows * as.double(queries) * (1 + 0.1 * cols), threads)
  if (minutes >= 1) {
    inform(
      "The full Parzen sum may take up to ",
      counted(round(minutes), "minute"),
      " here. `method = \"sample\"` estimates the Gaussian one far sooner."
    )
  }
}

# For a compact kernel, the highest score of a training row with some density.
top_score <- function(model, sums) {
  if (!kernel_records[[model$kernel]]$is_compact) {
    return(Inf)
  }
  positive <- sums$log_density[sums$log_density > -Inf]
  if (length(positive) > 0) -min(positive) else log(nrow(model$x)) + log_volume(model)
}

# Above the top score, the remaining densities are squeezed into one unit, and
# rows of density 0 follow by their distance.
parzen_scores <- function(model, sums) {
  score <- -sums$log_density
  top <- model$top_score
  if (is.finite(top)) {
    beyond <- which(score > top)
    score[beyond] <- top - expm1(top - score[beyond])
    score[sums$empty] <- top + sums$gaps^2
  }
  replace(score, sums[["outside"]], .Machine$double.xmax)
}

# Above this score a row is alone, and its score grows as the square of the
# distance to the nearest row. For the Gaussian kernel it is one bump's peak.
lone_score <- function(model) {
  if (model$kernel != "gaussian") {
    return(model$top_score)
  }
  rows <- sum(model$counts %||% model$weights %||% nrow(model$x))
  log(rows) + log_volume(model)
}
