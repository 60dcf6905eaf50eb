# Plain cases that RANSAC must get right with its defaults.

test_that("a code for a missing value hides no other outlier", {
  for (code in 10^(3:8) - 1) {
    coded <- within(two_trends, y[1] <- code)
    expect_true(all(c(1, 86:100) %in% flagged(ransac(y ~ x, coded))))
    expect_true(all(86:100 %in% flagged(ransac_custom(coded, fit_line, line_residuals, 2))))
    expect_true(all(c(1, 86:100) %in% flagged(ransac(y ~ x, within(two_trends, x[1] <- code)))))
    expect_identical(nrow(coef(ransac_trends(y ~ x, coded))), 2L)
  }
})

test_that("a few typed values get the plain verdict", {
  for (y in list(c(8.1, 8.5, 8.9, 9.9, 10, 10.1, 10.2, 10.3), c(3, 3, 3, 3, 2.9))) {
    expect_length(flagged(ransac(y ~ 1)), 0)
  }
  typed <- ransac(1:10, c(2, 4, 5, 8, 10, 13, 14, 16, 40, 20))
  expect_identical(flagged(typed), 9L)
  expect_gt(typed$threshold, 1)
})

test_that("clean lines of few rows seldom get a flag, and never a tiny p-value", {
  for (rows in c(6, 10, 20)) {
    found <- for_seeds(300, function() {
      result <- as.data.frame(ransac(seq_len(rows), rnorm(rows)))
      c(any(result$outlier), min(result$p_value) < 1e-6)
    })
    expect_lte(mean(found[1, ]), 0.07)
    expect_lte(mean(found[2, ]), 0.01)
  }
})

test_that("a tangent to a curve is no consensus, and a run at one end is called a bend", {
  for (curve in list(function(x) x^2, exp, log)) {
    shares <- for_seeds(5, function() {
      x <- runif(120, 1, 3)
      flagged_share(ransac(x, curve(x)))
    })
    expect_lte(max(shares), 0.15)
  }
  set.seed(1)
  saturating <- ransac(1:12, c(1:8, 8.5, 8.8, 8.9, 9) + rnorm(12, sd = 0.03))
  expect_match(overview(saturating)$facts[["Bend"]], "highest x, so the trend may bend")
  expect_false("Bend" %in% names(overview(ransac(stack.loss ~ ., stackloss))$facts))
})

test_that("a heap of rows at the origin is no consensus", {
  shares <- for_seeds(5, function() {
    hours <- rbinom(1000, 1, 0.65) * sample(c(10, 20, 30, 40, 40, 40, 45, 50, 60), 1000, TRUE)
    flagged_share(ransac(cbind(runif(1000, 16, 90), hours * rlnorm(1000, 0, 0.8)), hours))
  })
  expect_lte(max(shares), 0.1)
})

test_that("standards over three decades are judged by their relative error", {
  x <- c(1, 2, 5, 10, 20, 50, 100, 200, 500, 1000)
  has_flag <- for_seeds(100, function() length(flagged(ransac(x, 2 * x * rnorm(10, 1, 0.03)))) > 0)
  expect_lte(mean(has_flag), 0.15)

  data <- data.frame(x = rep(x, 2))
  data$y <- 2 * data$x * replace(1 + 0.03 * sin(2 * 1:20), 4, 1.5)
  fit <- ransac(y ~ x, data)
  expect_identical(flagged(fit), 4L)
  expect_match(overview(fit)$facts[["Noise"]], "in proportion to the fitted value")
  expect_equal(coef(fit), coef(lm(y ~ x, data[-4, ])))
  expect_equal(scores(fit, data), scores(fit))
  expect_identical(flagged(ransac(-data$x, -1000 * data$y)), 4L)
})

test_that("the sign of a predictor changes no flag in large data", {
  for (draw in list(rlnorm, seq_len)) {
    is_same <- for_seeds(8, function() {
      x <- draw(3000)
      y <- log(x) + rt(3000, 4)
      identical(flagged(ransac(x, y)), flagged(ransac(-x, y)))
    })
    expect_true(all(is_same))
  }
})

test_that("a few points that all lie on a shape are that shape", {
  angle <- 1:6
  expect_length(flagged(ransac_shapes(cbind(1:7, 2 * 1:7), "line")), 0)
  expect_length(flagged(ransac_shapes(cbind(cos(angle), sin(angle)), "circle")), 0)
  expect_length(flagged(ransac_shapes(cbind(1:4, c(2.1, 3.9, 6.2, 8)), threshold = 0.5)), 0)
})

test_that("as_lm() holds the inliers alone", {
  skip_if_not_installed("car")
  skip_if_not_installed("sandwich")
  withr::local_pdf(NULL)
  data <- cbind(two_trends, z = sin(1:100), site = gl(10, 1, 100))
  fit <- ransac(y ~ x + z, data)
  inliers <- data[-flagged(fit), ]
  theirs <- do.call(lm, list(y ~ x + z, inliers))
  questions <- list(
    function(model) termplot(model, plot = FALSE),
    function(model) car::ncvTest(model)$p,
    function(model) car::linearHypothesis(model, "z = 0")$F
  )
  for (ask in questions) {
    expect_equal(ask(fit), ask(theirs))
  }
  questions <- c(
    questions,
    function(model) coef(update(model, subset = -1)),
    function(model) sandwich::vcovCL(model, cluster = ~site),
    if (requireNamespace("parameters", quietly = TRUE)) {
      function(model) parameters::model_parameters(model)$SE
    }
  )
  for (ask in questions) {
    expect_equal(ask(as_lm(fit)), ask(theirs))
  }
})

test_that("a log-log fit is plotted on the model's scale", {
  withr::local_pdf(NULL)
  plot(ransac(log(dist) ~ log(speed), cars))
  expect_equal(par("usr")[1:2], extendrange(log(cars$speed), f = 0.04))
})
