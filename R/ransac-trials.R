#' How many trials RANSAC needs
#'
#' A sample of `n` rows is free of outliers with chance `(1 - e)^n`. To draw at
#' least one such sample with probability `p` takes
#' `k = log(1 - p) / log(1 - (1 - e)^n)` trials, rounded up.
#'
#' @param sample_size A numeric vector of whole numbers: *n*.
#' @param outlier_fraction A numeric vector of values from 0 to below 1: *e*.
#' @param probability A numeric vector of values between 0 and 1: *p*.
#' @param ... Must be empty.
#' @return A double vector, since the answer can exceed R's integers. The
#'   arguments are recycled.
#' @examples
#' ransac_trials(2, 0.5)
#' outer(c(2, 4, 8), c(0.1, 0.3, 0.5), ransac_trials)
#' @export
ransac_trials <- function(sample_size, outlier_fraction, probability = 0.99, ...) {
  check_no_dots(...)
  arguments <- list(
    check_numbers(sample_size, "sample_size", 1, open = c(FALSE, TRUE), whole = TRUE),
    1 - check_numbers(outlier_fraction, "outlier_fraction", 0, 1, open = c(FALSE, TRUE)),
    check_numbers(probability, "probability", 0, 1, open = c(TRUE, TRUE))
  )
  sizes <- lengths(arguments)
  if (min(sizes) == 0) {
    return(double())
  }
  if (any(max(sizes) %% sizes != 0)) {
    abort(
      "`sample_size`, `outlier_fraction` and `probability` cannot be recycled from the lengths ",
      enumerate(sizes),
      "."
    )
  }
  as.double(.mapply(cpp_trials_needed, arguments, NULL))
}
