test_that("the classic rules give their textbook values", {
  set.seed(1)
  x <- normal(300, 3) * rep(1:3, each = 300)
  expect_equal(parzen(x, "scott")$bandwidth, apply(x, 2, sd) * 300^(-1 / 7))
  expect_equal(parzen(x, "silverman")$bandwidth, apply(x, 2, sd) * (4 / 5 / 300)^(1 / 7))
  expect_equal(parzen(x[, 1], "sj")$bandwidth, bw.SJ(x[, 1]), tolerance = 0.01)
  expect_equal(parzen(x, "scott", metric = "mahalanobis")$bandwidth, cov(x) * 300^(-2 / 7))
  # The Epanechnikov kernel's standard deviation is its radius over sqrt(5).
  expect_equal(
    parzen(x[, 1], "scott", "epanechnikov")$bandwidth,
    sd(x[, 1]) * 300^(-1 / 5) * sqrt(5)
  )
})

test_that("cv maximises the leave-one-out likelihood", {
  set.seed(2)
  x <- matrix(c(rnorm(100), rnorm(100, 6)))
  best <- optimize(function(h) sum(direct_log_density(x, h)), c(0.05, 3), maximum = TRUE)$maximum
  expect_equal(parzen(x, "cv")$bandwidth, best, tolerance = 0.02)
})

test_that("every rule follows the units", {
  set.seed(3)
  x <- normal(80, 2)
  for (rule in bandwidth_rules) {
    rescaled <- x * rep(c(1000, 1e-6), each = 80) + rep(c(1e6, 0), each = 80)
    expect_relative(
      parzen(rescaled, rule)$bandwidth,
      parzen(x, rule)$bandwidth * c(1000, 1e-6),
      1e-6,
      rule
    )
  }
  values <- c(1, 2, 4, 7, 11, 16)
  expect_equal(parzen(1000 * values)$bandwidth, 1000 * parzen(values)$bandwidth)
  expect_identical(flagged(parzen(1000 * values)), flagged(parzen(values)))
})

test_that("every rule survives ties, mostly zero columns, collinear columns and a far row", {
  set.seed(4)
  z <- rnorm(300)
  sets <- list(
    ties = cbind(round(z)),
    zeros = cbind(z, rexp(300) * (runif(300) < 0.1)),
    collinear = cbind(z, 2 * z, rnorm(300)),
    constant = cbind(z, 7)
  )
  for (rule in bandwidth_rules) {
    for (name in names(sets)) {
      for (metric in c("euclidean", "mahalanobis")) {
        x <- unname(sets[[name]])
        clean <- parzen(x, rule, metric = metric)
        expect_true(all(is.finite(scores(clean))))
        expect_gt(column_widths(clean)[1], 0.03)
        far <- parzen(rbind(x, 1e8), rule, metric = metric)
        expect_identical(which.max(scores(far)), 301L)
        if (name != "constant") {
          expect_relative(column_widths(far), column_widths(clean), 0.5, paste(rule, name, metric))
        }
      }
    }
  }
})

test_that("the automatic bandwidth draws a sensible curve in one dimension", {
  set.seed(5)
  grid <- seq(-9, 9, 0.02)
  error <- function(x, truth) sum(abs(predict(parzen(x), grid) - truth)) * 0.02
  expect_lt(error(rnorm(1000), dnorm(grid)), 0.12)
  expect_lt(error(rnorm(1000, c(-4, 4)), (dnorm(grid, -4) + dnorm(grid, 4)) / 2), 0.22)
})

test_that("a fit's own bandwidth, in any column order, gives the same fit", {
  fit <- parzen(trees)
  expect_equal(predict(parzen(trees, rev(fit$bandwidth))), predict(fit))
  fit <- parzen(trees, metric = "mahalanobis")
  expect_equal(
    predict(parzen(trees, fit$bandwidth[3:1, 3:1], metric = "mahalanobis")),
    predict(fit)
  )
})

test_that("column summaries and quantiles match base R on every path", {
  set.seed(6)
  for (size in list(c(5, 9), c(64, 20), c(201, 11), c(3000, 3))) {
    x <- round(matrix(rt(prod(size), 2), size[1]), 1)
    x[, 2] <- rbinom(size[1], 1, 0.3)
    x[, 3] <- 4
    found <- run_core(cpp_summarise_columns, x, FALSE)
    deviations <- abs(sweep(x, 2, apply(x, 2, median)))
    expect_equal(found$centre, apply(x, 2, median))
    expect_equal(
      found$spread,
      apply(deviations, 2, function(d) max(median(d[d > 0]), 0, na.rm = TRUE)) / qnorm(0.75)
    )
    expect_equal(rbind(found$low, found$high), unname(apply(x, 2, range)))
    expect_equal(cpp_quantiles(x, 0:20 / 20), unname(quantile(x, 0:20 / 20)))
  }
})

test_that("the Mahalanobis metric gets a bandwidth where all but a few rows are the same", {
  x <- cbind(c(1, double(999)), c(0, 1, double(998)))
  expect_identical(flagged(parzen(x, metric = "mahalanobis")), 1:2)
})
