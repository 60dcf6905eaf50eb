# The fast sums of each kernel against the definition.

profiles <- list(
  gaussian = function(u) exp(-u^2 / 2),
  exponential = function(u) exp(-u),
  uniform = function(u) u < 1,
  triangular = function(u) pmax(1 - u, 0),
  epanechnikov = function(u) pmax(1 - u^2, 0),
  biweight = function(u) pmax(1 - u^2, 0)^2,
  triweight = function(u) pmax(1 - u^2, 0)^3,
  cosine = function(u) sinpi(pmax(1 - u, 0) / 2)
)

# The densities at some `rows` of the queries, or of `x` among its other rows.
plain_density <- function(x, h, kernel, weights, rows, queries = NULL) {
  peak <- predict(parzen(matrix(0, 2, ncol(x)), h, kernel), matrix(0, 1, ncol(x)))
  columns <- t(x)
  at <- function(i) {
    w <- if (is.null(queries)) replace(weights, i, 0) else weights
    u <- sqrt(colSums((columns - (queries %||% x)[i, ])^2)) / h
    peak * sum(w * profiles[[kernel]](u)) / sum(w)
  }
  vapply(rows, at, 1)
}

test_that("running sums in one column are exact, far from the origin and with weights", {
  set.seed(1)
  x <- cbind(1e6 + c(rt(1200, 2), round(rnorm(300), 1) * 1.1))
  weights <- replace(10^runif(1500, -6, 0), 1:20, 0)
  queries <- cbind(1e6 + runif(400, -20, 20))
  for (kernel in names(profiles)[-1]) {
    fit <- parzen(x, 0.5, kernel, weights = weights, tolerance = 0)
    expect_relative(predict(fit), plain_density(x, 0.5, kernel, weights, 1:1500), 1e-9, kernel)
    expected <- plain_density(x, 0.5, kernel, weights, 1:400, queries)
    expect_relative(predict(fit, queries), expected, 1e-9, kernel)
  }
})

test_that("a sum whose rows all lie at the kernel's edge keeps its digits", {
  x <- cbind(0:999)
  for (kernel in c("triweight", "cosine")) {
    expected <- plain_density(x, 1 + 1e-6, kernel, rep(1, 1000), 1:1000)
    expect_relative(predict(parzen(x, 1 + 1e-6, kernel)), expected, 1e-6, kernel)
  }
  expect_identical(predict(parzen(x, 1, "uniform")), double(1000))
})

test_that("the exponential and cosine kernels in many rows are within the tolerance", {
  set.seed(2)
  for (cols in 2:3) {
    x <- 1e5 + matrix(rt(13000 * cols, 4), ncol = cols)
    x[1:50, ] <- x[51:100, ]
    weights <- runif(13000)
    rows <- c(1:200, order(-rowSums((x - 1e5)^2))[seq(1, 1000, 5)])
    for (kernel in c("exponential", "cosine")) {
      expected <- plain_density(x, 0.3, kernel, weights, rows)
      fits <- lapply(1:2, function(n) parzen(x, 0.3, kernel, weights = weights, threads = n))
      expect_relative(predict(fits[[1]])[rows], expected, 1e-6, kernel)
      expect_identical(fits[[1]]$score, fits[[2]]$score)
    }
  }
  fit <- parzen(x[, 1:2], 0.3, "exponential")
  expected <- plain_density(x[, 1:2], 0.3, "exponential", rep(1, 13000), rows, x[, 2:3])
  expect_relative(predict(fit, x[, 2:3])[rows], expected, 1e-6)
})

test_that("polynomial kernels in two columns are within the tolerance, also at their edge", {
  set.seed(4)
  x <- 1e6 + rbind(matrix(rt(16000, 4), ncol = 2), matrix(rnorm(4000, 50, 1e-4), ncol = 2))
  # These rows are only just within reach of the tight cluster, and of nothing else.
  x[1:64, ] <- 1e6 + 50 + cbind(rep(c(0.985, 0.9995), 32), 0) + rnorm(128, sd = 1e-5)
  weights <- replace(10^runif(10000, -4, 0), 1:64, 1e-12)
  rows <- c(1:300, 9991:10000)
  for (kernel in c("uniform", "epanechnikov", "biweight", "triweight", "cosine")) {
    expected <- plain_density(x, 1, kernel, weights, rows)
    fits <- lapply(1:2, function(n) parzen(x, 1, kernel, weights = weights, threads = n))
    expect_relative(predict(fits[[1]])[rows], expected, 1e-6, kernel)
    expect_identical(fits[[1]]$score, fits[[2]]$score)
  }
})

test_that("a Gaussian folded by column is the sum over all its images", {
  set.seed(3)
  x <- 1e4 + cbind(matrix(rbeta(2400, 0.6, 0.6), 600), rexp(600))
  weights <- runif(600)
  bounds <- list(x1 = 0:1, x2 = 0:1, x3 = c(-Inf, 1), x5 = c(0, Inf))
  images <- function(value, j) {
    shifts <- if (j <= 2) 2 * -8:8 else 0
    c(value + shifts, if (j != 4) 2 * (1e4 + (j == 3)) - value + shifts)
  }
  for (h in c(0.03, 0.3, 1.5)) {
    at <- function(i) {
      by_column <- lapply(1:5, function(j) {
        colSums(outer(images(x[i, j], j), x[-i, j], dnorm, sd = h))
      })
      weighted.mean(Reduce(`*`, by_column), weights[-i])
    }
    expected <- vapply(1:100, at, 1)
    at_every_level(function(threads) {
      limits <- lapply(bounds, `+`, 1e4)
      fit <- parzen(x, h, weights = weights, bounds = limits, threads = threads)
      expect_relative(predict(fit)[1:100], expected, 1e-6)
    })
  }
})
