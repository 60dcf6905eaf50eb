sales <- function(days = 200, seed = 1) {
  withr::local_seed(seed)
  day <- as.Date("2025-01-06") + seq_len(days) - 1
  weekend <- seq_len(days) %% 7 %in% c(6, 0)
  data.frame(day, units = 100 + seq_len(days) / 2 - 60 * weekend + rnorm(days, sd = 2))
}

test_that("a dip in a ramp and a summer value in winter are flagged, and repaired", {
  ramp <- ts(replace(1:5000, 4900:4904, 3000L))
  fit <- screen_outliers(ramp)
  expect_identical(flagged(fit), 4900:4904)
  expect_identical(suppressMessages(repair_outliers(fit, with = "expected")), ts(1:5000))
  reason <- outlier_reasons(screen_outliers(replace(nottem, 86, 60)))
  expect_identical(c(reason$row, reason$value), c(86, 60))
  expect_equal(reason$expected, nottem[86], tolerance = 0.1)
})

test_that("ten typed rows with their dates as text lose the one that is wrong", {
  data <- data.frame(
    day = sprintf("2024-01-%02d", 1:10),
    kg = c(10, 12, 15, 16, 1.8, 20, 22, 23, 26, 28)
  )
  expect_identical(flagged(screen_outliers(data, time = "day")), 5L)
  data$day[3] <- "03/01/2024"
  expect_refusal(screen_outliers(data, time = "day"), "row 3 is no year-month-day")
  expect_refusal(screen_outliers(data, time = "date"), "lacks the column `date`")
  expect_refusal(screen_outliers(data, time = day), "in quotes")
})

test_that("a weekday's value at the weekend is flagged, in any order and unit of time", {
  data <- sales()[-c(20:24, 90), ]
  data$units[c(50, 120)] <- c(data$units[49] + 60 * (data$units[49] < 90), NA)
  data$units[7] <- 103
  fit <- screen_outliers(data, time = "day")
  expect_true(7 %in% flagged(fit))
  expect_output(print(fit), "season of a week")
  order <- withr::with_seed(1, sample(nrow(data)))
  expect_equal(screen_outliers(data[order, ], time = "day")$score, fit$score[order])
  timed <- transform(data, day = .POSIXct(86400 * as.double(day), "UTC"))
  expect_equal(screen_outliers(timed, time = "day")$score, fit$score)
  by_unit <- lapply(c(1, 1 / 365.25, 3600), function(unit) {
    screen_outliers(transform(data, day = unit * as.double(day)), time = "day")$score
  })
  expect_equal(by_unit[[2]], by_unit[[1]])
  expect_equal(by_unit[[3]], by_unit[[1]])
})

test_that("trends, seasons, a growing spread and a lasting step are not flagged", {
  withr::local_seed(1)
  at <- 1:400
  clean <- list(
    ts(rnorm(400)),
    arima.sim(list(ar = 0.8), 400),
    ts(cumsum(rnorm(400))),
    ts(at / 5 + 8 * sinpi(at / 6) + rnorm(400), frequency = 12),
    ts(10 * (at %% 7 == 0) + rnorm(400)),
    ts(rpois(400, 3)),
    ts(rnorm(400, sd = at)),
    ts(cbind(rnorm(400) + 30 * (at > 360), rnorm(400)))
  )
  expect_lte(max(vapply(clean, function(y) length(flagged(screen_outliers(y))), 1L)), 2)
})

test_that("a long run of a code is flagged, and hides no spike", {
  walk <- withr::with_seed(1, cumsum(rnorm(400)))
  walk[c(100:130, 300)] <- c(rep(9999, 31), walk[300] + 12)
  expect_identical(flagged(screen_outliers(ts(walk))), c(100:130, 300L))
})

test_that("times may repeat or be missing, and a column with no trend is left as it is", {
  withr::local_seed(1)
  data <- data.frame(day = rep(1:100, 4), level = rep(1:100, 4) + rnorm(400), other = rexp(400))
  data$level[c(150, 7)] <- c(70, 5000)
  data$day[7:8] <- NA
  fit <- screen_outliers(data, time = "day")
  expect_true(all(c(7, 150) %in% flagged(fit)) && !8 %in% flagged(fit))
  expect_equal(screen_outliers(data[400:1, ], time = "day")$score, rev(fit$score))
})

test_that("each unit of a panel is its own series, and new rows continue it", {
  data <- rbind(
    cbind(sales(), shop = "a"),
    cbind(transform(sales(seed = 2), units = 5 * units), shop = "b")
  )
  is_new <- data$day > as.Date("2025-06-30")
  fit <- screen_outliers(data[!is_new, ], by = "shop", time = "day")
  expect_equal(scores(fit, data[!is_new, ]), fit$score)
  new <- data[is_new, ]
  new$units[c(5, 48)] <- new$units[c(5, 48)] * 0.6
  new$day[9] <- as.Date("2205-07-09")
  expect_identical(which(predict(fit, new, type = "outlier")), c(5L, 9L, 48L))
  reasons <- outlier_reasons(fit, c(5, 9), newdata = new)
  expect_identical(reasons$column, c("units", "day"))
  expect_equal(as.double(reasons$expected[1]), data$units[is_new][5], tolerance = 0.05)
  withr::local_pdf(NULL)
  for (type in c("series", "cells", "agreement", "data")) {
    expect_invisible(plot(fit, type))
  }

  months <- screen_outliers(window(nottem, end = c(1938, 12)))
  year <- replace(window(nottem, start = 1939), 2, 62)
  expect_identical(which(predict(months, year, type = "outlier")), 2L)
  expect_equal(scores(months, as.vector(year)), scores(months, year))
})

test_that("a date that has moved on is ordinary, and a wrong century is not", {
  withr::local_seed(1)
  data <- data.frame(
    day = as.Date("2025-01-01") + rep(0:119, each = 10),
    units = rnorm(1200, 50, 5)
  )
  data$day[c(5, 1000)] <- as.Date("2205-01-01")
  for (time in list(NULL, "day")) {
    fit <- screen_outliers(data[1:300, ], time = time)
    expect_true(5 %in% flagged(fit))
    is_outlier <- predict(fit, data[-(1:300), ], type = "outlier")
    expect_true(is_outlier[700])
    expect_lte(mean(is_outlier), 0.01)
  }
})

test_that("a column that flags most of a batch is named in a warning", {
  fit <- suppressMessages(screen_outliers(airquality[airquality$Month == 7, 3:5]))
  expect_warning(predict(fit, airquality[airquality$Month == 8, ]), "because of `Month`")
  expect_silent(predict(fit, airquality[airquality$Month == 7, ]))
})
