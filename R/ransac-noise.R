# From residuals to scores, by the noise that the search found.
#
# A `noise` is a list with its `mode`, its two `scales` (below and above the
# mode), its `tail_freedom`, and the band's `reach` below and above the fit as
# multiples of the threshold. Uneven noise also has a `width`, which is linear
# in the predictors. `has_background` says whether outliers were modelled.
# A fit with a given threshold has no `noise`.

# Each row's noise against a typical row's, or 1 if all are alike. `blocks` holds
# the predictors, and a typical row has a weight of `typical_weight`.
noise_widths <- function(noise, blocks, weights = NULL, typical_weight = NULL) {
  widths <- 1
  if (!is.null(noise$width)) {
    line <- noise$width
    widths <- line$intercept - sum(line$slopes * line$origin)
    used <- 0
    for (block in blocks) {
      slopes <- line$slopes[used + seq_len(NCOL(block %||% 1))]
      widths <- widths + if (is.matrix(block)) drop(block %*% slopes) else (block %||% 1) * slopes
      used <- used + length(slopes)
    }
    widths <- pmin(pmax(unname(widths), line$limits[1]), line$limits[2])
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
  rescaled_residuals(residuals, noise, noise_widths(noise, blocks, weights, model$typical_weight))
}
