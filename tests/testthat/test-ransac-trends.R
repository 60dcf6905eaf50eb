test_that("two trends are found, and each row gets its own", {
  fit <- ransac_trends(y ~ x, two_trends)
  expect_identical(as.data.frame(fit)$trend, as.integer(two_trends$trend))
  second <- lm(y ~ x, two_trends[86:100, ])
  expect_equal(coef(fit)[2, ], coef(second))
  expect_equal(predict(fit, trend = 2), unname(predict(second, two_trends)))
  expect_equal(predict(fit, 80), sum(coef(fit)[1, ] * c(1, 80)))
  expect_identical(
    predict(fit, data.frame(x = 80, y = c(240, 100, 900)), type = "trend"),
    c(1L, 2L, NA)
  )
  expect_identical(flagged(ransac_trends(y ~ x, two_trends, max_trends = 1)), 86:100)
})

test_that("noise is not a trend", {
  set.seed(1)
  noises <- list(
    normal = function() rnorm(300),
    heavy = function() rt(300, 2),
    skewed = function() rexp(300),
    scattered = function() c(rnorm(200), runif(100, -40, 40)),
    cloud = function() c(rnorm(200), rnorm(100, sd = 20))
  )
  for (name in names(noises)) {
    found <- replicate(10, {
      x <- runif(300, 0, 20)
      glance(ransac_trends(y ~ x, data.frame(x, y = 3 * x + noises[[name]]())))$trends
    })
    expect_identical(unique(found), 1L, label = name)
  }
})

test_that("three crossing lines are found among scattered outliers", {
  set.seed(2)
  x <- runif(400, -10, 10)
  y <- c(rep(c(2, -1, 0.3), c(150, 120, 80)) * x[1:350] + rnorm(350, sd = 0.2), runif(50, -20, 20))
  fit <- ransac_trends(y ~ x, max_trends = 5)
  expect_equal(unname(coef(fit)[, 2]), c(2, -1, 0.3), tolerance = 0.02)
})

test_that("none of five to seven parallel lines is lost", {
  set.seed(3)
  for (count in rep(5:7, 4)) {
    line <- rep(seq_len(count), 40)
    x <- runif(length(line), 0, 10)
    y <- 3 * x + 10 * line + rnorm(length(line), sd = 0.5)
    fit <- ransac_trends(y ~ x, max_trends = 10)
    found <- round(coef(fit)[, 1] / 10)
    expect_equal(sort(unname(found)), seq_len(count))
    expect_gt(mean((found[predict(fit, type = "trend")] == line) %in% TRUE), 0.97)
  }
})

test_that("the pieces of a broken line are trends", {
  set.seed(4)
  x <- runif(300, 0, 9)
  y <- 2 * abs(abs(x - 6) - 3) + rnorm(300, sd = 0.1)
  expect_equal(sort(unname(coef(ransac_trends(y ~ x))[, 2])), c(-2, -2, 2), tolerance = 0.05)
})

test_that("bad arguments are named", {
  expect_refusal(ransac_trends(two_trends), "`formula` must be a formula")
  expect_refusal(ransac_trends(y ~ x, two_trends, treshold = 3), "Did you mean `threshold`")
  expect_refusal(predict(ransac_trends(y ~ x, two_trends), trend = 3), "at most 2")
})
