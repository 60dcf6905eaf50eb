sites <- function() {
  set.seed(1)
  site <- sample(c("north", "south"), 300, TRUE)
  data <- data.frame(site, a = rnorm(300, ifelse(site == "north", 0, 20)), b = rnorm(300))
  data[1, ] <- list("north", 20, 0)
  rbind(data, data.frame(site = "isle", a = 1:2, b = 0))
}

test_that("each row gets what a fit to its own group gives, in input order", {
  data <- sites()
  for (detect in detectors) {
    expect_message(fit <- detect(data, by = "site"), "\"isle\": It has fewer than 5 rows")
    table <- as.data.frame(fit)
    for (site in c("north", "south")) {
      own <- data$site == site
      expect_equal(table[own, -1], as.data.frame(detect(data[own, -1]))[-1], ignore_attr = TRUE)
    }
    expect_identical(which(is.na(table$outlier)), 301:302)
    expect_identical(outlier_rows(fit)$row[1], 1L)
    expect_identical(outlier_reasons(fit)$column[1], "a")
    expect_lt(abs(outlier_reasons(fit)$expected[1]), 1.5)
    expect_identical(unique(as.character(tidy(fit)$site)), c("north", "south"))
    expect_identical(glance(fit)$nobs, 300L)
    expect_output(print(summary(fit)), "isle")
    expect_identical(scores(suppressMessages(detect(~., data, by = "site"))), table$score)
  }
})

test_that("new rows are judged within their group", {
  data <- sites()
  new <- data.frame(site = c("south", "north", "isle", "moon"), a = 20, b = 0.1)
  for (detect in detectors) {
    fit <- suppressMessages(detect(data, by = "site"))
    expect_message(flags <- predict(fit, new, type = "outlier"), "no such group: \"moon\"")
    expect_identical(flags, c(FALSE, TRUE, NA, NA))
    expect_identical(outlier_reasons(fit, newdata = new[1:2, ])$row[1], 2L)
    expect_identical(scores(fit, data), scores(fit))
    expect_identical(scores(fit, new[0, ]), double())
    expect_refusal(predict(fit, new[-1]), "lacks the column `site`")
  }
})

test_that("a cutoff is one p-value for all groups", {
  fit <- suppressMessages(parzen(sites(), by = "site"))
  p <- predict(fit, type = "p_value")
  expect_identical(flagged(set_cutoff(fit, alpha = 0.045)), which(p < 0.045))
  expect_identical(flagged(set_cutoff(fit, fdr = 0.3)), which(p.adjust(p, "BH") <= 0.3))
  expect_setequal(flagged(set_cutoff(fit, contamination = 0.05)), order(p)[1:15])
  expect_identical(flagged(set_cutoff(fit, score = 4)), which(scores(fit) > 4))
})

test_that("group_by() acts as `by`, and a search for trends says that it ignores it", {
  skip_if_not_installed("dplyr")
  data <- sites()[1:300, ]
  grouped <- dplyr::group_by(data, site)
  for (detect in detectors) {
    expect_identical(scores(detect(grouped)), scores(detect(data, by = "site")))
    expect_identical(scores(detect(grouped, ~ a + b)), scores(detect(data, by = "site")))
  }
  expect_identical(coef(ransac(a ~ b, grouped)), coef(ransac(a ~ b, data, by = "site")))
  expect_message(ransac_trends(a ~ b, grouped), "ignores the groups of `site`")
})

test_that("several columns, gaps in them and weights all make groups", {
  data <- within(sites()[1:300, ], half <- rep(c(1, NA), 150))
  weights <- runif(300)
  fit <- parzen(data, weights = weights, by = c("site", "half"))
  own <- data$site == "south" & is.na(data$half)
  expect_equal(scores(fit)[own], scores(parzen(data[own, 2:3], weights = weights[own])))
  expect_identical(scores(fit, data), scores(fit))
})

test_that("bad groups are named", {
  expect_refusal(parzen(iris, by = "species"), "Did you mean `Species`")
  expect_refusal(parzen(iris, by = 5), "`by` must be the names of columns")
  expect_refusal(abod(cbind(cars, n = 1:50), by = "n"), "No group could be judged")
})

test_that("the data may come first", {
  expect_identical(
    scores(cars |> abod(~speed, k = 5, method = "knn")),
    scores(abod(~speed, cars, "knn", 5))
  )
  expect_identical(
    scores(cars |> parzen(~dist, weights = speed)),
    scores(parzen(~dist, cars, weights = speed))
  )
  expect_identical(
    scores(cars |> screen_outliers(dist ~ speed)),
    scores(screen_outliers(dist ~ speed, cars))
  )
  expect_identical(
    coef(cars |> ransac_trends(dist ~ speed)),
    coef(ransac_trends(dist ~ speed, cars))
  )
  piped <- cars |> ransac(dist ~ speed, subset = speed > 5)
  expect_identical(coef(update(piped, . ~ . - 1)), coef(ransac(dist ~ speed - 1, cars, speed > 5)))
})
