# What a value's neighbours in time lead one to expect of it.
#
# It takes two passes. Running medians first mark the *suspects*, which must not shape what is
# expected of their neighbours. Each value is then predicted from the other values around it, after
# the season is taken out. Times are sorted and distinct here.
#
# A `model` says how: the season's `period` and `cycles`, the `reach` of the neighbours, the
# `spread_reach` over which the spread is learnt, and the `growth` of the error across a gap. It
# also has the recording `step`, and the limits beyond which a value is `far` out for the series.

# A running median of this many values ignores a burst of up to five, and follows a longer step.
median_window <- 11

# The values of a shorter series are judged without regard to their order.
least_series_length <- 8

# A suspect lies this many usual steps from the running median. Normal noise almost never does.
suspect_steps <- 4

# Two standard deviations of normal noise, in mean absolute errors.
most_beyond_median <- 2.5

# The choices of a model. Inf stands for the whole series.
neighbour_reaches <- c(Inf, 16, 3, 1)
spread_reaches <- c(Inf, 100, 25, 10)
season_cycles <- c(10, 2)

# The first of several choices is kept unless a later one has this much less error.
least_gain <- 0.05

# No stretch is taken to be calmer than this share of the whole series.
least_calm <- 0.2

# A model is chosen on this many of the latest values, or on ten seasons if that is more.
choosing_length <- 3000

# `phases(period)` gives each time's place in a season; see series-seasons.R.
fit_series <- function(time, values, step, far, periods, phases) {
  models <- lapply(c(list(NULL), periods), function(period) {
    recent <- utils::tail(seq_along(time), max(choosing_length, 10 * max(periods, 0)))
    model <- list(period = period, step = step, far = far)
    c(model, choose_model(model, time[recent], values[recent], phases(period)[recent]))
  })
  models[[first_good(vapply(models, `[[`, 1, "error"))]]
}

first_good <- function(errors) which(errors <= (1 + least_gain) * min(errors))[1]

choose_model <- function(model, time, values, phase) {
  if (length(time) < least_series_length) {
    return(list(reach = Inf, spread_reach = Inf, growth = 0, error = 0))
  }
  period <- model[["period"]]
  first <- first_pass(model, time, values, phase)
  clean <- replace(values, first$is_suspect, NA)
  choices <- expand.grid(
    reach = neighbour_reaches,
    cycles = if (is.null(period)) 0 else season_cycles
  )
  choices <- choices[choices$reach == Inf | 6 * choices$reach <= length(time), ]
  rests <- lapply(season_cycles[seq_along(unique(choices$cycles))], function(cycles) {
    clean - season_of(time, clean, period, phase, cycles)
  })
  rests <- rests[match(choices$cycles, unique(choices$cycles))]
  misses <- Map(
    function(rest, reach) abs(rest - level_of(time, rest, reach)$value),
    rests,
    choices$reach
  )
  errors <- vapply(misses, mean, 1, na.rm = TRUE)
  best <- first_good(errors)
  miss <- misses[[best]]
  # The likelihood of the misses, as draws from a Laplace distribution.
  losses <- vapply(
    spread_reaches,
    function(reach) {
      spread <- local_spread(miss, reach, model$step)
      exp(mean(log(spread) + pmin(miss / spread, suspect_steps), na.rm = TRUE))
    },
    1
  )
  list(
    cycles = choices$cycles[best],
    reach = choices$reach[best],
    spread_reach = spread_reaches[first_good(losses)],
    growth = if (is.finite(choices$reach[best])) gap_growth(time, rests[[best]]) else 0,
    # A value that was set aside is one that the model does not explain.
    error = errors[best] * (1 + suspect_steps * mean(first$is_suspect))
  )
}

# The power of a gap's length by which the error across it grows: 0 for white noise, 1/2 for a
# random walk, and up to 2 for a smooth curve.
gap_growth <- function(time, values) {
  errors <- vapply(
    c(1, 3),
    function(by) {
      kept <- seq(1, length(time), by)
      mean(abs(values[kept] - level_of(time[kept], values[kept], 1)$value), na.rm = TRUE)
    },
    1
  )
  min(max(log(errors[2] / errors[1], 3), 0, na.rm = TRUE), 2)
}

# A list of each value's `expected` value and the `spread` around that, as a multiple of the usual
# one. `sizes(expected)` gives the size of each time's miss.
follow_series <- function(model, time, values, phase, sizes) {
  if (length(time) < least_series_length) {
    return(list(expected = rep(stats::median(values), length(time)), spread = rep(1, length(time))))
  }
  first <- first_pass(model, time, values, phase)
  clean <- replace(values, first$is_suspect, NA)
  season <- season_of(time, clean, model$period, phase, model$cycles)
  level <- level_of(time, clean - season, model$reach)
  expected <- season + level$value
  widening <- level$widening * pmax(level$gap, 1)^model$growth
  miss <- replace(sizes(expected), is.na(clean), NA) / widening
  spread <- local_spread(miss, model$spread_reach, model$step)
  usual <- local_spread(miss, Inf, model$step)
  # Beside a lasting step the neighbours disagree, but the running median takes the right side.
  # So no value lies much farther from what is expected than from that.
  most <- abs(values - first$smooth) + most_beyond_median * spread * widening
  expected <- values - pmin(pmax(values - expected, -most), most)
  list(expected = expected, spread = rep_len(spread * widening / usual, length(time)))
}

# A list of a `smooth` series that a few bad values cannot move, and which values `is_suspect`.
first_pass <- function(model, time, values, phase) {
  season <- if (!is.null(model[["period"]])) {
    tamed <- pmin(pmax(values, model$far[1]), model$far[2])
    swing <- values - level_of(time, tamed, round(model$period))$value
    unsplit(lapply(split(swing, phase), running_median, 5), phase)
  }
  seasonless <- values - season %||% 0
  rest <- without_excursions(seasonless, time, model$far)
  lost <- seasonless - rest
  step <- model$step
  # The median slope carries the running median up a steep trend.
  slopes <- running_median(diff(rest) / diff(time), median_window)
  rest <- rest - cumsum(c(0, slopes * diff(time)))
  off <- rest - running_median(rest, median_window)
  steps <- pmax(abs(diff(c(rest[2], rest))), abs(off))
  window <- 2 * spread_reaches[3] + 1
  usual <- pmax(
    running_median(steps, window),
    least_calm * stats::quantile(steps, trusted_share),
    step
  )
  usual <- pmax(nearby_mean(pmin(steps, suspect_steps * usual), spread_reaches[3]), step / 2)
  list(smooth = values - lost - off, is_suspect = lost != 0 | abs(off) > suspect_steps * usual)
}

# A long run of values that are `far` out is no lasting step if the series comes back from it, as
# when a broken sensor writes a code. A straight line takes its place.
without_excursions <- function(values, time, far) {
  runs <- rle(values < far[1] | values > far[2])
  runs$values <- runs$values & runs$lengths > median_window / 2
  runs$values[c(1, length(runs$values))] <- FALSE
  is_lost <- inverse.rle(runs)
  if (any(is_lost)) {
    values[is_lost] <- stats::approx(time[!is_lost], values[!is_lost], time[is_lost])$y
  }
  values
}

running_median <- function(values, window) {
  stats::runmed(values, min(window, length(values) - 1 + length(values) %% 2), "constant")
}

# The mean of the `reach` values on each side of each value, without the value itself. At either
# end, from `first` to `last`, the other side makes up the number.
nearby_mean <- function(values, reach, first = 1, last = length(values)) {
  low <- pmax(pmin(seq_along(values) - reach, last - 2 * reach), first)
  high <- pmin(low + 2 * reach, last)
  total <- function(x) {
    sums <- c(0, cumsum(x))
    sums[high + 1] - sums[low] - x
  }
  is_known <- !is.na(values)
  total(replace(values, !is_known, 0)) / total(as.double(is_known))
}

# The usual size of the `misses` around each, and never less than rounding explains.
local_spread <- function(misses, reach, step) {
  whole <- max(mean(misses, na.rm = TRUE), step / 4, .Machine$double.xmin)
  if (2 * reach >= length(misses)) {
    return(whole)
  }
  pmax(nearby_mean(misses, reach), least_calm * whole, step / 4, na.rm = TRUE)
}

# Each time's season, from the same phase of the nearest `cycles` on each side.
season_of <- function(time, values, period, phase, cycles) {
  if (is.null(period)) {
    return(0)
  }
  swing <- values - level_of(time, values, round(period))$value
  order <- order(phase)
  counts <- rle(phase[order])$lengths
  last <- rep(cumsum(counts), counts)
  swing[order] <- nearby_mean(swing[order], cycles, last - rep(counts, counts) + 1, last)
  replace(swing, is.na(swing), 0)
}

# The line through the means of the `reach` known values before and after each time. At an end, both
# means come from the one side. Returns its `value`, the `widening` of its error at an end, and
# the `gap` that it bridges, which is 1 between evenly spaced neighbours.
level_of <- function(time, values, reach) {
  is_known <- !is.na(values)
  count <- sum(is_known)
  centre <- stats::median(values[is_known])
  if (reach == Inf || count < 3) {
    return(list(value = rep(centre, length(time)), widening = 1, gap = 1))
  }
  reach <- max(min(reach, (count - 1) %/% 3), 1)
  after <- cumsum(is_known)
  before <- after - is_known
  # Each block is the `reach` known values that follow this many.
  left <- before - reach
  right <- after
  is_early <- left < 0
  is_late <- right + reach > count
  left[is_early] <- right[is_early] + reach
  right[is_late] <- left[is_late] - reach
  block_means <- function(x) diff(c(0, cumsum(x)), reach) / reach
  times <- block_means(time[is_known])
  means <- block_means(values[is_known] - centre)
  share <- (time - times[left + 1]) / (times[right + 1] - times[left + 1])
  known <- c(-Inf, time[is_known], Inf)
  list(
    value = centre + means[left + 1] + share * (means[right + 1] - means[left + 1]),
    widening = sqrt((reach + share^2 + (1 - share)^2) / (reach + 0.5)),
    gap = 2 /
      (1 / (time - known[before + 1]) + 1 / (known[after + 2] - time)) /
      (1 + (before == 0 | after == count))
  )
}
