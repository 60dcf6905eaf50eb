# From residuals to scores, by the noise that the search found.
#
# A `noise` is a list with its `mode`, its two `scales` (below and above the
# mode), its `tail_freedom`, and the band's `reach` below and above the fit as
# multiples of the threshold. Uneven noise also has a `width`, and proportional
# noise a `centre`; both are linear in the predictors. `has_background` says whether
# outliers were modelled. The scales were learnt with some degrees of `freedom`, and
# the `rival` is the claim that all rows are inliers. A fit with a given threshold has no `noise`.

# A `line` is a list of an `intercept`, and of `slopes` for the predictors less their `origin`.
along_line <- function(line, blocks) {
  values <- line$intercept - sum(line$slopes * line$origin)
  used <- 0
  for (block in blocks) {
    slopes <- line$slopes[used + seq_len(NCOL(block %||% 1))]
    values <- values + if (is.matrix(block)) drop(block %*% slopes) else (block %||% 1) * slopes
    used <- used + length(slopes)
  }
  unname(values)
}

# How far the middle of each row's band lies from the fit.
noise_centres <- function(noise, blocks) {
  if (is.null(noise[["centre"]])) 0 else along_line(noise$centre, blocks)
}

# Each row's noise against a typical row's, or 1 if all are alike. `blocks` holds
# the predictors, and a typical row has a weight of `typical_weight`.
noise_widths <- function(noise, blocks, weights = NULL, typical_weight = NULL) {
  widths <- 1
  if (!is.null(noise$width)) {
    limits <- noise$width$limits
    widths <- pmin(pmax(along_line(noise$width, blocks), limits[1]), limits[2])
  }
  if (is.null(weights) || is.null(typical_weight)) {
    return(widths)
  }
  # A row without weight is judged as a typical one.
  widths / sqrt(replace(weights / typical_weight, weights == 0, 1))
}

# The residuals' size, rescaled to a typical row's noise.
rescaled_residuals <- function(residuals, noise, widths) {
  size <- if (is_skewed(noise)) {
    pmax(-residuals / noise$reach[1], residuals / noise$reach[2])
  } else {
    abs(residuals)
  }
  if (identical(widths, 1)) size else size / widths
}

is_skewed <- function(noise) !is.null(noise) && noise$reach[1] != noise$reach[2]

# `model` has the `noise` and the `typical_weight`, if there are any.
regression_scores <- function(model, residuals, blocks, weights) {
  noise <- model[["noise"]]
  widths <- noise_widths(noise, blocks, weights, model$typical_weight)
  rescaled_residuals(residuals - noise_centres(noise, blocks), noise, widths)
}
