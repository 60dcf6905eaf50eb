p_values <- function(fit, newdata = NULL) predict(fit, newdata, type = "p_value")

test_that("the curve recovers a known generalised Pareto tail within a factor of 2", {
  for (shape in c(0.05, 0.3)) {
    curve <- fit_pareto(sort((ppoints(4000)^-shape - 1) / shape), 0, 0)
    p <- c(0.1, 0.01, 0.001)
    expect_lt(max(abs(pareto_log_p(curve, (p^-shape - 1) / shape) - log(p))), log(2))
  }
})

test_that("fresh rows get small p-values as often as those say", {
  set.seed(1)
  for (draw in list(rnorm, rlnorm, function(n) rt(n, 3))) {
    tables <- replicate(5, matrix(draw(18000), 6000), simplify = FALSE)
    for (detect in detectors) {
      p <- sapply(tables, function(x) p_values(detect(x[1:2000, ]), x[-(1:2000), ]))
      expect_gte(mean(p < 0.01), 0.005)
      expect_lte(mean(p < 0.01), 0.02)
      expect_lte(mean(p < 0.001), 0.005)
    }
  }
})

test_that("a tenth of scattered far rows do not hide each other", {
  set.seed(2)
  directions <- normal(50, 5)
  x <- rbind(runif(50, 8, 20) * directions / sqrt(rowSums(directions^2)), normal(450, 5))
  for (detect in detectors) {
    expect_true(all(1:50 %in% flagged(detect(x))))
  }
})

test_that("RANSAC's p-values are those of its noise", {
  set.seed(3)
  data <- data.frame(x = runif(4000), y = rnorm(4000))
  for (fit in list(ransac(y ~ x, data), ransac(y ~ x, data, threshold = 5))) {
    expect_equal(
      p_values(fit),
      2 * pnorm(-abs(unname(residuals(fit))) / sigma(fit)),
      tolerance = 0.03
    )
  }
  data$y <- rgamma(4000, 3)
  expect_equal(mean(p_values(ransac(y ~ x, data)) < 0.1), 0.1, tolerance = 0.25)
})

test_that("alpha and fdr flag what their definitions say, whatever came before", {
  set.seed(4)
  for (fit in every_fit()) {
    p <- p_values(fit)
    expect_false(is.unsorted(-p[order(scores(fit))]))
    moved <- set_cutoff(fit, contamination = 0.5)
    for (level in c(0.001, 0.045, 0.305)) {
      expect_identical(flagged(set_cutoff(moved, alpha = level)), which(p < level))
      expect_identical(flagged(set_cutoff(moved, fdr = level)), which(p.adjust(p, "BH") <= level))
    }
    expect_identical(p_values(moved, two_trends[1:2] + 1), p_values(fit, two_trends[1:2] + 1))
  }
})

test_that("ties are ordinary", {
  set.seed(5)
  tied <- list(
    matrix(rlnorm(4000) * rbinom(4000, 1, 0.1), 2000),
    matrix(rpois(3000, 2), 1000),
    cbind(rnorm(1000), diag(4)[sample(4, 1000, TRUE, 4:1), ]),
    rbind(normal(400, 2), matrix(0.5, 600, 2))
  )
  for (detect in detectors) {
    for (x in tied) {
      expect_lte(length(flagged(detect(x))), 0.02 * nrow(x))
    }
    expect_identical(flagged(detect(rep(c(19, 20, 21, 2020), c(10, 79, 10, 1)))), 100L)
    expect_length(flagged(detect(cbind(1:120, 3 * 1:120))), 0)
  }
})

test_that("whole-number weights give what repeated rows give", {
  set.seed(6)
  x <- rbind(normal(60, 2), 12)
  counts <- c(sample(4, 60, TRUE), 1)
  rows <- rep(1:61, counts)
  for (kernel in c("gaussian", "biweight")) {
    expect_equal(
      p_values(parzen(x, weights = counts, kernel = kernel))[rows],
      p_values(parzen(x[rows, ], kernel = kernel)),
      tolerance = 1e-4
    )
  }
  expect_false(11 %in% flagged(parzen(c(1:10, 30), weights = c(rep(20, 10), 5000))))
})

test_that("flags ignore the order, signs and units of columns, and the order of rows", {
  set.seed(7)
  x <- cbind(matrix(rlnorm(1e4, 0, 2), 2500), rpois(2500, 1))
  order <- sample(2500)
  changed <- x[order, 5:1] * rep(c(-1, 1000, -0.01, 1, -3), each = 2500)
  for (detect in detectors) {
    expect_setequal(order[flagged(detect(changed))], flagged(detect(x)))
  }
})

test_that("new rows are judged as the training rows were", {
  set.seed(8)
  data <- data.frame(a = c(-999, rnorm(199)), b = c(0, rnorm(199)), errors = 0)
  new <- data.frame(a = c(-999, -999.01, 0, 0), b = 0, errors = c(0, 0, 0, 500))
  for (detect in detectors) {
    fit <- suppressMessages(detect(data))
    expect_identical(scores(fit, data), scores(fit))
    expect_identical(predict(fit, new, type = "outlier"), c(TRUE, TRUE, FALSE, TRUE))
    expect_identical(predict(fit, new[1:2], type = "outlier"), c(TRUE, TRUE, FALSE, FALSE))
  }
})
