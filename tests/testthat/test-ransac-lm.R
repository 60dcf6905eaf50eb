mixed_data <- function(n = 240) {
  set.seed(1)
  data <- data.frame(
    x = runif(n, 1, 5),
    z = rnorm(n),
    w = runif(n, 0.5, 2),
    on = runif(n) < 0.5,
    g = factor(sample(c("a", "b", "c"), n, TRUE), c("a", "unused", "b", "c")),
    word = sample(c("p", "q"), n, TRUE),
    day = as.Date("2024-01-01") + sample(300, n, TRUE)
  )
  data$y <- 20 +
    data$x +
    data$z +
    (data$g == "b") +
    rnorm(n, sd = 0.3) +
    40 * (seq_len(n) %% 10 == 0)
  data
}

test_that("any formula gives lm's answers on the inliers", {
  data <- mixed_data()
  formulas <- list(
    y ~ x + z,
    y ~ x * g + z,
    y ~ poly(x, 2) + z,
    y ~ splines::ns(x, 3) + z,
    log(y) ~ log(x) + z,
    y ~ x + offset(z),
    y ~ 0 + g + x + z,
    y ~ 1,
    y ~ x + I(2 * x) + z,
    y ~ on + word + day + x,
    y ~ . - day - w
  )
  for (formula in formulas) {
    fit <- ransac(formula, data, weights = w)
    data$inlier <- !as.data.frame(fit)$outlier
    expect_false(any(data$inlier[1:24 * 10]))
    expected <- lm(formula(fit), data, subset = inlier, weights = w)
    data$inlier <- NULL
    expect_equal(coef(fit), coef(expected))
    expect_equal(vcov(fit), vcov(expected))
    expect_equal(confint(fit, level = 0.9), confint(expected, level = 0.9))
    expect_equal(
      glance(fit)[c("sigma", "df.residual")],
      data.frame(sigma = sigma(expected), df.residual = df.residual(expected))
    )
    expect_equal(residuals(fit)[names(residuals(expected))], residuals(expected))
    quietly <- if (anyNA(coef(fit))) suppressWarnings else identity
    for (interval in c("confidence", "prediction")) {
      expect_equal(
        quietly(predict(fit, data[1:7, ], interval = interval, se.fit = TRUE, weights = 2)),
        suppressWarnings(predict(
          expected,
          data[1:7, ],
          interval = interval,
          se.fit = TRUE,
          weights = 2
        )),
        ignore_attr = TRUE
      )
    }
    expect_equal(quietly(predict(fit, data)), predict(fit))
    expect_equal(scores(fit, data), scores(fit))
  }
})

test_that("the tables match lm's summary", {
  fit <- ransac(y ~ x, two_trends)
  expected <- summary(lm(y ~ x, two_trends[1:85, ]))
  expect_equal(coef(summary(fit)), coef(expected))
  expect_equal(glance(fit)$r.squared, expected$r.squared)
  expect_equal(tidy(fit, conf.int = TRUE)$conf.high, unname(confint(fit)[, 2]))
  expect_identical(rownames(confint(fit, "x")), "x")
  expect_identical(nobs(fit), 100L)
  expect_equal(model.matrix(fit), model.matrix(y ~ x, two_trends))
  expect_equal(
    predict(fit, interval = "prediction"),
    predict(fit, two_trends, interval = "prediction")
  )
})

test_that("subset, na.action and zero weights keep every row in its place", {
  data <- mixed_data()
  data$x[c(2, 7)] <- NA
  data$w[3] <- 0
  fit <- ransac(y ~ x + z, data, subset = g != "c", weights = w)
  expect_identical(is.na(scores(fit)), is.na(data$x) | data$g == "c")
  expect_equal(predict(fit)[!is.na(scores(fit))], predict(fit, data)[!is.na(scores(fit))])
  for (action in list(na.omit, na.exclude)) {
    ours <- ransac(y ~ x + z, data, subset = -(9:20), weights = w, na.action = action)
    theirs <- lm(y ~ x + z, data, subset = -(9:20), weights = w, na.action = action)
    expect_identical(is.na(fitted(ours)), is.na(fitted(theirs)))
    expect_identical(nobs(ours), nobs(theirs))
  }
  expect_identical(nobs(ransac(y ~ z, data, subset = as.character(1:50))), 50L)
  expect_refusal(ransac(y ~ x, data, na.action = na.fail), "Row 2 is incomplete")
  expect_refusal(ransac(y ~ x, data, subset = c(TRUE, FALSE)), "`subset`")
})

test_that("timestamps keep their digits", {
  set.seed(2)
  seconds <- sort(runif(200, 0, 60))
  data <- data.frame(
    time = as.POSIXct("2025-06-01", tz = "UTC") + seconds,
    y = 2 * seconds + rnorm(200)
  )
  fit <- ransac(y ~ time, data)
  control <- ransac(seconds, data$y)
  expect_equal(coef(fit)[[2]], coef(control)[[2]], tolerance = 1e-7)
  expect_equal(
    predict(fit, data, interval = "confidence"),
    predict(control, seconds, interval = "confidence"),
    tolerance = 1e-6
  )
  expect_refusal(
    predict(fit, data.frame(time = Sys.Date())),
    "`time` has the type date in `newdata`"
  )
})

test_that("every way to call it gives the same fit", {
  x <- two_trends$x
  y <- two_trends$y
  fit <- ransac(y ~ x, two_trends)
  others <- list(
    ransac(data = two_trends, formula = y ~ x),
    ransac("y ~ x", two_trends),
    ransac(y ~ x),
    ransac(y ~ x, list(x = x, y = y)),
    ransac(x, y),
    ransac(x = x, y = y),
    ransac(x = x, y),
    ransac(two_trends["x"], two_trends["y"]),
    update(fit, threshold = 35)
  )
  for (other in others) {
    expect_equal(coef(other), coef(fit))
    expect_equal(scores(other, data.frame(y, x)), scores(fit))
    expect_identical(deparse(formula(other)), "y ~ x")
  }
  both <- cbind(x, x^2)
  expect_equal(predict(ransac(y ~ both), list(both = both[1:3, ])), predict(ransac(both, y))[1:3])
  expect_named(coef(update(fit, . ~ . + I(x^2))), c("(Intercept)", "x", "I(x^2)"))
})

test_that("new data is checked", {
  data <- mixed_data()
  x <- data$x # a stale copy must not stand in for a missing column
  fit <- ransac(y ~ x + g, data)
  expect_refusal(predict(fit, data["g"]), "lacks the column `x`")
  expect_refusal(
    predict(fit, data.frame(x = 1, g = "unused")),
    "`g` of `newdata` has a level .*\"unused\""
  )
  expect_refusal(predict(fit, data[c("x", "g")], type = "score"), "lacks the column `y`")
  expect_identical(predict(fit, data[0, ]), double())
  expect_identical(
    is.na(predict(fit, data.frame(x = c(1, NA, 1), g = c("a", "a", NA)))),
    c(FALSE, TRUE, TRUE)
  )
  expect_identical(predict(fit, data.frame(x = NA, g = "a")), NA_real_)
  expect_named(augment(fit, newdata = data[c("x", "g")]), c("x", "g", ".fitted"))
})

test_that("geom_smooth() can use it", {
  skip_if_not_installed("ggplot2")
  plot <- ggplot2::ggplot(two_trends, ggplot2::aes(x, y)) +
    ggplot2::geom_smooth(method = ransac, formula = y ~ x)
  line <- ggplot2::layer_data(plot)
  expect_equal(line$y, -7.29538489 + 3.12758957 * line$x)
  expect_true(all(line$ymin < line$y))
})

test_that("a factor of many levels gives least squares on the inliers", {
  set.seed(9)
  data <- data.frame(x = rnorm(1500), g = gl(60, 1, 1500), h = gl(3, 500), w = runif(1500, 1, 2))
  data$y <- data$x + rnorm(60)[data$g] + rnorm(1500) + 30 * (1:1500 %% 97 == 0)
  for (formula in c(y ~ x + g + h, y ~ 0 + g + x, y ~ h + g:x)) {
    fit <- suppressWarnings(ransac(formula, data, weights = w))
    expect_true(all(which(1:1500 %% 97 == 0) %in% flagged(fit)))
    expected <- lm(formula, data[-flagged(fit), ], weights = w)
    expect_equal(coef(fit), coef(expected), tolerance = 1e-10)
    expect_equal(vcov(fit), vcov(expected), tolerance = 1e-10)
  }
})
