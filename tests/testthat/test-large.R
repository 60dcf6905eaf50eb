untidy <- function(rows, cols) {
  x <- normal(rows, cols) + rnorm(rows) + 3 * normal(3, cols)[sample(3, rows, TRUE), ]
  x[, 1] <- exp(x[, 1] / 3)
  x
}

test_that("a sampled density follows the full sum, and is close to it for the worst rows", {
  set.seed(1)
  x <- rbind(untidy(6000, 6), 1e3, -1e9)
  full <- parzen(x)
  worst <- order(-full$score)[1:10]
  at_every_level(function(threads) {
    fit <- parzen(x, method = "sample", threads = threads)
    expect_identical(fit$bandwidth, full$bandwidth)
    expect_gt(cor(fit$score, full$score, method = "spearman"), 0.99)
    expect_lt(abs(median(fit$score - full$score)), 0.1)
    expect_logs(fit$score[worst], full$score[worst], 1e-3)
  })
  fit <- parzen(x, method = "sample")
  expect_output(print(fit), "estimates")
  new <- rbind(x[1:200, ] + 0.01, 40)
  expect_gt(cor(scores(fit, new), scores(full, new), method = "spearman"), 0.98)
  expect_identical(scores(fit, new[201, ]), scores(fit, new)[201])
  expect_identical(predict(fit, x[6001, ] + 1, type = "outlier"), TRUE)
})

test_that("a sampled row keeps some weight, although a larger sample has nothing near it", {
  set.seed(1)
  x <- normal(20000, 5)
  fit <- parzen(x, 0.01, method = "sample")
  expect_true(all(fit$balanced >= 1 / nrow(x)))
  expect_true(all(is.finite(fit$score)))
})

test_that("a sampled density takes weights, copies and a Mahalanobis metric", {
  set.seed(2)
  x <- round(untidy(5000, 4))
  calls <- list(
    function(...) parzen(x, ...),
    function(...) parzen(x, weights = rep(c(0, 0.5, 3, 1), 1250), ...),
    function(...) parzen(x, weights = rep(1:4, 1250), ...),
    function(...) parzen(x, metric = "mahalanobis", ...)
  )
  for (call in calls) {
    expect_lt(median(abs(call(method = "sample")$score - call()$score)), 0.15)
  }
  expect_identical(parzen(x[1:500, ], method = "sample")$score, parzen(x[1:500, ])$score)
  expect_message(parzen(x, kernel = "uniform", method = "sample"), "This is the full sum")
})

test_that("a large screen ignores the seed, the threads and the order of the rows", {
  set.seed(3)
  data <- data.frame(round(untidy(20000, 5), 1), kind = sample(letters[1:4], 20000, TRUE))
  data <- data[c(1:20000, 1:3000), ]
  data$X2[sample(23000, 500)] <- NA
  data$X3[7] <- 900
  order <- sample(nrow(data))
  seed <- .Random.seed
  fit <- screen_outliers(data, threads = 1)
  expect_identical(.Random.seed, seed)
  expect_identical(scores(screen_outliers(data, threads = 2)), scores(fit))
  expect_equal(scores(screen_outliers(data[order, ])), scores(fit)[order], tolerance = 1e-6)
  expect_identical(outlier_reasons(fit)[1, 1:2], data.frame(row = 7L, column = "X3"))
  expect_output(print(fit), "estimates")
  expect_false(any(grepl("estimates", capture.output(print(screen_outliers(data[1:500, ]))))))
})

test_that("in many dimensions, ABOD's sample needs no neighbours", {
  set.seed(4)
  x <- normal(20000, 12)
  fit <- abod(x, "sample")
  expect_true(fit$sample_alone)
  exact <- abod_scores(
    within(unclass(fit), {
      method <- "exact"
      k <- NULL
      sample_alone <- FALSE
    }),
    x[1:200, ],
    1,
    FALSE
  )
  expect_gt(cor(fit$score[1:200], exact, method = "spearman"), 0.98)
  expect_false(abod(x[, 1:2] %*% normal(2, 8), "sample")$sample_alone)
})

test_that("one new row gets the neighbours that it gets among many", {
  set.seed(5)
  x <- round(normal(3e5, 2), 2)
  new <- normal(12, 2)
  for (fit in list(abod(x, "knn", 5), abod(x[1:30000, ], "sample", 5, sample_size = 20))) {
    expect_equal(vapply(1:2, function(i) scores(fit, new[i, ]), 1), scores(fit, new)[1:2])
  }
})

test_that("a long sum says so beforehand", {
  expect_message(announce_long_sum(2e6, 1e6, 10, 1), "may take up to .* minutes")
  expect_silent(announce_long_sum(2e4, 1e4, 10, 1))
})
