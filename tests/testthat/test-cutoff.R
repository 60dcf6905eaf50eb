clean_data <- function(kind, n, d) {
  switch(
    kind,
    normal = normal(n, d),
    uniform = matrix(runif(n * d, -2, 2), n),
    two = normal(n, d) + ifelse(runif(n) < 0.4, -3, 3)
  )
}

test_that("clean data gets at most 1% of flags, and plainly separate rows are found", {
  set.seed(1)
  for (kind in c("normal", "uniform", "two")) {
    for (d in c(1, 2, 5, 20)) {
      shares <- replicate(5, {
        x <- clean_data(kind, 400, d)
        directions <- normal(8, d)
        radius <- max(sqrt(rowSums(x^2))) + 5 * sd(x)
        edge <- radius * directions / sqrt(rowSums(directions^2))
        vapply(
          detectors,
          function(detect) {
            # In one or two columns, rows at one radius form groups, which are the screen's job.
            in_groups <- d > 2 || identical(detect, screen_outliers)
            planted <- rbind(x, edge * if (in_groups) runif(8, 1, 1.3) else 1:8)
            c(length(flagged(detect(x))) / 400, mean(401:408 %in% flagged(detect(planted))))
          },
          double(2)
        )
      })
      average <- apply(shares, 1:2, mean)
      expect_lte(max(average[1, ]), 0.01, label = paste(kind, d))
      expect_gte(min(average[2, ]), 0.95, label = paste(kind, d))
    }
  }
  expect_lt(mean(replicate(40, length(flagged(parzen(normal(60, 2)))))), 0.6)
})

test_that("a tight far group does not hide from the screen, in new data either", {
  set.seed(2)
  x <- rbind(normal(500, 4), 7 + normal(15, 4) / 20)
  fit <- screen_outliers(x)
  expect_true(all(501:515 %in% flagged(fit)))
  expect_identical(predict(fit, rbind(rep(7, 4), 0), type = "outlier"), c(TRUE, FALSE))
  expect_identical(scores(parzen(x)), -predict(parzen(x), type = "log_density"))
  expect_equal(scores(abod(x)), -log(predict(abod(x))))
  expect_identical(flagged(parzen(x)), flagged(parzen(x, parzen(x)$bandwidth)))
})

test_that("one value many steps from a constant column is flagged", {
  set.seed(3)
  x <- cbind(normal(300, 2), replace(double(300), 17, 40))
  for (detect in detectors) {
    expect_true(17 %in% flagged(detect(x)))
    expect_true(17 %in% flagged(detect(cbind(x, rbinom(300, 1, 0.4)))))
  }
})

test_that("a few exceptions to one value are flagged, also where there is no other column", {
  for (rows in c(20, 100, 1000, 5000)) {
    for (detect in detectors) {
      expect_identical(flagged(detect(c(500, rep(5, rows)))), 1L)
      expect_identical(flagged(detect(c(500, 900, rep(5, rows)))), 1:2)
    }
  }
  expect_length(flagged(screen_outliers(c(rep(1, 5), double(100)))), 0)
})

test_that("set_cutoff() changes the flags and nothing else", {
  for (fit in every_fit()) {
    score <- scores(fit)
    by_share <- set_cutoff(fit, contamination = 0.07)
    expect_identical(scores(by_share), score)
    expect_setequal(flagged(by_share), order(-score)[1:7])
    expect_identical(flagged(set_cutoff(fit, score = median(score))), which(score > median(score)))
    expect_length(flagged(set_cutoff(fit, contamination = 0)), 0)
    expect_length(flagged(set_cutoff(fit, contamination = 1)), 100)
  }
  fit <- ransac(y ~ x, two_trends)
  expect_identical(vcov(set_cutoff(fit, score = 1)), vcov(fit))
})

test_that("a density cutoff flags exactly the rows below it", {
  for (kernel in c("gaussian", "uniform")) {
    fit <- parzen(airquality[1:3], kernel = kernel)
    for (t in c(1e-30, 2e-6)) {
      expect_identical(flagged(set_cutoff(fit, density = t)), which(predict(fit) < t))
    }
  }
})

test_that("labels give the cutoff with the best F1", {
  set.seed(4)
  fit <- parzen(round(rnorm(80), 1))
  score <- scores(fit)
  labels <- replace(score + rnorm(80, sd = 0.5) > 1.8, 1:3, NA)
  f1 <- function(flags) 2 * sum(flags & labels, na.rm = TRUE) / sum(flags + labels, na.rm = TRUE)
  tuned <- set_cutoff(fit, labels = labels)
  flags <- as.data.frame(tuned)$outlier
  expect_equal(f1(flags), max(vapply(score, function(cut) f1(score >= cut), 1)))
  expect_equal(glance(tuned)$precision, mean(labels[flags], na.rm = TRUE))
  expect_equal(glance(tuned)$recall, mean(flags[which(labels)]))
  expect_output(print(tuned), "precision")
  expect_length(flagged(set_cutoff(fit, labels = rep(1, 80))), 80)
})

test_that("`n` flags that many rows, and `labels` takes a factor", {
  for (fit in c(every_fit(), list(abod(~ x + y, two_trends, by = "trend")))) {
    expect_length(flagged(set_cutoff(fit, n = 7)), 7)
    expect_length(flagged(set_cutoff(fit, n = 0)), 0)
    expect_refusal(set_cutoff(fit, n = 101), "`n`")
  }
  fit <- parzen(airquality[3:4])
  is_windy <- airquality$Wind > 17
  kinds <- factor(is_windy, labels = c("calm", "windy"))
  expect_message(tuned <- set_cutoff(fit, labels = kinds), "windy")
  expect_identical(tuned, set_cutoff(fit, labels = is_windy))
  expect_refusal(set_cutoff(fit, labels = gl(3, 51)), "two levels")
})

test_that("with no flag, the printout names the highest row", {
  fit <- abod(c(a = 1, b = 2, c = 3, d = 4, e = 5, f = 7))
  p <- signif(predict(fit, type = "p_value")[[6]], 2)
  expect_output(print(fit), paste0("Highest: +f, with p-value ", p, ".*screen_outliers"))
})

test_that("bad arguments are named", {
  fit <- abod(cars)
  expect_refusal(set_cutoff(fit), "exactly one")
  expect_refusal(set_cutoff(fit, score = 1, contamination = 0.1), "exactly one")
  expect_refusal(set_cutoff(fit, 0.1), "unnamed")
  expect_refusal(set_cutoff(fit, density = 0.1), "needs a fit from parzen")
  expect_refusal(set_cutoff(fit, contamination = 5), "`contamination`")
  expect_refusal(set_cutoff(fit, alpha = 0), "`alpha`")
  expect_refusal(set_cutoff(fit, fdr = 5), "`fdr`")
  expect_refusal(set_cutoff(fit, labels = 1:3), "each of the 50 rows")
  expect_refusal(set_cutoff(fit, labels = logical(50)), "no scored row")
  expect_refusal(set_cutoff(cars, score = 1), "must be a fit from oddpoint")
})
