# A weighted fit with a factor, and lm() on the rows that were not spoilt.
both_fits <- function(formula = y ~ log(x) + g + z) {
  set.seed(1)
  data <- data.frame(x = runif(90, 1, 9), z = rnorm(90), g = gl(3, 1, 90, letters[1:3]))
  data$w <- runif(90, 0.5, 2)
  data$twice <- 2 * data$z
  data$y <- 3 * log(data$x) + as.integer(data$g) + rnorm(90, sd = 0.3) / sqrt(data$w)
  data$y[1:15] <- data$y[1:15] + runif(15, 20, 60)
  data$z[20] <- NA
  environment(formula) <- environment()
  good <- data[-c(1:15, 20), ]
  list(
    ours = ransac(formula, data, weights = data$w),
    theirs = do.call(lm, list(formula, good, weights = good$w)),
    unweighted = list(ours = ransac(formula, data), theirs = do.call(lm, list(formula, good)))
  )
}

expect_same_answer <- function(fits, answer, ...) {
  expect_equal(answer(fits$ours), answer(fits$theirs), ...)
}

test_that("R's own inference and diagnostics are those of lm() on the inliers", {
  fits <- both_fits()
  expect_s3_class(as_lm(fits$ours), "lm", exact = TRUE)
  expect_equal(coef(as_lm(fits$ours)), coef(fits$ours))
  answers <- c(
    anova,
    drop1,
    rstandard,
    rstudent,
    hatvalues,
    cooks.distance,
    vcov,
    confint,
    sigma,
    deviance,
    df.residual,
    logLik,
    AIC,
    BIC,
    weights
  )
  for (answer in answers) {
    expect_same_answer(fits, answer)
  }
  expect_same_answer(fits, function(fit) drop1(fit, ~g, test = "F"))
  expect_same_answer(fits, function(fit) rstandard(fit, type = "predictive"))
  expect_same_answer(fits, function(fit) AIC(fit, k = 3))
  smaller <- function(fit) coef(update(fit, . ~ . - g))
  expect_equal(smaller(as_lm(fits$ours)), smaller(fits$theirs), ignore_attr = TRUE)
  expect_error(as_lm(abod(faithful)), "from ransac", class = "oddpoint_error")
})

test_that("fits are compared only on the same inliers", {
  fit <- ransac(y ~ x, two_trends)
  bent <- ransac(y ~ poly(x, 2), two_trends)
  good <- two_trends[two_trends$trend == "main", ]
  models <- list(lm(y ~ x, good), lm(y ~ poly(x, 2), good))
  expect_equal(anova(fit, bent, test = "Chisq"), anova(models[[1]], models[[2]], test = "Chisq"))
  expect_equal(AIC(fit, bent)$AIC, vapply(models, AIC, 1))
  expect_identical(rownames(BIC(fit, bent)), c("fit", "bent"))
  for (other in list(update(fit, threshold = 10), lm(y ~ x, two_trends))) {
    for (compare in c(anova, AIC, BIC)) {
      expect_error(compare(fit, other), "different inliers.*as_lm", class = "oddpoint_error")
    }
  }
  expect_error(step(fit, trace = 0), "as_lm", class = "oddpoint_error")
})

test_that("lmtest tests the inliers", {
  skip_if_not_installed("lmtest")
  fits <- both_fits()
  expect_same_answer(fits, function(fit) lmtest::bptest(fit)$p.value)
  expect_same_answer(fits, function(fit) c(lmtest::coeftest(fit)))
  expect_same_answer(fits, function(fit) lmtest::lrtest(fit, "g")$Chisq)
  expect_same_answer(fits, function(fit) lmtest::waldtest(fit, "g")$F)
  xy <- list(ours = ransac(two_trends$x, two_trends$y))
  xy$theirs <- lm(y ~ x, two_trends[two_trends$trend == "main", ])
  # These refuse or ignore the weights of an lm.
  for (test in c(lmtest::dwtest, lmtest::gqtest, lmtest::resettest, lmtest::bgtest)) {
    expect_same_answer(fits$unweighted, function(fit) test(fit)$p.value)
    expect_same_answer(xy, function(fit) test(fit)$p.value)
    outcome <- function(fit) tryCatch(test(fit)$p.value, error = conditionMessage)
    expect_same_answer(fits, outcome)
  }
})

test_that("sandwich, car and emmeans see the inliers", {
  for (package in c("sandwich", "car", "emmeans")) {
    skip_if_not_installed(package)
  }
  for (fits in list(both_fits(), both_fits(y ~ x + z + twice + g))) {
    expect_same_answer(fits, function(fit) sandwich::vcovHC(fit, type = "HC3"))
    expect_same_answer(fits, sandwich::vcovHAC)
    expect_same_answer(fits, function(fit) suppressMessages(car::Anova(fit)))
    expect_same_answer(fits, function(fit) vcov(fit, complete = FALSE))
    expect_same_answer(fits, function(fit) as.data.frame(emmeans::emmeans(fit, "g")))
  }
})

test_that("modelsummary tabulates the inliers", {
  skip_if_not_installed("modelsummary")
  expect_same_answer(both_fits(), function(fit) modelsummary::modelsummary(fit, "data.frame"))
})

test_that("the arguments of lm's methods are used or refused", {
  fits <- both_fits()
  kept <- names(residuals(fits$theirs))
  for (type in c("working", "response", "deviance", "pearson")) {
    expect_same_answer(fits, function(fit) residuals(fit, type = type)[kept])
  }
  expect_same_answer(fits, function(fit) residuals(fit, "partial"))
  new <- data.frame(x = 2:3, z = 0, g = c("c", "a"), y = 0)
  expect_same_answer(fits$unweighted, function(fit) model.matrix(fit, data = new))
  expect_error(model.matrix(fits$ours, xlev = list()), "xlev", class = "oddpoint_error")
  aliased <- both_fits(y ~ z + twice)$ours
  expect_warning(predict(aliased, data.frame(z = 1, twice = 0)), "rank-deficient")
})

test_that("an x, y fit has terms, and can be updated", {
  fit <- ransac(stackloss[1:3], stackloss$stack.loss)
  expect_identical(labels(terms(fit)), names(stackloss)[1:3])
  expected <- coef(ransac(stack.loss ~ Air.Flow + Water.Temp, stackloss))
  expect_equal(coef(update(fit, . ~ . - Acid.Conc.)), expected)
  named <- ransac(x = stackloss[1:3], y = stackloss$stack.loss)
  expect_equal(coef(update(named, . ~ . - Acid.Conc.)), expected)
  expect_identical(update(fit, threshold = 3)$threshold, 3)
  expect_identical(nobs(update(as_lm(fit), . ~ . - Acid.Conc.)), nobs(as_lm(fit)))
})

test_that("an na.action may fill in values", {
  by_mean <- function(frame) {
    frame[] <- lapply(frame, function(x) replace(x, is.na(x), mean(x, na.rm = TRUE)))
    frame
  }
  gaps <- transform(two_trends[c("x", "y")], x = replace(x, 2:3, NA))
  expected <- as.data.frame(ransac(y ~ x, by_mean(gaps)))
  fit <- ransac(y ~ x, gaps, na.action = by_mean)
  expect_equal(as.data.frame(fit), expected)
  expect_equal(coef(as_lm(fit)), coef(fit))
  expect_equal(as.data.frame(ransac(gaps$x, gaps$y, na.action = by_mean)), expected)
  dropped <- ransac(y ~ x, gaps, na.action = function(frame) na.omit(frame))
  expect_identical(which(is.na(dropped$score)), 2:3)
})

test_that("tidiers behave as broom's do", {
  fits <- both_fits()
  for (tidier in c(tidy, glance, augment)) {
    expect_identical(tidier(fits$ours, exponentiate = FALSE), tidier(fits$ours))
  }
  new <- data.frame(x = 2:3, z = 0, g = "a")
  added <- augment(fits$ours, newdata = new, interval = "confidence", se_fit = TRUE)
  expected <- predict(fits$theirs, new, interval = "confidence", se.fit = TRUE)
  expect_equal(as.matrix(added[c(".fitted", ".lower", ".upper")]), expected$fit, ignore_attr = TRUE)
  expect_equal(added$.se.fit, unname(expected$se.fit))
  own <- augment(fits$ours, interval = "prediction")
  expected <- suppressWarnings(predict(fits$theirs, interval = "prediction"))
  expect_equal(own[rownames(expected), ".upper"], unname(expected[, "upr"]))
  skip_if_not_installed("tibble")
  table <- tibble::as_tibble(two_trends[c("x", "y")])
  for (fit in list(ransac(y ~ x, table), abod(table), parzen(~., table), screen_outliers(table))) {
    expect_s3_class(augment(fit, se_fit = TRUE), "tbl_df")
    expect_s3_class(augment(fit, newdata = as.data.frame(table)), "data.frame", exact = TRUE)
  }
})
