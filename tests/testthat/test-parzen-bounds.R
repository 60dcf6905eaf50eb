# Each row's density among the others, from every image up to three bounds away.
mirrored_by_definition <- function(x, h, low, high, kernel, weights = rep(1, nrow(x))) {
  images <- function(value, j) {
    shifts <- if (is.finite(high[j])) 2 * (high[j] - low[j]) * -3:3 else 0
    c(value + shifts, 2 * low[j] - value + shifts)
  }
  vapply(
    seq_len(nrow(x)),
    function(i) {
      at <- as.matrix(expand.grid(lapply(seq_len(ncol(x)), function(j) images(x[i, j], j))))
      others <- parzen(x[-i, , drop = FALSE], h, kernel, weights = weights[-i], tolerance = 0)
      sum(predict(others, unname(at)))
    },
    1
  )
}

test_that("a row's density is that of the other rows and their mirror images", {
  set.seed(1)
  # Two rows sit alone at a bound, where their own images would dwarf the rest.
  x <- rbind(cbind(runif(25), rexp(25)), c(0, 9), c(1, 7), c(0, 0))
  weights <- runif(28, 0.5, 2)
  for (kernel in c("gaussian", "epanechnikov")) {
    for (h in c(0.1, 0.6)) {
      bounds <- list(x1 = c(0, 1), x2 = c(0, Inf))
      fit <- parzen(x, h, kernel, weights = weights, bounds = bounds)
      expected <- mirrored_by_definition(x, h, c(0, 0), c(1, Inf), kernel, weights)
      expect_true(all(abs(predict(fit) - expected) <= 1e-6 * expected))
    }
  }
})

test_that("a bounded density integrates to 1, and is 0 outside", {
  set.seed(1)
  shares <- rbeta(60, 0.7, 1)
  grid <- (1:4000 - 0.5) / 4000
  for (kernel in c("gaussian", "exponential", "triangular")) {
    for (h in c(0.05, 3)) {
      fit <- parzen(shares, h, kernel, bounds = c(0, 1))
      expect_equal(mean(predict(fit, grid)), 1, tolerance = 1e-4)
      expect_identical(predict(fit, c(-0.001, 1.001)), c(0, 0))
      expect_identical(predict(fit, c(-0.001, 0.5, NA), type = "outlier"), c(TRUE, FALSE, NA))
    }
  }
  upper <- parzen(-shares, 0.05, bounds = c(-Inf, 0))
  expect_equal(predict(upper), predict(parzen(shares, 0.05, bounds = c(0, Inf))))
})

test_that("the edge is right, within the tolerance", {
  set.seed(1)
  even <- runif(20000)
  for (rule in c("auto", "sj")) {
    expect_lt(max(abs(predict(parzen(even, rule, bounds = c(0, 1)), 0:1) - 1)), 0.1)
  }
  waits <- rexp(20000)
  fit <- parzen(waits, "sj", bounds = c(0, Inf), tolerance = 1e-3)
  expect_lt(abs(predict(fit, 0) - 1), 0.1)
  full <- parzen(waits, fit$bandwidth, bounds = c(0, Inf), tolerance = 0)
  expect_lt(max(abs(fit$log_density - full$log_density)), 1e-3)
})

test_that("bounds go with counts, categories, groups and plots", {
  x <- c(0, 0.1, 0.5, 0.9, 2)
  counted <- parzen(x, 0.3, weights = c(3, 1, 2, 1, 1), bounds = c(0, Inf))
  repeated <- parzen(rep(x, c(3, 1, 2, 1, 1)), 0.3, bounds = c(0, Inf))
  expect_equal(predict(counted), predict(repeated)[c(1, 4, 5, 7, 8)], tolerance = 1e-5)
  bounds <- list(Petal.Width = c(0, 2.5))
  fit <- parzen(~ Petal.Width + Species, iris, bounds = bounds)
  grid <- expand.grid(Petal.Width = (1:500 - 0.5) / 200, Species = levels(iris$Species))
  expect_equal(sum(predict(fit, grid)) / 200, 1, tolerance = 1e-4)
  grouped <- parzen(~Petal.Width, iris, by = "Species", bounds = bounds)
  expect_equal(grouped$score[1:50], parzen(~Petal.Width, iris[1:50, ], bounds = bounds)$score)
  expect_output(print(fit), "Petal.Width from 0 to 2.5")
  withr::local_pdf(NULL)
  for (type in c("data", "bumps", "bandwidth")) {
    expect_identical(plot(counted, type), counted)
  }
})

test_that("draws stay inside, and follow the density", {
  fit <- parzen(c(0.05, 0.1, 0.8), 0.4, bounds = c(0, 1))
  drawn <- simulate(fit, 20000, seed = 1)[[1]]
  expect_true(all(drawn >= 0 & drawn <= 1))
  expect_equal(mean(drawn < 0.3), 0.3 * mean(predict(fit, (1:300 - 0.5) / 1000)), tolerance = 0.03)
  expect_true(all(simulate(parzen(-1:-5, 3, bounds = c(-Inf, -1)), 200, seed = 1) <= -1))
})

test_that("bad bounds are refused by name", {
  refuses <- function(pattern, ...) expect_refusal(parzen(...), pattern)
  refuses("Row 3 is outside `bounds`: `speed` is 7", cars, bounds = list(speed = c(0, 5)))
  refuses("not `sped`", cars, bounds = list(sped = c(0, Inf)))
  refuses("low and a higher", cars, bounds = c(1, 0))
  refuses("low and a higher", cars, bounds = c(0, NA))
  refuses("Mahalanobis", cars, metric = "mahalanobis", bounds = c(0, Inf))
  refuses("mirror images", matrix(0.5, 5, 9), 1, "cosine", bounds = c(0, 1))
  refuses("mirror images", matrix(0.5, 5, 9), 1000, bounds = c(0, 1))
})
