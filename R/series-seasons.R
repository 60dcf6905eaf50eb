# The seasons that a series may have.
#
# Times count in *steps* here, the usual distance from one to the next. So does a season's `period`.

# A season must come round this many times, or it could not be told from an outlier.
least_cycles <- 3

calendar_days <- c(day = 1, week = 7, year = 365.25)

# An unstated season is sought up to this length, in this many of the latest values.
longest_sought_period <- 400

# The periods worth a try for these `values`. A `clock` has the `periods` that its times suggest.
possible_periods <- function(clock, time, values) {
  periods <- clock$periods %||% as.double(strongest_period(values))
  periods[
    round(periods) >= 2 & least_cycles * periods <= min(diff(range(time)) + 1, 2 * length(time))
  ]
}

# The lag at which the changes of a series are most alike, or NULL.
strongest_period <- function(values) {
  changes <- diff(utils::tail(values, choosing_length))
  lags <- min(length(changes) %/% least_cycles, longest_sought_period)
  limit <- stats::quantile(abs(changes), 1 - ignored_share)
  if (lags >= 2 && limit > 0) {
    likeness <- stats::acf(pmin(pmax(changes, -limit), limit), lags, plot = FALSE)$acf[-(1:2)]
    # Any multiple of the period is as alike as the period itself, up to chance.
    is_near <- likeness >= max(likeness) - 1 / sqrt(length(changes))
    peak <- which(is_near & diff(c(likeness, -1)) <= 0)[1] + 1
    if (isTRUE(max(likeness) > 3 / sqrt(length(changes)))) peak
  }
}

phase_of <- function(time, period) {
  if (!is.null(period)) as.integer(round(time / period * round(period)) %% round(period))
}
