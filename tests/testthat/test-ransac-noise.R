noise_line <- function(fit) overview(fit)$facts[["Noise"]]

test_that("clean samples keep their rows, whatever the shape of their noise", {
  noises <- list(
    funnel = function(x) rnorm(length(x), sd = 0.3 * x),
    exponential = function(x) rexp(length(x)),
    lognormal = function(x) rlnorm(length(x)),
    t3 = function(x) rt(length(x), 3),
    bent = function(x) rnorm(length(x)) + (x - 25)^2 / 150
  )
  runs <- c("30" = 300, "100" = 40, "400" = 20, "20000" = 2)
  for (name in names(noises)) {
    for (rows in names(runs)) {
      shares <- for_seeds(runs[[rows]], function() {
        x <- runif(as.integer(rows), 1, 50)
        flagged_share(ransac(x, 3 * x + noises[[name]](x)))
      })
      expect_lte(mean(shares), 0.02, label = paste(name, rows))
      expect_lte(max(shares), if (rows == "30") 1 else 0.15, label = paste(name, rows))
    }
  }
})

test_that("plain outliers are not taken for a tail", {
  found <- function(rows, shifts) {
    mean(for_seeds(40, function() {
      x <- runif(rows)
      fit <- ransac(x, x + c(shifts(), rnorm(rows))[seq_len(rows)])
      mean(seq_along(shifts()) %in% flagged(fit))
    }))
  }
  for (rows in c(20, 50, 200)) {
    expect_gte(found(rows, function() 7), 0.95)
    expect_gte(found(rows, function() runif(rows / 10, 8, 16)), 0.95)
    expect_gte(found(rows, function() runif(0.3 * rows, 10, 20)), 0.95)
  }
})

test_that("a heavy tail does not cover a row far beyond its end", {
  x <- (1:300 * 37) %% 101
  noise <- qt(ppoints(300, a = 0), 3)
  fit <- ransac(x, 2 * x + noise)
  expect_match(noise_line(fit), "heavy-tailed")
  expect_length(flagged(fit), 0)
  expect_identical(flagged(ransac(x, 2 * x + replace(noise, 150, 2.1 * max(noise)))), 150L)
  skip_if_not_installed("MASS")
  expect_identical(flagged(ransac(NW.Hnd ~ Wr.Hnd, MASS::survey)), 3L)
})

test_that("gross outliers do not hide moderate ones", {
  set.seed(1)
  x <- runif(300)
  fit <- ransac(x, x + c(rep(-9999, 60), rnorm(30, 10), rnorm(210)))
  expect_identical(flagged(fit), 1:90)
})

test_that("the noise that is found is the noise that was made", {
  set.seed(2)
  data <- data.frame(x = runif(20000, 1, 10), z = runif(20000))
  fit_to <- function(errors, ...) ransac(y ~ x + z, cbind(data, y = data$z + errors), ...)

  normal <- fit_to(rnorm(20000, sd = 2))
  expect_identical(noise_line(normal), "normal, with one spread for all rows")
  expect_equal(normal$threshold, 2 * qnorm(1 - 0.0002), tolerance = 0.02)
  expect_identical(scores(normal), unname(abs(residuals(normal))))

  heavy <- fit_to(rt(20000, 3))
  expect_identical(noise_line(heavy), "heavy-tailed, with one spread for all rows")
  expect_equal(heavy$threshold, qt(1 - 0.0002, 3), tolerance = 0.03)

  skewed <- fit_to(abs(rnorm(20000)) * sample(c(-3, 1), 20000, TRUE, c(3, 1)))
  expect_match(noise_line(skewed), "^skewed towards low values, with one")
  expect_equal(skewed$noise$scales, c(3, 1), tolerance = 0.05)

  widening <- rnorm(20000, sd = data$x)
  funnel <- fit_to(widening)
  expect_match(noise_line(funnel), "^normal, with a spread that varies [0-9.]+-fold with x$")
  widths <- abs(residuals(funnel)) / scores(funnel)
  expect_lt(max(abs(log(widths / (data$x / 5.5)))), 0.25)

  plain <- fit_to(widening, noise = "normal")
  expect_identical(noise_line(plain), "normal, with one spread for all rows")
  expect_identical(scores(plain), unname(abs(residuals(plain))))
})

test_that("an outlier at a funnel's narrow end is found, in fitted and in new rows", {
  set.seed(3)
  data <- data.frame(x = c(3, runif(399, 1, 50)))
  data$y <- 3 * data$x + c(15, rnorm(399, sd = 0.3 * data$x[-1]))
  new <- data.frame(x = c(3, 45), y = 3 * c(3, 45) + 15)
  for (fit in list(ransac(y ~ x, data), ransac_custom(data, fit_line, line_residuals, 2))) {
    expect_identical(flagged(fit), 1L)
    expect_identical(predict(fit, new, type = "outlier"), c(TRUE, FALSE))
    expect_equal(scores(fit, data), scores(fit))
    expect_equal(unname(coef(fit)), unname(coef(lm(y ~ x, data[-1, ]))))
  }
})

test_that("noise that grows along the trend, or differs by group, is not cut down to its core", {
  shares <- for_seeds(40, function() {
    x <- runif(400, 1, 50)
    flagged_share(ransac(x, 3 * x + rnorm(400, sd = 0.3 * x)))
  })
  expect_lte(max(shares), 0.05)
  expect_lt(length(flagged(ransac(weight ~ Time, ChickWeight))), 20)
  skip_if_not_installed("carData")
  shares <- for_seeds(10, function() {
    flagged_share(ransac(salary ~ rank, carData::Salaries, max_trials = 1200))
  })
  expect_lte(max(shares), 0.03)
})

test_that("every instruction level finds the same noise", {
  set.seed(4)
  x <- runif(333, 1, 9)
  y <- c(runif(30, -90, 90), x[-(1:30)] * rlnorm(303, sd = 0.7))
  expected <- ransac(x, y)
  at_every_level(function(threads) {
    expect_equal(scores(ransac(x, y, threads = threads)), scores(expected), tolerance = 1e-5)
  })
})

test_that("ties and heaps do not pass for a fit", {
  set.seed(1)
  x <- rnorm(500)
  heaped <- ransac(x, pmax(1, 0.8 + 0.6 * x + rnorm(500, sd = 0.7)))
  expect_gt(coef(heaped)[[2]], 0.15)
  expect_lte(flagged_share(heaped), 0.05)

  expect_lt(length(flagged(ransac(x, sqrt(rpois(500, 0.6))))), 10)
  expect_length(flagged(suppressMessages(ransac(x, rbinom(500, 1, 0.2)))), 0)
  expect_lte(flagged_share(ransac(dist ~ speed, within(cars, dist[50] <- mean(dist[-50])))), 0.08)
  # German life expectancy, from Gapminder (CC BY). Three of the points are in line.
  years <- c(67.5, 69.1, 70.3, 70.8, 71, 72.5, 73.8, 74.847, 76.07, 77.34, 78.67, 79.406)
  expect_length(flagged(ransac(1:12, years)), 0)

  skip_if_not_installed("MASS")
  expect_lt(length(flagged(ransac(Height ~ Wr.Hnd + Sex, MASS::survey))), 5)
  expect_lt(length(flagged(ransac(Wr.Hnd ~ NW.Hnd + Pulse, MASS::survey))), 10)
  expect_lt(length(flagged(ransac(lage ~ base + trt, MASS::epil))), 20)
  skip_if_not_installed("carData")
  expect_lte(flagged_share(ransac(Blair ~ age, carData::BEPS)), 0.01)
})

test_that("a response with few values is recovered from among gross outliers", {
  records <- list(round, function(y) round(y / 2), function(y) as.double(y > 0))
  for (record in records) {
    errors <- for_seeds(10, function() {
      x <- rnorm(300)
      y <- record(0.5 * x + rnorm(300))
      clean <- lm(y ~ x)
      y[1:90] <- runif(90, -10, 40)
      max(abs(coef(ransac(x, y)) - coef(clean))) / sigma(clean)
    })
    expect_lt(max(errors), 0.75)
  }
})

test_that("an exact trend with a few like errors is not taken for rounding", {
  for (errors in list(c(10, 10), c(50, -50), c(5, 10, 10, 5, 20, 7))) {
    rows <- 3L * seq_along(errors)
    expect_identical(flagged(ransac(1:20, 2 * 1:20 + replace(double(20), rows, errors))), rows)
  }
})

test_that("a curve with flat stretches at both ends keeps a threshold near its noise", {
  set.seed(5)
  for (flat in 2:3) {
    x <- runif(300, 0, 10)
    clip <- function(values) pmin(pmax(values, flat), 10 - flat)
    y <- clip(x + rnorm(300, sd = 0.1))
    fits <- list(
      ransac(y ~ x),
      ransac(y ~ clip(x)),
      ransac(clip(x), clip(x) + rnorm(300, sd = 0.1))
    )
    for (fit in fits) {
      expect_gt(fit$threshold, 0.2)
      expect_lt(fit$threshold, 0.5)
    }
  }
})

test_that("the copies in a bootstrap sample are not evidence", {
  collapses <- for_seeds(40, function() {
    x <- normal(50, 6)
    data <- data.frame(y = rowSums(x) + rnorm(50), x)
    flagged_share(ransac(y ~ ., data[sample(50, replace = TRUE), ])) > 0.2
  })
  expect_lte(mean(collapses), 0.05)
})

test_that("weights standardise the residuals, of fitted and of new rows", {
  set.seed(1)
  data <- data.frame(x = rep(c(1, 2, 5, 10, 20, 50, 100, 200, 500, 1000), each = 3))
  data$y <- 10 * data$x * (1 + rnorm(30, 0, 0.03)) * replace(rep(1, 30), 4, 1.6)
  weights <- 1 / data$x^2
  fit <- ransac(y ~ x, data, weights = 1 / x^2)
  expect_identical(flagged(fit), 4L)
  expect_equal(scores(fit), unname(abs(residuals(fit))) * sqrt(weights / median(weights)))
  expect_equal(scores(fit, data), scores(fit))
  expect_equal(scores(ransac(y ~ x, data, weights = 1e9 / x^2)), scores(fit))

  plain <- ransac(data$x, data$y, weights = weights)
  expect_equal(scores(plain, data, weights = weights), scores(fit))
  expect_equal(scores(plain, data), unname(abs(residuals(fit))))
})

test_that("the kind of noise is checked", {
  expect_refusal(
    ransac(y ~ x, two_trends, noise = "t"),
    "`noise` must be one of \"auto\" or \"normal\""
  )
})
