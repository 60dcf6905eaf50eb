# Samples of each kind that the search treats in its own way.
samples <- withr::with_seed(1, {
  x <- runif(200, 1, 50)
  spoil <- function(y, count) replace(y, seq_len(count), runif(count, -100, 250))
  list(
    outliers = data.frame(x, y = spoil(3 * x + rnorm(200), 70)),
    minority = data.frame(x, y = spoil(3 * x + rnorm(200), 140)),
    funnel = data.frame(x, y = spoil(3 * x + rnorm(200, sd = 0.1 * x), 5)),
    skewed = data.frame(x, y = spoil(3 * x + rlnorm(200), 5)),
    ratings = data.frame(x, y = spoil(round(3 + rnorm(200, sd = 0.7)), 5)),
    floor = data.frame(x, y = spoil(pmax(0, x / 40 - 0.8 + rnorm(200)), 2)),
    cars = data.frame(x = cars$speed, y = cars$dist),
    two_trends = two_trends[1:2]
  )
})

expect_same_flags <- function(other_flags) {
  for (name in names(samples)) {
    data <- samples[[name]]
    expect_equal(other_flags(data), flagged(ransac(y ~ x, data)), label = name)
  }
}

test_that("adding a trend to the response moves the coefficients and nothing else", {
  for (name in names(samples)) {
    data <- samples[[name]]
    fit <- ransac(y ~ x, data)
    moved <- ransac(y ~ x, transform(data, y = y - 7 - pi * x))
    expect_identical(flagged(moved), flagged(fit), label = name)
    expect_equal(coef(moved), coef(fit) - c(7, pi), label = name)
  }
})

test_that("an offset changes no flag", {
  expect_same_flags(function(data) flagged(ransac(y ~ x + offset(pi * x), data)))
})

test_that("units change no flag", {
  expect_same_flags(function(data) flagged(ransac(1e6 + data$x / 2.54, 7e-9 * (data$y + 32))))
  expect_same_flags(function(data) flagged(ransac(-data$x, -data$y)))
  y <- c(5, 5, 4.9, 5, 5.1, 5, 5, 5, 5.7)
  expect_identical(flagged(ransac(1:9, y)), flagged(ransac(1:9, 2.54 * y)))
})

test_that("neither the seed nor the order of the rows changes a score", {
  set.seed(2)
  x <- normal(3000, 5)
  large <- data.frame(x, y = rowSums(x) + rt(3000, 3))
  for (data in c(samples, list(large))) {
    order <- sample(nrow(data))
    expect_equal(scores(ransac(y ~ ., data[order, ])), scores(ransac(y ~ ., data))[order])
  }
  before <- .Random.seed
  ransac(y ~ ., large)
  expect_identical(.Random.seed, before)
})

test_that("the objective, and not the luck of the draw, decides the flags", {
  set.seed(3)
  for (run in 1:3) {
    expect_same_flags(function(data) flagged(ransac(y ~ x, data, max_trials = 400)))
  }
})

test_that("repeating all rows changes no flag", {
  for (times in c(2, 20)) {
    expect_same_flags(function(data) {
      rows <- rep(seq_len(nrow(data)), times)
      unique(rows[flagged(ransac(y ~ x, data[rows, ]))])
    })
  }
  expect_lte(flagged_share(ransac(mpg ~ wt + hp, mtcars[rep(1:32, 100), ])), 0.1)
})

test_that("one imputed cell changes next to nothing else", {
  for (name in names(samples)) {
    data <- samples[[name]]
    before <- flagged(ransac(y ~ x, data))
    data$y[50] <- mean(data$y[-50])
    after <- flagged(ransac(y ~ x, data))
    expect_lte(length(setdiff(union(before, after), c(intersect(before, after), 50))), 1, name)
  }
})

test_that("a custom line gets the flags of the built-in one, whatever columns it leaves unused", {
  set.seed(4)
  custom <- function(data) flagged(ransac_custom(data, fit_line, line_residuals, 2))
  expect_same_flags(custom)
  expect_same_flags(function(data) {
    custom(cbind(data, t1 = 1.7e12 + data$x, t2 = 1.7e12, t3 = 1e15, tiny = 1e-30))
  })
})
