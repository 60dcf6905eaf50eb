test_that("a member that flags a row flags it for the screen, and fitted rows keep their results", {
  data <- within(airquality, Wind[4] <- 90)
  screen <- screen_outliers(Ozone ~ Wind + Temp + factor(Month), data)
  table <- as.data.frame(screen)
  expect_setequal(
    tidy(screen)$method,
    c("values", "ellipsoid", "parzen", "relations", "categories", "ransac")
  )
  expect_equal(as.list(table[names(screen$fits)]), lapply(screen$fits, scores))
  expect_gt(table$votes[4], 0)
  expect_true(all(table$outlier[table$votes > 0]))
  expect_identical(table$outlier, table$p_value < 0.001)
  expect_identical(is.na(table$ransac), is.na(data$Ozone))
  expect_identical(scores(screen, data), scores(screen))
  new <- data.frame(Ozone = c(30, 900, NA), Wind = 10, Temp = 75, Month = 6)
  expect_identical(predict(screen, new, type = "outlier"), c(FALSE, TRUE, FALSE))
})

test_that("its density takes new rows in the user's units", {
  screen <- screen_outliers(trees)
  expect_equal(scores(screen$fits$parzen, trees), as.data.frame(screen)$parzen)
})

test_that("reordering the columns of a real table changes no flag", {
  skip_if_not_installed("MASS")
  expect_identical(
    flagged(screen_outliers(MASS::Boston)),
    flagged(screen_outliers(rev(MASS::Boston)))
  )
})

expect_found <- function(data, rows, spare) {
  found <- flagged(screen_outliers(data))
  expect_true(all(rows %in% found))
  expect_lte(length(found), length(rows) + spare)
}

test_that("it finds the classic groups that hide each other", {
  skip_if_not_installed("robustbase")
  skip_if_not_installed("MASS")
  expect_found(robustbase::hbk[1:3], 1:14, 1)
  expect_found(robustbase::starsCYG, c(11, 20, 30, 34), 3)
  expect_found(log(MASS::Animals), c(6, 16, 26), 2)
})

test_that("it finds a quarter of the rows in one group, but not one of several clusters", {
  set.seed(1)
  for (d in c(2, 5, 20)) {
    expect_found(rbind(normal(100, d) / 3 + 10 / sqrt(d), normal(300, d)), 1:100, 4)
    expect_found(normal(1000, d) + 5 * normal(5, d)[sample(5, 1000, TRUE), ], integer(), 10)
  }
})

test_that("it finds a broken total, in fitted and in new rows", {
  set.seed(1)
  parts <- rbind(0, normal(499, 8))
  x <- cbind(parts, rowSums(parts) + c(2, rnorm(499, sd = 0.01)))
  expect_found(x, 1, 5)
  new <- cbind(matrix(0.1, 2, 8), c(0.8, 2))
  expect_identical(predict(screen_outliers(x), new, type = "outlier"), c(FALSE, TRUE))
})

test_that("the ellipsoid's distances are each row's from the other rows", {
  set.seed(2)
  z <- normal(30, 3)
  expected <- vapply(1:30, function(i) mahalanobis(z[i, ], colMeans(z[-i, ]), cov(z[-i, ])), 1)
  start <- list(centres = matrix(0, 3), precision = diag(3), log_shares = 0, inside = 1:30)
  ellipsoid <- run_core(cpp_refit_ellipsoid, start, z, double(3))
  found <- place_rows(ellipsoid, z, "distance")$distance
  expect_relative(found^2, expected, 1e-6)
})

test_that("a member that cannot run is left out, with the reason", {
  binary <- screen_outliers(rep(0:1, c(94, 6)))
  expect_length(flagged(binary), 0)
  expect_output(print(screen_outliers(mtcars)), "ellipsoid and relations: It needs 55")
})

test_that("it says once what it left out", {
  expect_length(capture_messages(screen_outliers(cbind(iris, same = 1))), 1)
  expect_identical(scores(screen_outliers(~ speed + dist, cars)), scores(screen_outliers(cars)))
  expect_refusal(screen_outliers(cars, cars), "needs a formula")
})

test_that("the defaults rank real anomalies better than the peers' do", {
  peers <- utils::read.csv(public_file("adbench", "peer_auc.csv"))
  found <- vapply(
    peers$name,
    function(name) {
      data <- utils::read.csv(public_file("adbench", paste0(name, ".csv.gz")))
      auc <- function(detect) {
        roc_auc(scores(suppressMessages(detect(data[names(data) != "anomaly"]))), data$anomaly == 1)
      }
      vapply(detectors, auc, 1)
    },
    double(3)
  )
  expect_gt(mean(found["abod", ]), mean(peers$pyod_abod))
  expect_gte(mean(found["parzen", ]), 0.75)
  expect_gte(mean(found["screen", ]), 0.77)
})

test_that("two to five rows can be screened", {
  for (rows in 2:5) {
    expect_length(scores(screen_outliers(seq_len(rows)^2)), rows)
  }
  expect_equal(
    cpp_quantiles(cars$dist, c(1, 0.8, 0.1)),
    unname(quantile(cars$dist, c(1, 0.8, 0.1)))
  )
})
