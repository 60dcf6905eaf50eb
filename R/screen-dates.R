# Dates that have merely moved on, and dates that cannot be right.
#
# A `horizon` is a list of the `earliest` and `latest` ordinary times, and the longest `pause`
# after which later ones still follow on.

# Data may rest for this many days, or for as long as it has run. A mistyped century lies beyond.
longest_pause <- 5 * 365.25

# `day` is the length of a day in the unit of `times`, or 0 if that is unknown.
fit_horizon <- function(times, day) {
  limits <- ordinary_range(times)
  ends <- range(times[which(times >= limits[1] & times <= limits[2])])
  list(
    earliest = min(limits[1], ends[1] - diff(ends)),
    latest = ends[2],
    pause = max(diff(ends), longest_pause * day)
  )
}

has_moved_on <- function(horizon, times) {
  later <- sort(unique(times[times > horizon$latest]))
  follows <- cumsum(diff(c(horizon$latest, later)) > horizon$pause) == 0
  (times > horizon$latest & times <= max(later[follows], -Inf)) %in% TRUE
}

is_odd_time <- function(horizon, times) {
  (times < horizon$earliest | times > horizon$latest) %in% TRUE & !has_moved_on(horizon, times)
}

# A horizon for each column of dates or date-times, and NULL for the others.
date_horizons <- function(table, recipe) {
  kinds <- recipe$kinds[match(recipe$columns, recipe$names)]
  days <- c(date = 1, "date-time" = seconds_per_day)[kinds]
  lapply(seq_along(days), function(j) {
    if (!is.na(days[j])) fit_horizon(table$values[, j], days[[j]])
  })
}

# The fit knows nothing of a date that has moved on, so it is a gap. A row with nothing else is
# judged as at the middle date.
without_later_dates <- function(screen, table) {
  for (j in which(lengths(screen[["horizons"]]) > 0)) {
    rows <- which(has_moved_on(screen$horizons[[j]], table$values[, j]))
    table$values[rows, j] <- NA
    table$values[intersect(rows, empty_rows(table$values)), j] <- screen$basis$scaling$origin[j]
  }
  table
}
