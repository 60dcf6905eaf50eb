# The member `time`: is a cell far from what its neighbours in time lead one to expect?
#
# It takes the place of `values`. With a time, the screen's table holds each number with its trend
# and season taken out, and its spread evened out. So no member takes a trend for an outlier.
#
# A `clock` is a list of the time column's `name`, the `origin` and `step` that turn times into
# steps, the `periods` that they suggest, and the models of the `columns`.

time_member <- list(
  question = "column",
  fit = function(table, basis, threads) {
    if (ncol(table$values) > 0 && !is.null(table$series)) list()
  },
  judge = function(...) values_member$judge(...),
  cells = function(...) values_member$cells(...)
)

# The time of each row of `data`, as the user has it. A `ts` has no `name`. Values that follow
# a `ts` without times of their own continue it.
time_column <- function(data, name, fitted = NULL) {
  if (is.null(name)) {
    own <- attr(data, "times")
    times <- own %||% attr(fitted, "times")
    return(row_times(times, seq_len(nrow(data)) + if (is.null(own)) nrow(fitted) else 0))
  }
  check_has_columns(data, name, if (is.null(fitted)) "data" else "newdata")
  column <- as_frame(data)[[match(name, distinct_names(column_names(data)))]]
  if (is.ordered(column) && is.null(fitted)) {
    return(as.integer(column))
  }
  if (is.ordered(fitted[[name]])) {
    return(match(as.character(column), levels(fitted[[name]])))
  }
  if (is_category(column_kind(column))) {
    column <- text_as_times(clean_text(as.character(column)), name)
  }
  check_quantity(column, name)
  column
}

# Only year-month-day is read, as any other order is ambiguous.
text_as_times <- function(text, name) {
  text[text == ""] <- NA
  full <- sub("^(.{10})$", "\\1 00:00", chartr("T/", " -", text))
  times <- as.POSIXct(sub("^(.{16})$", "\\1:00", full), "UTC", format = "%Y-%m-%d %H:%M:%OS")
  bad <- which(!is.na(text) & (is.na(times) | !grepl("^\\d{4}", text)))
  if (length(bad) > 0) {
    abort(
      "The time column ",
      ticked(name),
      " is text, and row ",
      bad[1],
      " is no year-month-day: ",
      quoted(text[bad[1]]),
      ".",
      hint = "Convert the column with as.Date() or as.POSIXct(), and their `format`."
    )
  }
  if (all(nchar(text) == 10, na.rm = TRUE)) as.Date(times) else times
}

# Dates and date-times count in days.
time_numbers <- function(times) {
  numbers <- as.vector(as_plain_numbers(times))
  complete_rows(list(time = numbers))
  if (inherits(times, "POSIXt")) numbers / seconds_per_day else numbers
}

seconds_per_day <- 86400

is_dated <- function(times) inherits(times, c("Date", "POSIXt"))

# Seasons follow the clock on the wall, which moves for summer time.
wall_offsets <- function(times, zone) {
  if (!inherits(times, "POSIXt")) {
    return(0)
  }
  shown <- as.POSIXlt(as.POSIXct(times), zone)
  as.double(as.Date(shown)) +
    (shown$hour + shown$min / 60 + shown$sec / 3600) / 24 -
    time_numbers(times)
}

fit_clock <- function(table, data, name) {
  times <- time_column(data, name)
  numbers <- time_numbers(times)
  distinct <- sort(unique(numbers))
  if (length(distinct) < 2) {
    abort("The time column ", ticked(name %||% "time"), " needs at least two different times.")
  }
  frequency <- attr(data, "times")[3]
  clock <- list(
    name = name,
    is_dated = is_dated(times),
    zone = attr(times, "tzone")[1] %||% "",
    horizon = fit_horizon(distinct, as.double(is_dated(times))),
    # The lower median is a distance that does occur.
    step = stats::quantile(diff(distinct), 0.5, type = 1, names = FALSE)
  )
  clock$origin <- min(distinct[!is_odd_time(clock$horizon, distinct)])
  clock$periods <- if (clock$is_dated) {
    calendar_days / clock$step
  } else if (isTRUE(frequency > 1)) {
    frequency
  }
  steps <- in_steps(clock, times)
  clock$columns <- lapply(seq_len(ncol(table$values)), function(j) {
    values <- table$values[, j]
    series <- by_time(steps, values)
    if (length(series$time) < 2) {
      return(NULL)
    }
    far <- ordinary_range(values)
    step <- max(
      recording_steps(values),
      sqrt(.Machine$double.eps) * min(diff(far), diff(range(series$values)))
    )
    periods <- possible_periods(clock, series$time, series$values)
    model <- fit_series(series$time, series$values, step, far, periods, function(period) {
      phase_of(series$wall, period)
    })
    c(model, list(centre = stats::median(values, na.rm = TRUE)))
  })
  clock
}

# A list of each row's `time` and `wall` clock time in steps. A time that cannot be right is NA.
in_steps <- function(clock, times) {
  numbers <- time_numbers(times)
  numbers[is_odd_time(clock$horizon, numbers)] <- NA
  # Rounding makes the result the same in any unit.
  time <- round((numbers - clock$origin) / clock$step, 6)
  list(time = time, wall = time + wall_offsets(times, clock$zone) / clock$step)
}

# The distinct times that have `values`, in order, each with its median. `rows` are those values'
# rows, and `at` says to which time each belongs.
by_time <- function(steps, values) {
  rows <- order(steps$time, values, na.last = NA)
  time <- steps$time[rows]
  last <- which(c(diff(time) > 0, length(rows) > 0))
  counts <- diff(c(0L, last))
  middle <- function(back) values[rows[last - back %/% 2L]]
  list(
    time = time[last],
    wall = steps$wall[rows[last]],
    values = (middle(counts) + middle(counts - 1L)) / 2,
    rows = rows,
    at = rep.int(seq_along(last), counts),
    counts = counts
  )
}

# The table with its trends and seasons taken out. Its `series` has the `times`, the `values` as
# they were, and each cell's `expected` value and `spread`. New rows continue the `past` table.
in_time <- function(clock, table, times, past = NULL) {
  count <- nrow(table$values)
  steps <- in_steps(clock, times)
  if (!is.null(past)) {
    steps <- Map(c, steps, in_steps(clock, past$times))
  }
  expected <- spread <- values <- table$values
  for (j in seq_len(ncol(values))) {
    found <- expect_in_time(clock$columns[[j]], steps, c(values[, j], past$values[, j]))
    expected[, j] <- found$expected[seq_len(count)]
    spread[, j] <- found$spread[seq_len(count)]
    centre <- clock$columns[[j]]$centre %||% 0
    # A column without trend or season stays as it is, to the last digit.
    is_changed <- which(expected[, j] != centre | spread[, j] != 1)
    table$values[is_changed, j] <- centre +
      ((values[, j] - expected[, j]) / spread[, j])[is_changed]
  }
  table$series <- list(times = times, values = values, expected = expected, spread = spread)
  table$series$steps <- vapply(clock$columns, function(model) model$step %||% 0, 1)
  is_odd <- is_odd_time(clock$horizon, time_numbers(times))
  if (any(is_odd)) {
    shown <- factor(format(replace(times, !is_odd, NA)))
    table$departures[[clock$name %||% "time"]] <- list(
      value = shown,
      expected = NA,
      departed = is_odd
    )
  }
  table
}

expect_in_time <- function(model, steps, values) {
  expected <- rep(model$centre %||% 0, length(values))
  spread <- rep(1, length(values))
  series <- by_time(steps, values)
  if (is.null(model) || length(series$time) == 0) {
    return(list(expected = expected, spread = spread))
  }
  known <- values[series$rows]
  sizes <- function(expected) {
    misses <- abs(known - expected[series$at])
    if (length(misses) == length(expected)) {
      misses
    } else {
      by_time(list(time = series$at), misses)$values
    }
  }
  far <- series$values < model$far[1] | series$values > model$far[2]
  found <- follow_series(
    model,
    series$time,
    series$values,
    phase_of(series$wall, model$period),
    sizes
  )
  # A row without a time can only be compared with the whole series.
  spread[] <- max(
    mean(abs(series$values[!far] - model$centre)) / mean(sizes(found$expected)[!far]),
    1,
    na.rm = TRUE
  )
  at <- match(steps$time, series$time)
  rows <- which(!is.na(at))
  expected[rows] <- found$expected[at[rows]]
  spread[rows] <- found$spread[at[rows]]
  list(expected = expected, spread = spread)
}

time_text <- function(screen) {
  clock <- screen[["clock"]]
  if (is.null(clock)) {
    return(NULL)
  }
  periods <- unlist(lapply(clock$columns, function(model) model[["period"]]))
  seasons <- if (clock$is_dated) {
    paste("a", names(clock$periods)[clock$periods %in% periods], recycle0 = TRUE)
  } else {
    paste(short(unique(periods)), "steps", recycle0 = TRUE)
  }
  paste0(
    clock$name %||% "that of the series",
    if (length(seasons) > 0) paste(", with a season of", enumerate(seasons, "or"))
  )
}
