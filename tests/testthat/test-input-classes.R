# lubridate would ask the system for its time zone.
withr::local_timezone("UTC")

test_that("a period counts in seconds, and is repaired as a period", {
  skip_if_not_installed("lubridate")
  withr::local_seed(1)
  text <- sprintf("3:%02d:%02d", sample(10:50, 100, TRUE), sample(0:59, 100, TRUE))
  runners <- data.frame(age = rnorm(100, 40, 5))
  runners$finish <- lubridate::hms(replace(text, 7, "33:20:30"))
  fit <- screen_outliers(runners)
  expect_identical(flagged(fit), 7L)
  expect_identical(flagged(ransac(finish ~ age, runners)), 7L)
  repaired <- suppressMessages(repair_outliers(fit, with = "expected"))
  expect_identical(repaired$finish[7]@hour, 3)
  expect_true(is.na(suppressMessages(repair_outliers(fit))$finish[7]))
})

test_that("new rows in other units are converted or refused", {
  skip_if_not_installed("units")
  data <- data.frame(speed = cars$speed, dist = units::as_units(cars$dist, "ft"))
  in_metres <- data
  units(in_metres$dist) <- "m"
  in_seconds <- transform(cars, dist = units::as_units(dist, "s"))
  for (fit in list(
    parzen(data),
    screen_outliers(data),
    ransac(speed ~ log(as.double(dist)), data)
  )) {
    expect_equal(scores(fit, in_metres[1:5, ]), scores(fit, data[1:5, ]), tolerance = 0.2)
    expect_refusal(scores(fit, in_seconds), "`dist`.*units")
    expect_refusal(scores(fit, cars), "`dist` must have units")
  }
  in_metres$dist[25] <- units::as_units(900, "m")
  repaired <- suppressMessages(repair_outliers(screen_outliers(data), in_metres, "expected"))
  expect_equal(as.double(repaired$dist[25]), 12, tolerance = 0.3)
})

test_that("group keys match by value", {
  skip_if_not_installed("bit64")
  withr::local_seed(1)
  keys <- bit64::as.integer64(c("-1", "-2", "9007199254740992", "9007199254740993"))
  data <- data.frame(x = rnorm(100), key = rep(keys, 25))
  fit <- parzen(data, by = "key")
  expect_identical(glance(fit)$groups, 4L)
  expect_equal(scores(fit, data[4, ]), fit$score[4])
  expect_equal(scores(fit, data.frame(x = data$x[2], key = -2)), fit$score[2])

  data$key <- as.POSIXct("2021-01-01", tz = "UTC") + c(0, 43200)
  fit <- parzen(data, by = "key")
  attr(data$key, "tzone") <- "Asia/Tokyo"
  expect_equal(c(scores(fit, data[1, ]), scores(fit, data[2, ])), fit$score[1:2])
})

test_that("a saved fit has the variables that its formula names, and no others", {
  fit_inside <- function() {
    secret <- rnorm(1e6)
    shift <- 3
    moved <- function(x) x + shift
    speed <- secret
    list(
      parzen(~ moved(speed) + dist, cars),
      screen_outliers(dist ~ moved(speed), cars),
      ransac(dist ~ moved(speed), cars, family = poisson("log")),
      do.call(ransac, list(dist ~ moved(speed), cars)),
      ransac(dist ~ a * moved(speed)^b, cars, start = c(a = 1, b = 1)),
      ransac_trends(dist ~ moved(speed), cars),
      ransac_custom(
        cars,
        function(rows) lm(moved(dist) ~ ., rows),
        function(model, rows) moved(rows$dist) - predict(model, rows),
        2
      )
    )
  }
  environment(fit_inside) <- globalenv()
  for (fit in fit_inside()) {
    saved <- serialize(fit, NULL)
    expect_lt(length(saved), 2e6)
    expect_equal(scores(unserialize(saved), cars), fit$score)
  }

  formula <- dist ~ speed
  ransac(formula, cars)
  expect_identical(environment(formula), environment())
})
