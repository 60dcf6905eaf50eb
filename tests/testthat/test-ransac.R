test_that("the main trend is found for every seed, level and thread count", {
  check <- function(fit) {
    expect_equal(unname(coef(fit)), c(-7.29538489, 3.12758957), tolerance = 1e-8)
    expect_identical(flagged(fit), 86:100)
  }
  for (seed in 1:20) {
    set.seed(seed)
    check(ransac(y ~ x, two_trends))
    check(ransac(y ~ x, two_trends, max_trials = 1000))
  }
  at_every_level(function(threads) check(ransac(two_trends$x, two_trends$y, threads = threads)))
})

test_that("ransac_trials() gives all 180 cells of the table", {
  table <- as.matrix(fixture("trials-table.csv"))
  expect_identical(length(table[, -1]), 180L)
  expect_identical(outer(table[, 1], c(1:10 / 50, 0.3, 0.5), ransac_trials), unname(table[, -1]))
  expect_identical(ransac_trials(2, 0), 1)
  expect_identical(ransac_trials(double(), 0.5), double())
  expect_refusal(ransac_trials(2, 1), "`outlier_fraction`")
  expect_refusal(ransac_trials(1:2, 1:3 / 10), "recycled")
})

plane <- function(outliers, kind) {
  n <- 100 + outliers
  x <- matrix(runif(2 * n, 0, 10), n)
  y <- drop(1 + x %*% c(2, -3)) + rnorm(n, sd = 0.5)
  bad <- 100 + seq_len(outliers)
  if (kind == "cluster") {
    x[bad, ] <- rnorm(2 * outliers, 8, 0.2)
  }
  if (kind == "leverage") {
    x[bad, 1] <- x[bad, 1] + runif(outliers, 10, 60)
  }
  y[bad] <- switch(
    kind,
    uniform = runif(outliers, min(y), max(y)),
    bell = rnorm(outliers, mean(y), sd(y)),
    wild = c(1e9, rnorm(outliers - 1, mean(y), sd(y))),
    cluster = rnorm(outliers, 25, 0.2),
    second = 30 - x[bad, 1] + rnorm(outliers, sd = 0.2),
    leverage = y[bad]
  )
  all(abs(coef(suppressWarnings(ransac(x, y))) - c(1, 2, -3)) < c(0.75, 0.1, 0.1))
}

test_that("a plane is recovered among up to four outliers per inlier", {
  set.seed(1)
  for (kind in c("uniform", "bell")) {
    for (rate in c(0.5, 1, 2, 4)) {
      expect_gte(mean(replicate(50, plane(100 * rate, kind))), 0.95)
    }
  }
})

test_that("a wild value, a cluster, a second trend or bad leverage does not mislead it", {
  set.seed(2)
  outliers <- c(wild = 300, cluster = 200, second = 70, leverage = 70)
  for (kind in names(outliers)) {
    expect_gte(mean(replicate(20, plane(outliers[[kind]], kind))), 0.95)
  }
})

test_that("clean data gets about no flags, at any slope and with a rounded response", {
  set.seed(3)
  share <- function(n, slope, record, runs) {
    mean(replicate(runs, {
      x <- rnorm(n)
      length(flagged(suppressMessages(ransac(x, record(slope * x + rnorm(n)))))) / n
    }))
  }
  for (record in list(identity, round, function(y) round(y / 3))) {
    expect_lte(mean(vapply(c(0, 1, 50), share, 1, n = 15, record = record, runs = 200)), 0.02)
    for (slope in c(0, 1, 50)) {
      expect_lte(share(100, slope, record, 20), 0.01)
    }
  }
})

test_that("the classic data sets give their known outliers for every seed", {
  skip_if_not_installed("robustbase")
  check <- function(formula, data, known, allowed = NULL) {
    found <- lapply(1:20, function(seed) {
      setdiff(flagged(withr::with_seed(seed, ransac(formula, data))), allowed)
    })
    expect_equal(unique(found), list(known))
  }
  check(log.light ~ log.Te, robustbase::starsCYG, c(11, 20, 30, 34), c(7, 9))
  check(Calls ~ Year, robustbase::telef, 15:20, c(14, 21))
  check(Y ~ ., robustbase::hbk, 1:10)
  check(y ~ ., robustbase::wood, c(4, 6, 8, 19))
  check(Y ~ ., robustbase::coleman, c(3, 18))
  check(stack.loss ~ ., stackloss, c(1, 3, 4, 21))
  check(y3 ~ x3, anscombe, 3)
})

test_that("the body measurements give the figures in the vignette", {
  body <- utils::read.table(public_file("medidas_cuerpo2"), header = TRUE)[1:26, ]
  formula <- Peso ~ Estatura + circun_cuello + circun_muneca
  for (fit in list(ransac(formula, body), ransac(formula, body, threshold = 6.8))) {
    expect_identical(flagged(fit), 11L)
    expect_relative(coef(fit), c(-49.75749796, 4.84633695, 1.07536366, 4.33003796), 1e-8)
    expect_identical(glance(fit)$trials, 14950)
  }
  expect_relative(
    coef(lm(formula, body)),
    c(-62.01829679, 9.44039465, 2.25873513, 1.98908223),
    1e-8
  )
  one_draw <- lm(formula, body[-c(2, 4, 8, 11, 12, 13, 17), ])
  expect_relative(coef(one_draw), c(-33.57956849, 8.47306767, 3.02363927, -1.44216947), 1e-8)
  expect_equal(mad(body$Peso, constant = 1), 6.8)
})

test_that("the reference cases hold", {
  set.seed(5)
  case <- function(name) fixture("ransac", paste0(name, ".csv"))
  fit <- function(name) ransac(y ~ . - bad, case(name))
  for (name in c("exact", "constant_y", "exact_outliers", "y_60pct_same", "steep", "aliased")) {
    expect_identical(flagged(fit(name)), which(case(name)$bad == 1), label = name)
  }
  expect_equal(unname(coef(fit("exact_outliers"))), c(1, 2), tolerance = 1e-12)
  expect_equal(unname(coef(fit("y_60pct_same"))), c(3.7, 0), tolerance = 1e-12)
  expect_lt(fit("exact")$threshold, 1e-10)
  expect_identical(coef(fit("aliased"))[3], coef(lm(y ~ . - bad, case("aliased")))[3])
  expect_equal(coef(fit("rare_level"))[["x2"]], 10, tolerance = 0.1)
  expect_false(any(case("rare_level")$x2[flagged(fit("rare_level"))] == 1))
  expect_equal(coef(fit("offset"))[[2]], coef(fit("offset_control"))[[2]], tolerance = 1e-9)
  expect_identical(flagged(fit("offset")), flagged(fit("offset_control")))
  expect_warning(few <- fit("n_p_plus_1"), "too few rows to tell outliers")
  expect_equal(coef(few), coef(lm(y ~ . - bad, case("n_p_plus_1"))))
  for (slope in c(0, 1, 5)) {
    expect_lte(length(flagged(fit(paste0("clean_slope", slope)))), 10)
  }
})

test_that("flags belong to the final fit, and the seed does not matter for a small problem", {
  x <- 1:12
  y <- x + c(0.9, -0.8, 0.1, 0.7, -0.9, 0.4, -0.3, 1.1, -1.2, 0.2, 0.8, -0.6)
  fits <- lapply(1:10, function(seed) withr::with_seed(seed, ransac(y ~ x, threshold = 0.9)))
  expect_length(unique(lapply(fits, coef)), 1)
  outlier <- as.data.frame(fits[[1]])$outlier
  expect_identical(outlier, unname(abs(residuals(fits[[1]])) > 0.9))
  expect_equal(coef(fits[[1]]), coef(lm(y ~ x, subset = !outlier)))
})

test_that("exact and nearly constant data work", {
  x <- 1:9
  expect_length(flagged(ransac(x, 0.1 * x + 0.7, threshold = 0)), 0)
  fit <- ransac(x, c(7, 7, 7.1, 7, 6.9, 7, 7, 30, 7))
  expect_identical(flagged(fit), 8L)
  expect_lt(abs(coef(fit)[[2]]), 0.02)
  expect_identical(flagged(ransac(x, c(5, 5, 5, 5, 100, 5, 5, 5, 5))), 5L)
  y <- exp(0.3 * x)
  expect_length(flagged(ransac(log(y) ~ x)), 0)
  wide <- 1.7^(1:40)
  expect_length(flagged(ransac(wide, 0.3 * wide + 0.1)), 0)
})

test_that("outliers far smaller than the response's range are found", {
  set.seed(6)
  x <- runif(500, 0, 1e7)
  y <- x + rnorm(500) + c(runif(300, 15, 100) * c(-1, 1), double(200))
  expect_identical(intersect(flagged(ransac(x, y)), 1:300), 1:300)
})

test_that("weights count in the consensus", {
  data <- data.frame(x = c(1:4, 1:7), y = c(2 * 1:4, 30 - 1:7), w = rep(c(10, 1), c(4, 7)))
  expect_equal(coef(ransac(y ~ x, data, weights = w, threshold = 0.5))[[2]], 2)
  expect_equal(coef(ransac(y ~ x, data, threshold = 0.5))[[2]], -1)
  set.seed(7)
  data <- data.frame(x = runif(400), w = rep(c(10, 1), c(120, 280)))
  data$y <- ifelse(data$w == 10, 2 * data$x, 30 - data$x) + rnorm(400, sd = 0.05)
  expect_equal(coef(ransac(y ~ x, data, weights = w))[[2]], 2, tolerance = 0.05)
})

test_that("rare levels keep their coefficients, even with an outlier among their rows", {
  set.seed(8)
  for (n in c(400, 20000)) {
    level <- c(rep(c("a", "y", "z"), each = 3), rep_len(c("b", "c"), n - 9))
    data <- data.frame(x = rnorm(n), level)
    data$y <- data$x +
      10 * match(level, letters) +
      rnorm(n, sd = 0.3) +
      40 * (seq_len(n) %in% c(1, 5, 50:80))
    for (seed in 1:5) {
      expect_identical(intersect(flagged(ransac(y ~ x + level, data)), 1:9), c(1L, 5L))
    }
  }
  skip_if_not_installed("ggplot2")
  expect_false(anyNA(coef(ransac(
    log(price) ~ log(carat) + cut + color + clarity,
    ggplot2::diamonds
  ))))
})

test_that("a large fit follows the seed on any thread count, and is least squares on its inliers", {
  set.seed(9)
  x <- normal(60000, 4)
  y <- drop(x %*% 1:4) + rnorm(60000) + 30 * (runif(60000) < 0.4) * rnorm(60000)
  fits <- lapply(1:2, function(threads) withr::with_seed(1, ransac(x, y, threads = threads)))
  expect_identical(as.data.frame(fits[[1]]), as.data.frame(fits[[2]]))
  inlier <- !as.data.frame(fits[[1]])$outlier
  expect_equal(unname(coef(fits[[1]])), unname(coef(lm(y ~ x, subset = inlier))), tolerance = 1e-10)
})

test_that("the search says why it stopped, and warns at the trial limit", {
  set.seed(10)
  expect_identical(
    glance(ransac(y ~ x, two_trends))[c("trials", "stop")],
    data.frame(trials = 4950, stop = "exhaustive")
  )
  x <- runif(1000)
  y <- ifelse(seq_along(x) > 300, runif(1000, -20, 20), x + rnorm(1000, sd = 0.05))
  about <- glance(ransac(x, y, threshold = 0.2, probability = 0.99))
  expect_identical(about$stop, "probability")
  expect_gte(about$trials, ransac_trials(2, 1 - about$inliers / 1000))
  expect_lt(about$trials, 200)
  expect_warning(fit <- ransac(x, y, threshold = 0.2, max_trials = 20), "limit of 20 trials")
  expect_identical(glance(fit)$stop, "max_trials")
})

test_that("recorded trials are fits to their samples, with their inlier counts", {
  set.seed(11)
  data <- two_trends
  data$x[3] <- NA
  for (size in c(2, 5)) {
    trials <- ransac(
      y ~ x,
      data,
      threshold = 25,
      sample_size = size,
      max_trials = 40,
      keep_trials = TRUE
    )$trials
    expect_identical(ncol(trials$sample), as.integer(size))
    for (i in 1:10) {
      line <- lm(y ~ x, data[trials$sample[i, ], ])
      expect_equal(trials$coefficients[i, ], coef(line))
      expect_identical(
        trials$inliers[i],
        sum(abs(data$y - predict(line, data)) <= 25, na.rm = TRUE)
      )
    }
  }
})

test_that("a missing consensus is an error that says what to change", {
  expect_identical(flagged(ransac(y ~ x, two_trends, outlier_fraction = 0.15)), 86:100)
  expect_refusal(
    ransac(y ~ x, two_trends, outlier_fraction = 0.05),
    "Raise `outlier_fraction` to 0.15"
  )
  expect_refusal(ransac(mpg ~ qsec, mtcars[c(1, 3:7), ], threshold = 1e-9), "Raise `threshold`")
})

test_that("bad arguments are named", {
  expect_refusal(ransac(), "Give a `formula`")
  expect_refusal(ransac(~x, two_trends), "must have a response")
  expect_refusal(ransac(y ~ z, two_trends), "`data` lacks the column `z`")
  expect_refusal(ransac(trend ~ x, two_trends), "`trend` must hold numbers")
  expect_refusal(ransac(cbind(x, y) ~ 1, two_trends), "single column")
  expect_refusal(ransac(y ~ 0, two_trends), "no coefficients")
  expect_refusal(ransac(y ~ 0 + I(0 * x), two_trends), "every predictor is 0")
  expect_refusal(ransac(y ~ x, two_trends, treshold = 1), "Did you mean `threshold`")
  expect_refusal(ransac(y ~ x, two_trends, threshold = -1), "`threshold`")
  expect_refusal(ransac(y ~ x, two_trends, sample_size = 1), "at least 2")
  expect_refusal(ransac(y ~ x, two_trends, sample_size = 101), "at most 100")
  expect_refusal(ransac(y ~ x, two_trends, probability = 1), "`probability`")
  expect_refusal(ransac(y ~ trend, two_trends[1:9, ]), "`trend` has only one level")
  expect_refusal(ransac(log(y - min(y)) ~ x, two_trends), "infinite value: row \\d+ is -Inf")
  expect_refusal(ransac(mpg ~ ., mtcars[1:8, ]), "11 coefficients, but there are only 8")
  expect_refusal(ransac(1:9), "`y` is missing")
  expect_refusal(ransac(1:9, 1:8), "each of the 9 rows")
})
