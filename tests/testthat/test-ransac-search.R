trials_line <- function(fit) overview(fit)$facts[["Trials"]]

test_that("outliers are found where no sample is likely to be clean", {
  set.seed(1)
  check <- function(predictors, count, sides) {
    x <- normal(2000, predictors)
    y <- rowSums(x) + rnorm(2000) + c(sides * runif(count, 20, 100), double(2000 - count))
    expect_warning(fit <- ransac(x, y, max_trials = 2000), "limit of 2,000 trials")
    expect_true(all(seq_len(count) %in% flagged(fit)))
    expect_lte(length(flagged(fit)), count + 10)
  }
  check(30, 700, 1)
  check(10, 1200, c(-1, 1))
})

test_that("finding no outliers does not end the search, and the printout is true of it", {
  set.seed(2)
  for (predictors in c(1, 2, 3, 5, 10, 30)) {
    fit <- ransac(normal(1000, predictors), rnorm(1000))
    about <- glance(fit)
    claimed <- as.double(sub(".* (\\d+)% outliers.*", "\\1", trials_line(fit))) / 100
    expect_gte(about$trials, ransac_trials(predictors + 1, claimed, 0.9999))
    expect_gt(about$trials, 200)
    is_enough <- about$trials >= ransac_trials(predictors + 1, 0.8, 0.9999)
    expect_identical(is_enough, predictors < 5)
    expect_identical(about$stop, if (is_enough) "probability" else "budget")
    expect_identical(grepl("enough for a probability of 0.9999", trials_line(fit)), is_enough)
  }
  bought <- ransac(normal(1000, 5), rnorm(1000), max_trials = 2e5)
  expect_match(trials_line(bought), "enough for a probability of 0.9999 with up to 80% outliers")
})

test_that("the textbook algorithm is the five steps and nothing else", {
  set.seed(1)
  fit <- ransac(
    y ~ x,
    two_trends,
    threshold = 12,
    max_trials = 7,
    refine = FALSE,
    keep_trials = TRUE
  )
  consensus <- lapply(1:7, function(trial) {
    line <- lm(y ~ x, two_trends[fit$trials$sample[trial, ], ])
    which(abs(two_trends$y - predict(line, two_trends)) <= 12)
  })
  expect_identical(fit$trials$inliers, lengths(consensus))
  refit <- lm(y ~ x, two_trends[consensus[[which.max(lengths(consensus))]], ])
  expect_equal(coef(summary(fit)), coef(summary(refit)))
  expect_identical(flagged(fit), unname(which(abs(residuals(fit)) > 12)))
  expect_identical(glance(fit)[c("trials", "stop")], data.frame(trials = 7, stop = "textbook"))

  by_formula <- function(...) glance(ransac(y ~ x, two_trends, threshold = 30, refine = FALSE, ...))
  expect_identical(by_formula()$trials, ransac_trials(2, 0.5, 0.9999))
  expect_identical(by_formula(outlier_fraction = 0.3, probability = 0.99)$trials, 7)
  expect_identical(by_formula(max_trials = 6000)$trials, 6000)
})

test_that("the textbook algorithm succeeds as often as the formula says", {
  set.seed(4)
  for (size in 2:3) {
    x <- normal(400, size - 1)
    y <- 2 * x[, 1] + c(double(200), runif(200, -50, 50))
    for (trials in c(1, 4, 10)) {
      found <- replicate(400, {
        fit <- ransac(
          x,
          y,
          threshold = 1e-6,
          max_trials = trials,
          refine = FALSE
        )
        abs(coef(fit)[[2]] - 2) < 1e-6
      })
      chance <- 1 - (1 - 0.5^size)^trials
      expect_lt(abs(mean(found) - chance), 3.5 * sqrt(chance * (1 - chance) / 400))
    }
  }
})

test_that("the textbook algorithm says what it lacks", {
  expect_refusal(ransac(y ~ x, two_trends, refine = FALSE), "needs a `threshold`")
  expect_refusal(ransac(y ~ x, two_trends, refine = NA), "`refine` must be TRUE or FALSE")
  set.seed(5)
  rare <- data.frame(x = c(1, double(999)), y = rnorm(1000))
  expect_refusal(
    ransac(y ~ x, rare, threshold = 1, max_trials = 2, refine = FALSE),
    "No consensus in 2 trials"
  )
})
