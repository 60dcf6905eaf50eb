# P-values of RANSAC fits, from the noise that the search found.

# The log chance of a rescaled residual beyond `score`, on either side. Without
# a `noise`, it is normal with the spread of the `inlying` scores.
noise_log_p <- function(noise, score, inlying) {
  if (is.null(noise)) {
    sd <- sqrt(sum(inlying^2) / max(length(inlying), 1))
    noise <- list(mode = 0, scales = c(sd, sd), tail_freedom = Inf, reach = c(1, 1), freedom = Inf)
  }
  # A scale that was estimated from few rows makes even normal noise a t distribution.
  freedom <- min(noise$tail_freedom, max(noise$freedom, 1))
  scales <- pmax(noise$scales, .Machine$double.xmin)
  # The log chance of lying more than `distance` from the mode towards `side`.
  beyond <- function(distance, side) {
    half <- function(z, side) {
      log(2 * scales[side] / sum(scales)) + stats::pt(-z, freedom, log.p = TRUE)
    }
    log_p <- half(pmax(distance, 0) / scales[side], side)
    behind <- which(distance < 0)
    log_p[behind] <- log1p(-exp(half(-distance[behind] / scales[3 - side], 3 - side)))
    log_p
  }
  sides <- list(
    beyond(score * noise$reach[1] + noise$mode, 1),
    beyond(score * noise$reach[2] - noise$mode, 2)
  )
  log_p <- pmin(log_sum(sides), 0)
  rival <- noise[["rival"]]
  if (!isTRUE(rival$chance > 0)) {
    return(log_p)
  }
  # Setting rows aside was a choice. If it was wrong, all rows share one broad noise.
  if_wrong <- log(2) +
    stats::pt(-score / (rival$scale * mean(scales)), rival$tail_freedom, log.p = TRUE)
  log_sum(list(log1p(-rival$chance) + log_p, log(rival$chance) + if_wrong))
}

#' @export
log_p_value.oddpoint_ransac <- function(fit, score) {
  noise_log_p(fit[["noise"]], score, fit$score[which(fit$score <= fit$threshold)])
}

#' @export
log_p_value.oddpoint_custom <- log_p_value.oddpoint_ransac

# An ordinary row comes from each trend in proportion to that trend's rows.
#' @export
log_p_value.oddpoint_trends <- function(fit, score) {
  fitted <- take_rows(fit$score, fit$used)
  on_trend <- fitted <= 1
  pmin(
    log_sum(lapply(seq_along(fit$thresholds), function(i) {
      own <- fitted[on_trend & fit$nearest == i] * fit$thresholds[i]
      log(length(own) / sum(on_trend)) +
        noise_log_p(fit$trend_noise[[i]], score * fit$thresholds[i], own)
    })),
    0
  )
}

#' @export
alpha_cutoff.oddpoint_ransac <- function(fit, alpha) {
  excess <- function(log_score) {
    max(log_p_value(fit, exp(log_score)), 2 * log(alpha) - 1) - log(alpha)
  }
  limits <- log(c(.Machine$double.xmin, .Machine$double.xmax / 4))
  if (excess(limits[1]) <= 0) 0 else exp(stats::uniroot(excess, limits, tol = 1e-12)$root)
}

#' @export
alpha_cutoff.oddpoint_custom <- alpha_cutoff.oddpoint_ransac

#' @export
alpha_cutoff.oddpoint_trends <- alpha_cutoff.oddpoint_ransac
