# Noise in proportion to the fitted value, as when every standard is measured to within 3%.
#
# Such noise is even once each row is weighted by 1 over its squared fitted value. So the search
# is run again with those weights, and the likelier result is kept.

# The core's uneven noise does as well unless large responses are this many times the small ones.
least_proportional_range <- 5

# Near 0 every instrument has some noise of its own. So this share of the rows, the smallest,
# count as being of one size.
floor_share <- 0.2

# `search(weights)` runs the core on the responses `y`, and `plain` is its result without weights. A
# result also has `blocks`, and the `slopes` that make its fitted values of them. Returns a result
# with proportional noise, or NULL if `plain` is the likelier.
try_proportional_noise <- function(plain, search, y) {
  side <- sign(cpp_quantiles(y, 0.5))
  ends <- cpp_quantiles(side * y, c(floor_share, 1 - floor_share / 2))
  is_in_doubt <- plain$noise$has_background ||
    !is.null(plain$noise$width) ||
    is.finite(plain$noise$tail_freedom)
  if (!is_in_doubt || ends[1] <= 0 || ends[2] < least_proportional_range * ends[1]) {
    return(NULL)
  }
  # The responses stand in for the fitted values at first.
  typical <- cpp_quantiles(side * y, 0.5)
  first <- search((typical / pmax(side * y, ends[1]))^2)
  width <- as_line(side * first$slopes / typical)
  sizes <- along_line(width, first$blocks)
  # Nor is any row's noise finer than half the recording step.
  least <- max(cpp_quantiles(sizes, floor_share), recording_steps(y) / 2 / mean(first$noise$scales))
  if (!(least > 0)) {
    return(NULL)
  }
  found <- search(1 / pmax(sizes, least)^2)
  found$noise$width <- c(width, list(limits = c(least, Inf)))
  as_outlier <- outlier_density(y, ends, is_rejected(plain) & sizes < cpp_quantiles(sizes, 0.5))
  if (fit_merit(found, as_outlier) > fit_merit(plain, as_outlier)) found
}

# Outliers get a density that is even on the log scale, so their size favours neither result. But
# the `sure` ones, which lie where proportional noise is narrow, may show that they fall anywhere.
outlier_density <- function(y, ends, sure) {
  on_logs <- 1 / pmax(abs(y), ends[1]) / (2 * log(ends[2] / ends[1]))
  anywhere <- 1 / diff(range(y))
  # That claim has the price of one parameter in BIC.
  chance <- stats::plogis(sum(log(anywhere / on_logs[sure])) - log(length(y)) / 2)
  chance * anywhere + (1 - chance) * on_logs
}

is_rejected <- function(found) {
  regression_scores(found, found$residuals, found$blocks, NULL) > found$threshold
}

as_line <- function(coefficients) {
  list(intercept = 0, slopes = replace(coefficients, is.na(coefficients), 0), origin = 0)
}

# The log likelihood of all rows, less the price that BIC sets on each freedom of the noise, and
# less 1 for each outlier, so that a result does not win by setting rows aside.
fit_merit <- function(found, as_outlier) {
  noise <- found$noise
  widths <- noise_widths(noise, found$blocks)
  off_mode <- found$residuals / widths - noise$mode
  z <- off_mode / noise$scales[1 + (off_mode > 0)]
  as_noise <- stats::dt(z, noise$tail_freedom) / mean(noise$scales) / widths
  is_out <- is_rejected(found)
  rate <- (sum(is_out) + 0.5) / (length(z) + 1)
  freedoms <- is_skewed(noise) + is.finite(noise$tail_freedom) + !is.null(noise$width)
  sum(log((1 - rate) * as_noise + rate * as_outlier)) - freedoms * log(length(z)) / 2 - sum(is_out)
}

# The coefficients are plain least squares on the inliers, as for any noise. That misses the
# smallest rows by more than their own noise, so the band keeps the weighted fit as its `centre`.
on_least_squares <- function(found, y) {
  x <- block_matrix(found$blocks, length(y))
  shift <- centred_least_squares(x, found$residuals, found$origin, 1 - is_rejected(found))
  shift[is.na(shift)] <- 0
  found$coefficients <- found$coefficients + shift
  found$residuals <- found$residuals - drop(x %*% shift)
  found$noise$centre <- as_line(-shift)
  found
}
