# Calls to a custom model's functions, and what a few first fits tell about it.

# `attempt(rows)` gives the residuals of a fit to those rows and then its serial
# number, or NULL. Only the rows are kept, since models can be large.
custom_trials <- function(data, fit, residuals) {
  fitted_rows <- list()
  failure <- "`fit` returned NULL, or no residual was finite."
  attempt <- function(rows) {
    stage <- "fit"
    values <- tryCatch(
      suppressWarnings({
        model <- fit(take_rows(data, rows))
        stage <- "residuals"
        if (!is.null(model)) list(residuals(model, data))
      }),
      error = function(error) {
        failure <<- paste0("The last error in `", stage, "` was: ", conditionMessage(error))
        NULL
      }
    )
    if (is.null(values) || (length(values[[1]]) > 0 && all(is.na(values[[1]])))) {
      return(NULL)
    }
    values <- check_residuals(values[[1]], NROW(data))
    fitted_rows[[length(fitted_rows) + 1]] <<- rows
    if (any(is.finite(values))) c(values, length(fitted_rows))
  }
  list(
    attempt = attempt,
    rows_of = function(serial) fitted_rows[[serial]],
    last_failure = function() failure
  )
}

# The middling one of a few first fits, as `attempt()` gives it.
pilot_fit <- function(trials, rows, sample_size) {
  found <- list()
  for (i in seq_len(100)) {
    found <- c(found, Filter(length, list(trials$attempt(sample.int(rows, sample_size)))))
    if (length(found) == 5) break
  }
  if (length(found) == 0) {
    abort("None of 100 samples could be fitted. ", trials$last_failure())
  }
  sizes <- vapply(found, function(values) median_size(values[seq_len(rows)]), 1)
  found[[order(sizes)[ceiling(length(found) / 2)]]]
}

median_size <- function(values) {
  stats::median(c(abs(values[is.finite(values) & values != 0]), 1e-100))
}

# Residuals this small are rounding error. The data says how small only if even a
# first fit is exact, and then its smallest column does, since a large one may be unused.
custom_rounding <- function(residuals, table) {
  columns <- vapply(Filter(is.numeric, as_frame(table)), median_size, 1)
  max(1e-10 * median_size(residuals), 1e-13 * utils::head(sort(columns), 1))
}

# The search cannot see a custom model's predictors. But signed residuals change
# along them when the fit moves a little, as it does from one half of the rows to
# another. Returns those changes as `blocks`, with the `serials` of their fits.
custom_directions <- function(trials, rows, sample_size, rounding) {
  halves <- replicate(sample_size + 3, sample.int(rows, max(rows / 2, sample_size)), FALSE)
  fits <- do.call(cbind, lapply(halves, trials$attempt))
  if (!any(fits[seq_len(rows), ] < 0, na.rm = TRUE)) {
    return(NULL)
  }
  changes <- residual_changes(fits[seq_len(rows), , drop = FALSE])
  varying <- which(apply(changes, 2, function(change) diff(range(change))) > 100 * rounding)
  # A change that the others nearly explain adds only the model's curvature.
  found <- qr(cbind(1, changes[, varying, drop = FALSE]), tol = 0.1)
  kept <- varying[found$pivot[seq_len(found$rank)][-1] - 1]
  list(
    blocks = c(list(NULL), if (length(kept) > 0) list(changes[, kept, drop = FALSE])),
    serials = fits[rows + 1, c(1, kept + 1)]
  )
}

# Each later column less the first.
residual_changes <- function(residuals) {
  changes <- residuals[, -1, drop = FALSE] - residuals[, 1]
  replace(changes, !is.finite(changes), 0)
}
