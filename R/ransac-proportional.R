# Noise in proportion to the fitted value, as when every standard is measured to within 3%.
#
# Such noise is even once each row is weighted by 1 over its squared fitted value. So the search
# is run again with those weights, and the likelier result is kept.

# The core's uneven noise does as well unless large responses are this many times the small ones.
least_proportional_range <- 5

# Near 0 every instrument has some noise of its own. So this share of the rows, the smallest,
# count as being of one size.
floor_share <- 0.2

# `search(weights)` runs the core on the responses `y` and the `blocks`, and `plain` is its result
# without weights. Returns `plain`, or a result with proportional noise.
try_proportional_noise <- function(plain, search, y, blocks) {
  side <- sign(cpp_quantiles(y, 0.5))
  ends <- cpp_quantiles(side * y, c(floor_share, 1 - floor_share / 2))
  is_in_doubt <- plain$noise$has_background ||
    !is.null(plain$noise$width) ||
    is.finite(plain$noise$tail_freedom)
  if (!is_in_doubt || ends[1] <= 0 || ends[2] < least_proportional_range * ends[1]) {
    return(plain)
  }
  # The responses stand in for the fitted values at first.
  typical <- cpp_quantiles(side * y, 0.5)
  first <- search((typical / pmax(side * y, ends[1]))^2)
  width <- as_line(side * first$coefficients / typical)
  sizes <- along_line(width, blocks)
  # Nor is any row's noise finer than half the recording step.
  least <- max(cpp_quantiles(sizes, floor_share), recording_steps(y) / 2 / mean(first$noise$scales))
  if (!(least > 0)) {
    return(plain)
  }
  found <- search(1 / pmax(sizes, least)^2)
  found$noise$width <- c(width, list(limits = c(least, Inf)))
  # Outliers get a density that is even on the log scale, so their size favours neither result.
  as_outlier <- 1 / pmax(abs(y), ends[1]) / (2 * log(ends[2] / ends[1]))
  if (fit_merit(found, blocks, as_outlier) <= fit_merit(plain, blocks, as_outlier)) {
    return(plain)
  }
  on_least_squares(found, y, blocks)
}

as_line <- function(coefficients) {
  list(intercept = 0, slopes = replace(coefficients, is.na(coefficients), 0), origin = 0)
}

# The log likelihood of all rows, less the price that BIC sets on each freedom of the noise, and
# less 1 for each outlier, so that a result does not win by setting rows aside.
fit_merit <- function(found, blocks, as_outlier) {
  noise <- found$noise
  widths <- noise_widths(noise, blocks)
  off_mode <- found$residuals / widths - noise$mode
  z <- off_mode / noise$scales[1 + (off_mode > 0)]
  as_noise <- stats::dt(z, noise$tail_freedom) / mean(noise$scales) / widths
  is_out <- regression_scores(found, found$residuals, blocks, NULL) > found$threshold
  rate <- (sum(is_out) + 0.5) / (length(z) + 1)
  freedoms <- is_skewed(noise) + is.finite(noise$tail_freedom) + !is.null(noise$width)
  sum(log((1 - rate) * as_noise + rate * as_outlier)) - freedoms * log(length(z)) / 2 - sum(is_out)
}

# The coefficients are plain least squares on the inliers, as for any noise. That misses the
# smallest rows by more than their own noise, so the band keeps the weighted fit as its `centre`.
on_least_squares <- function(found, y, blocks) {
  inliers <- regression_scores(found, found$residuals, blocks, NULL) <= found$threshold
  x <- block_matrix(blocks, length(y))
  shift <- centred_least_squares(x, found$residuals, found$origin, as.double(inliers))
  shift[is.na(shift)] <- 0
  found$coefficients <- found$coefficients + shift
  found$residuals <- found$residuals - drop(x %*% shift)
  found$noise$centre <- as_line(-shift)
  found
}
