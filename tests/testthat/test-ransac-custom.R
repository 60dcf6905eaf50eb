test_that("a line made of R functions gives the built-in answer", {
  set.seed(1)
  for (threshold in list(NULL, 35)) {
    fit <- ransac_custom(two_trends, fit_line, line_residuals, 2, threshold)
    expect_equal(unname(coef(fit)), c(-7.29538489, 3.12758957), tolerance = 1e-8)
    expect_identical(flagged(fit), 86:100)
    expect_equal(predict(fit, two_trends), predict(fit))
  }
})

test_that("a circle is found among as many stray points", {
  set.seed(2)
  angle <- runif(100, 0, 2 * pi)
  points <- rbind(
    cbind(50 + 30 * cos(angle), 40 + 30 * sin(angle)) + rnorm(200, sd = 0.5),
    matrix(runif(200, 0, 100), 100)
  )
  fit <- ransac_custom(
    points,
    fit_circle,
    function(m, p) abs(sqrt(colSums((t(p) - m[1:2])^2)) - m[3]),
    3
  )
  expect_equal(coef(fit), c(50, 40, 30), tolerance = 0.01)
})

test_that("a circle is found among 70% clutter", {
  found <- for_seeds(10, function() {
    angle <- runif(90, 0, 2 * pi)
    points <- rbind(
      cbind(50 + 30 * cos(angle), 45 + 30 * sin(angle)) + rnorm(180, sd = 0.6),
      matrix(runif(420, 0, 100), 210)
    )
    off <- function(m, p) sqrt(colSums((t(p) - m[1:2])^2)) - m[3]
    coef(ransac_custom(points, fit_circle, off, 3))
  })
  expect_lt(max(abs(found - c(50, 45, 30))), 1)
})

test_that("nls() works although it fails on many samples", {
  set.seed(3)
  data <- data.frame(t = seq(0, 5, length.out = 40))
  data$y <- replace(10 * exp(-0.7 * data$t) + rnorm(40, sd = 0.1), 1:8 * 5, 12)
  fit <- ransac_custom(
    data,
    function(d) nls(y ~ a * exp(-b * t), d, start = list(a = 8, b = 1)),
    function(model, d) d$y - predict(model, d),
    3,
    max_trials = 60
  )
  expect_equal(coef(fit), c(a = 10, b = 0.7), tolerance = 0.03)
  expect_true(all(1:8 * 5 %in% flagged(fit)))
})

test_that("rounded data, unsigned residuals and unused columns do not mislead it", {
  set.seed(1)
  sepals <- data.frame(x = iris$Sepal.Length, y = iris$Sepal.Width)
  expect_lte(flagged_share(ransac_custom(sepals, fit_line, line_residuals, 2)), 0.03)

  set.seed(1)
  data <- data.frame(x = runif(200, 0, 10))
  data$y <- c(1 + 2 * data$x[1:100] + rnorm(100), runif(100, -1, 23))
  fit <- ransac_custom(data, fit_line, function(model, d) abs(line_residuals(model, d)), 2)
  expect_lt(abs(coef(fit)[[2]] - 2), 0.2)

  data <- data.frame(x = runif(100), 1.7e12 + outer(1:100, 1:3))
  data$y <- 2 * data$x + rnorm(100, sd = 0.01) + 0.5 * (1:100 <= 10)
  expect_identical(head(flagged(ransac_custom(data, fit_line, line_residuals, 2)), 10), 1:10)
})

test_that("an exact custom model flags its errors and nothing else", {
  set.seed(5)
  data <- data.frame(x = runif(60, 0, 10))
  data$y <- 1000 + 0.3 * data$x
  expect_length(flagged(ransac_custom(data, fit_line, line_residuals, 2)), 0)
  data$y[1:12] <- runif(12, 995, 1008)
  expect_identical(flagged(ransac_custom(data, fit_line, line_residuals, 2)), 1:12)
})

test_that("incomplete rows keep their place", {
  set.seed(4)
  data <- two_trends
  data$y[5] <- NA
  table <- as.data.frame(ransac_custom(data, fit_line, line_residuals, 2))
  expect_identical(which(is.na(table$score)), 5L)
  expect_identical(which(table$outlier), 86:100)
})

test_that("faults in the user's functions are reported cleanly", {
  expect_refusal(
    ransac_custom(two_trends, function(d) stop("no {luck}"), line_residuals, 2),
    "in `fit` was: no \\{luck\\}"
  )
  expect_refusal(
    ransac_custom(two_trends, fit_line, function(m, d) stop("oops"), 2),
    "in `residuals` was: oops"
  )
  expect_refusal(ransac_custom(two_trends, function(d) NULL, line_residuals, 2), "returned NULL")
  expect_refusal(ransac_custom(two_trends, fit_line, function(m, d) 1:3, 2), "each of the 100 rows")
  calls <- 0
  tiring <- function(model, data) {
    if ((calls <<- calls + 1) > 30) "text" else line_residuals(model, data)
  }
  expect_refusal(ransac_custom(two_trends, fit_line, tiring, 2), "must return a number")
  expect_refusal(ransac_custom(two_trends, 1, line_residuals, 2), "`fit` must be a function")
  expect_refusal(ransac_custom(two_trends, fit_line, 1, 2), "`residuals` must be a function")
  expect_refusal(ransac_custom(two_trends, fit_line, line_residuals), "`sample_size` is missing")
})
