logistic <- y ~ SSfpl(log(dose), low, high, middle, scale)

doses <- function(seed, bad = 0) {
  withr::local_seed(seed)
  data <- data.frame(dose = rep(10^seq(-2.5, 2.5, length.out = 12), 4))
  data$y <- 10 + 90 * plogis(log(data$dose)) + rnorm(48, sd = 3)
  data$y[sample(48, bad)] <- runif(bad, 0, 300)
  data
}

test_that("a curve is recovered with half of its responses bad", {
  is_recovered <- function(seed) {
    found <- coef(ransac(logistic, doses(seed, 24)))
    all(abs(found - c(10, 100, 0, 1)) < c(8, 8, 0.6, 0.6))
  }
  expect_gte(sum(vapply(1:10, is_recovered, NA)), 9)
})

test_that("the coefficients are those of nls() on the inliers, whatever the seed and row order", {
  data <- doses(1, 10)
  withr::local_seed(1)
  before <- .Random.seed
  fit <- ransac(logistic, data)
  expect_identical(.Random.seed, before)
  plain <- nls(logistic, data[-flagged(fit), ])
  expect_equal(coef(fit), coef(plain))
  expect_equal(vcov(fit), vcov(plain), tolerance = 1e-6)
  expect_equal(
    coef(update(as_nls(fit), subset = dose > 0.005)),
    coef(update(plain, subset = dose > 0.005)),
    tolerance = 1e-4
  )
  expect_identical(flagged(ransac(logistic, data[48:1, ])), sort(49L - flagged(fit)))
  expect_identical(flagged(ransac(logistic, transform(data, y = 1000 * y))), flagged(fit))
  expect_equal(predict(fit, data, type = "score"), fit$score)

  gradient <- attr(predict(plain, data[1:2, ]), "gradient")
  expect_equal(
    predict(fit, data[1:2, ], se.fit = TRUE)$se.fit,
    sqrt(diag(gradient %*% vcov(plain) %*% t(gradient))),
    tolerance = 1e-6
  )
})

test_that("a formula with `start` takes weights, constants, gaps and vectors of parameters", {
  data <- transform(Puromycin, rate = replace(rate, 3, NA))
  unit <- 2
  model <- rate ~ unit * top[state] * conc / (half + conc)
  start <- list(top = c(100, 80), half = 0.1)
  fit <- ransac(model, data, weights = sqrt(conc), start = start)
  expect_equal(coef(fit), coef(nls(model, data, start, weights = sqrt(conc))))
  expect_identical(which(is.na(fit$score)), 3L)
  expect_equal(predict(fit, data[20:21, ]), unname(fitted(fit)[c("20", "21")]))
})

test_that("ten typed points lose the one that is wrong, and an exact curve loses none", {
  hours <- 0:9
  level <- c(100, 74, 56, 40, 3.1, 22, 17, 12, 9, 7)
  expect_identical(flagged(ransac(level ~ a * exp(-k * hours), start = c(a = 80, k = 0.1))), 5L)
  level <- 100 * exp(-0.3 * hours)
  exact <- ransac(level ~ a * exp(-k * hours), start = c(a = 80, k = 0.1))
  expect_equal(coef(exact), c(a = 100, k = 0.3))
  expect_length(flagged(exact), 0)
})

test_that("noise in proportion to a curve is no outlier, but a small row far out is", {
  withr::local_seed(1)
  x <- 1:30
  y <- 1000 * exp(-0.2 * x) * rnorm(30, 1, 0.04) * replace(rep(1, 30), 22, 3)
  fit <- ransac(y ~ a * exp(-k * x), start = c(a = 500, k = 0.1))
  expect_identical(flagged(fit), 22L)
  expect_equal(predict(fit, data.frame(x, y), type = "score"), fit$score)
})

test_that("a curve that cannot be fitted gets an error that names the cause", {
  data <- doses(1)
  expect_refusal(ransac(y ~ a * dose^b, data), "`a` and `b`.*`start`")
  expect_refusal(ransac(y ~ a * dose^b, data, start = list(a = 1)), "`b`.*`start`")
  expect_refusal(ransac(y ~ a * dose, data, start = list(a = 1, z = 1)), "`z`")
  expect_refusal(ransac(y ~ a * dose, data, start = 1), "a name and a number")
  expect_refusal(ransac(y ~ log(a - dose), data, start = list(a = -1)), "No trial could fit")
  expect_refusal(ransac(y ~ a * b * dose, data, start = list(a = 1, b = 1)), "do not determine")
  expect_refusal(ransac(logistic, data, family = poisson), "`family`")
  expect_refusal(as_lm(ransac(logistic, data)), "as_nls")
})

test_that("each group has its own fit, and the runs of DNase keep their standards", {
  model <- density ~ SSlogis(log(conc), top, middle, scale)
  data <- as.data.frame(DNase)[withr::with_seed(1, sample(176)), ]
  fit <- ransac(model, data, by = "Run")
  expect_lte(length(flagged(fit)), 6)
  own <- data$Run == "4"
  alone <- ransac(model, data[own, ])
  expect_equal(as.data.frame(fit)[own, -1], as.data.frame(alone)[-1])
  expect_equal(tidy(fit)[tidy(fit)$Run == "4", -1], tidy(alone), ignore_attr = TRUE)
  expect_equal(coef(fit)["4", ], coef(as_nls(fit)[["4"]]))
  expect_equal(predict(fit, data[c("Run", "conc")]), as.data.frame(fit)$fitted)
})

test_that("groups take a data frame's own, a dot, a subset, weights and outside variables", {
  skip_if_not_installed("dplyr")
  data <- transform(iris, Sepal.Length = replace(Sepal.Length, 60, 16))
  fit <- ransac(Sepal.Length ~ ., dplyr::group_by(data, Species))
  expect_identical(flagged(fit), 60L)
  expect_identical(which(is.na(suppressMessages(repair_outliers(fit))$Sepal.Length)), 60L)
  expect_equal(unname(coef(ransac(data[-1], data[[1]], by = "Species"))), unname(coef(fit)))
  outside <- data$Petal.Length
  fit <- ransac(Sepal.Length ~ outside, data, -(1:3), Sepal.Width, by = "Species")
  plain <- lm(Sepal.Length ~ Petal.Length, data[4:50, ], weights = Sepal.Width)
  expect_equal(unname(coef(fit)["setosa", ]), unname(coef(plain)))
})

test_that("each new kind of fit answers the whole grammar", {
  withr::local_pdf(NULL)
  fits <- list(
    ransac(logistic, doses(1, 5)),
    ransac(cbind(ncases, ncontrols) ~ alcgp, esoph, family = binomial),
    ransac(round(y) ~ log(dose), doses(1, 5), family = poisson),
    ransac(weight ~ Time, ChickWeight, by = "Diet")
  )
  for (fit in fits) {
    fit <- set_cutoff(unserialize(serialize(fit, NULL)), n = 3)
    expect_identical(nrow(outlier_rows(fit)), 3L)
    expect_setequal(outlier_reasons(fit)$row, flagged(fit))
    expect_equal(outlier_reasons(fit, newdata = fit$data), outlier_reasons(fit))
    expect_equal(augment(fit, newdata = fit$data)$.fitted, predict(fit))
    expect_length(predict(fit, fit$data[0, ]), 0)
    expect_output(print(summary(fit)), "Outliers: +3")
    expect_output(print(fit), "Coefficients")
    expect_identical(glance(fit)$outliers, 3L)
    expect_true(with(tidy(fit, conf.int = TRUE), all(conf.low < estimate & estimate < conf.high)))
    limits <- predict(fit, interval = "confidence")
    expect_true(all(limits[, 2] < limits[, 1] & limits[, 1] < limits[, 3]))
    for (type in c("fit", "scores", "tail")) {
      expect_invisible(plot(fit, type))
    }
  }
})
