counts <- function(rows = 300, seed = 1) {
  withr::local_seed(seed)
  data <- data.frame(x = runif(rows), g = gl(3, 1, rows), hours = runif(rows, 1, 3))
  cbind(data, y = rpois(rows, data$hours * exp(1 + 2 * data$x)))
}

test_that("with nothing flagged, every family and link gives glm()'s fit, at every level", {
  skip_if_not_installed("MASS")
  calls <- alist(
    ransac(breaks ~ wool * tension, warpbreaks, family = poisson),
    ransac(breaks ~ tension, warpbreaks, family = poisson("sqrt")),
    ransac(breaks ~ tension, warpbreaks, family = quasipoisson("identity")),
    ransac(breaks ~ tension, warpbreaks, family = quasi(power(1 / 3), "mu")),
    ransac(Days ~ Eth + Age, MASS::quine, family = MASS::negative.binomial(1.3)),
    ransac(Claims ~ Age + Group + offset(log(Holders)), MASS::Insurance, family = "poisson"),
    ransac(Volume ~ log(Girth), trees, family = Gamma("log")),
    ransac(Ozone ~ Temp + Wind, airquality, family = Gamma),
    ransac(mpg ~ wt, mtcars, family = inverse.gaussian),
    ransac(Volume ~ log(Girth), trees, family = gaussian("log")),
    ransac(type ~ glu + bmi, MASS::Pima.tr, family = binomial("cloglog")),
    ransac(am == 1 ~ wt, mtcars, family = binomial("cauchit")),
    ransac(cbind(ncases, ncontrols) ~ agegp + alcgp, esoph, family = binomial("probit")),
    ransac(Menarche / Total ~ Age, MASS::menarche, weights = Total, family = quasibinomial),
    ransac(
      Survived ~ Sex,
      as.data.frame(Titanic)[c(9:16, 25:32), ],
      weights = Freq,
      family = binomial
    )
  )
  for (call in calls) {
    plain <- `[[<-`(call, 1, quote(glm))
    names(plain)[3] <- "data"
    plain <- eval(plain)
    for (level in cpp_levels()) {
      fit <- with_level(level, eval(call))
      expect_length(flagged(fit), 0)
      expect_equal(coef(fit), coef(plain), tolerance = 1e-7)
    }
    expect_equal(vcov(fit), vcov(plain), tolerance = 1e-6)
    for (type in c("deviance", "pearson", "working", "response")) {
      expect_equal(residuals(fit, type), residuals(plain, type), tolerance = 1e-6)
    }
    expect_equal(predict(fit, fit$data, type = "score"), fit$score)
  }
})

test_that("counts are recovered among half as many bad rows again, and handed to glm()", {
  data <- counts()
  data$y[1:150] <- withr::with_seed(1, sample(0:600, 150))
  model <- y ~ x + offset(log(hours))
  fit <- ransac(model, data, family = poisson())
  expect_equal(unname(coef(fit)), c(1, 2), tolerance = 0.05)
  plain <- glm(model, poisson(), data[-flagged(fit), ])
  expect_equal(coef(fit), coef(plain))
  expect_equal(coef(update(as_lm(fit), . ~ . + g)), coef(update(plain, . ~ . + g)))
  for (type in c("link", "response")) {
    expect_equal(
      lapply(predict(fit, data[1:3, ], type, se.fit = TRUE)[1:2], unname),
      lapply(predict(plain, data[1:3, ], type, se.fit = TRUE)[1:2], unname)
    )
  }
  reason <- outlier_reasons(fit)[1, ]
  expect_equal(reason$expected, unname(predict(plain, data[reason$row, ], "response")))
  expect_identical(
    flagged(ransac(model, data[300:1, ], family = poisson())),
    sort(301L - flagged(fit))
  )
})

test_that("large data gives one answer on any threads, and keeps its rare levels", {
  data <- counts(40000)
  data$rare <- factor(replace(rep(0, 40000), 1:40, rep(1:10, 4)))
  data$y[1:40] <- withr::with_seed(1, rpois(40, 200 * exp(2 * data$x[1:40])))
  data$y[1001:9000] <- 900
  fits <- lapply(1:2, function(threads) {
    ransac(
      y ~ x + rare + offset(log(hours) * (rare == 0)),
      data,
      family = poisson,
      threads = threads
    )
  })
  expect_identical(coef(fits[[1]]), coef(fits[[2]]))
  expect_true(all(1001:9000 %in% flagged(fits[[1]])))
  expect_lte(sum(1:40 %in% flagged(fits[[1]])), 1)
})

test_that("overdispersion is noise", {
  withr::local_seed(1)
  shares <- replicate(20, {
    x <- runif(300)
    length(flagged(ransac(x, rnbinom(300, 1, mu = exp(1 + 2 * x)), family = poisson))) / 300
  })
  expect_lt(mean(shares), 0.005)
})

test_that("a 0 or a 1 is flagged only where it is very unlikely, and never to separate classes", {
  withr::local_seed(1)
  data <- data.frame(x = seq(-12, 12, length.out = 400))
  data$y <- factor(rbinom(400, 1, plogis(data$x)), labels = c("no", "yes"))
  data$y[c(2, 399)] <- c("yes", "no")
  fit <- ransac(y ~ x, data, family = binomial)
  expect_true(all(c(2, 399) %in% flagged(fit)))
  expect_lt(max(1 - abs(as.data.frame(fit)$residual[flagged(fit)])), 0.01)
  repaired <- suppressMessages(repair_outliers(fit, with = "expected"))
  expect_identical(as.character(repaired$y[c(2, 399)]), c("no", "yes"))

  for (flipped in c(1, 150)) {
    y <- replace(as.double(data$x > 0), flipped, 1)
    expect_length(flagged(ransac(data$x, y, family = binomial)), 0)
  }
})

test_that("a response that its family cannot have gets an error that names the row", {
  data <- transform(counts(20), y = replace(y, 7, -1))
  expect_refusal(ransac(y ~ x, data, family = poisson), "counts of 0 or more.*row 7 is -1")
  expect_refusal(ransac(cbind(y, 3) ~ x, data, family = binomial), "row 7 is -1")
  expect_refusal(ransac(y ~ x, data, family = Gamma), "above 0")
  expect_refusal(ransac(y ~ x, data, family = binomial), "from 0 to 1")
  expect_refusal(ransac(y ~ x, data, family = "poison"), "`family` must be")
  expect_message(ransac(am ~ wt, mtcars), "family = binomial")
  expect_refusal(ransac(factor(am) ~ wt, mtcars), "family = binomial")
})
