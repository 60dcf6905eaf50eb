# Estimates of a Gaussian Parzen density, in time proportional to the rows.
#
# Every row meets a small sample. Those with the lowest estimates then meet a
# larger one, and so on, since only they can be outliers.

# Up to this many rows, the full sum is as quick.
exact_rows <- 2000

# Each stage's rows in the sample, and the share of the fitted rows that reach it.
sample_sizes <- c(256, 4096, 16384)
refined_shares <- c(1, 0.05, 0.01)

# Up to here the grid gives the full sum in about the same time.
max_grid_cols <- 3

gains_from_sample <- function(x) nrow(x) > exact_rows && ncol(x) > max_grid_cols

# The rows of the largest stage, from the centre outwards, or NULL for the full sum.
density_sample <- function(model, threads) {
  if (model$kernel != "gaussian" || model$power != 2) {
    inform(
      "Only the Gaussian kernel with the Euclidean or Mahalanobis metric is sampled. ",
      "This is the full sum."
    )
    return(NULL)
  }
  rows <- if (any(model$weights == 0)) which(model$weights > 0)
  x <- take_rows(model$x, rows)
  if (gains_from_sample(x)) {
    scaling <- robust_scaling(column_summary(x, threads))
    representative_rows(model$x, scaling, max(sample_sizes), among = rows)
  }
}

# Like parzen_sums(), with the `limits`: the log density below which a row went on
# from each stage. New rows go by the fit's limits, so none depends on the others.
sampled_sums <- function(model, job, threads, distribute) {
  job$log_offset <- -log_volume(model)
  limits <- model[["limits"]]
  balanced <- model[["balanced"]]
  sizes <- unique(pmin(sample_sizes, length(model$sample)))
  for (stage in seq_along(sizes)) {
    job <- with_sample(job, thin_out(model$sample, sizes[stage]))
    if (stage == 1 && length(sizes) > 1) {
      job$shares <- balanced <- balanced %||%
        balanced_shares(job, thin_out(model$sample, sizes[2]), threads)
    }
    if (stage > 1) {
      if (is.null(job$queries)) {
        limits[stage - 1] <- cpp_quantiles(log_density, refined_shares[stage])
      }
      job$chosen <- which(log_density <= limits[stage - 1])
      if (length(job$chosen) == 0) {
        next
      }
    }
    found <- merge_shares(run_shares(
      cpp_parzen_sample,
      job,
      threads,
      "Sampling kernels",
      distribute
    ))
    if (stage == 1) log_density <- found else log_density[job$chosen] <- found
  }
  list(log_density = log_density, limits = limits, balanced = balanced)
}

with_sample <- function(job, rows) {
  weights <- job$weights[rows] %||% rep(1, length(rows))
  job[c("sample", "shares")] <- list(rows, weights / sum(weights))
  job
}

# Further steps gain little.
balancing_steps <- 6

# A small sample has too many rows of one cluster and too few of another. So its rows are
# weighted until, at each of them, it gives the density that the `larger` sample does.
balanced_shares <- function(job, larger, threads) {
  job$queries <- job$x[job$sample, , drop = FALSE]
  log_density <- function(job) run_core(cpp_parzen_sample, job, threads = threads)
  target <- log_density(with_sample(job, larger))
  # A row stands for itself at least, although the larger sample may have nothing near it.
  weights <- row_weights(job)
  own <- weights[job$sample] / sum(weights)
  for (i in seq_len(balancing_steps)) {
    job$shares <- pmax(job$shares * exp(target - log_density(job)), own)
  }
  job$shares
}

sample_text <- function(fit) {
  if (!is.null(fit[["sample"]])) {
    paste(
      "densities are estimates, from",
      big_number(sample_sizes[1]),
      "to",
      big_number(length(fit$sample)),
      "rows each"
    )
  }
}
