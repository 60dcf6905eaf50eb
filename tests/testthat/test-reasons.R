test_that("a row off the relation between two columns gets those two as its reasons", {
  for (seed in 1:5) {
    set.seed(seed)
    height <- rnorm(400)
    data <- data.frame(
      normal(400, 5),
      height = 170 + 9 * height,
      weight = 70 + 11 * height + rnorm(400, sd = 3.5)
    )
    data[1, ] <- c(rnorm(5, sd = 0.5), 185, 52)
    for (fit in list(
      abod(data),
      parzen(data),
      parzen(data, metric = "mahalanobis")
    )) {
      expect_setequal(outlier_reasons(fit, 1)$column, c("height", "weight"))
    }
    # Emptying either cell is enough, so the screen names one.
    screen <- screen_outliers(data)
    expect_true(1 %in% flagged(screen))
    expect_match(toString(outlier_reasons(screen, 1)$column), "^(height|weight)$")
  }
})

test_that("the three impossible diamonds are flagged for the right column", {
  skip_on_cran()
  skip_if_not_installed("ggplot2")
  data <- Filter(is.numeric, as.data.frame(ggplot2::diamonds))
  for (fit in list(abod(data), parzen(data))) {
    expect_true(all(is.finite(scores(fit))))
    reasons <- outlier_reasons(fit)
    expect_identical(reasons$column[match(c(24068, 48411, 49190), reasons$row)], c("y", "z", "y"))
  }
})

test_that("a regression blames the value that was mistyped", {
  set.seed(1)
  data <- data.frame(`a b` = rnorm(80), c = rnorm(80), check.names = FALSE)
  data$y <- data$`a b` + data$c + rnorm(80, sd = 0.1)
  data$y[5] <- 40
  data$`a b`[9] <- 30
  for (fit in list(ransac(y ~ ., data), ransac(data[1:2], data$y), ransac_trends(y ~ ., data))) {
    expect_identical(outlier_reasons(fit)[1:2], data.frame(row = c(5L, 9L), column = c("y", "a b")))
  }
})

test_that("contributions are shares, largest first, for any rows", {
  for (fit in every_fit()) {
    reasons <- outlier_reasons(fit, rows = c(90, 3), least = 0)
    expect_identical(unique(reasons$row), c(90L, 3L))
    expect_equal(as.vector(tapply(reasons$contribution, reasons$row, sum)), c(1, 1))
    expect_false(is.unsorted(-reasons$contribution[reasons$row == 90]))
    expect_identical(nrow(outlier_reasons(set_cutoff(fit, contamination = 0))), 0L)
  }
  expect_refusal(
    outlier_reasons(abod(replace(precip, 5, NA)), rows = 5),
    "row 5, which was not scored"
  )
})

test_that("a reason has the value and what was expected, for fitted and for new rows", {
  set.seed(2)
  data <- data.frame(x = runif(300, 0, 10))
  data$y <- 100 + 10 * data$x + rnorm(300)
  data[1, ] <- c(5, 1500)
  for (fit in every_fit(data)[-3]) {
    new <- data.frame(x = 2, y = c(120, 1200))
    found <- rbind(outlier_reasons(fit, 1), outlier_reasons(fit, newdata = new))
    expect_identical(found[c(1, 2, 4)], data.frame(row = 1:2, column = "y", value = c(1500, 1200)))
    expect_equal(found$expected, c(150, 120), tolerance = 0.02)
  }
})

test_that("reasons give dates as dates, and a changed constant", {
  set.seed(3)
  data <- data.frame(day = as.Date("2024-01-01") + 1:100, count = 1:100 + rnorm(100), errors = 0)
  data$day[50] <- as.Date("2042-02-20")
  fit <- suppressMessages(screen_outliers(data))
  expect_identical(outlier_reasons(fit, 50)$value, "2042-02-20")
  expect_match(outlier_reasons(fit, 50)$expected, "^2024-02")
  reason <- outlier_reasons(fit, newdata = within(data[1, ], errors <- 3))
  expect_identical(c(reason$column, reason$value, reason$expected), c("errors", "3", "0"))
})
