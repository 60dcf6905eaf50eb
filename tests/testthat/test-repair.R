repair <- function(...) suppressMessages(repair_outliers(...))

test_that("only the odd cells change, and each column keeps its type", {
  set.seed(1)
  kind <- rep(1:2, 50)
  data <- data.frame(
    tag = sprintf("T%03d", 1:100),
    count = as.integer(20 * kind + rpois(100, 3)),
    mass = 10 * kind + rnorm(100),
    day = as.Date("2024-01-01") + sample(60, 100, TRUE),
    wait = as.difftime(round(rnorm(100, 30, 3)), units = "mins"),
    kind = factor(c("cat", "dog")[kind])
  )
  attr(data, "note") <- "mine"
  spoilt <- data
  spoilt$count[1] <- 9999L
  spoilt$day[2] <- as.Date("2204-01-01")
  spoilt$wait[3] <- 3000
  spoilt$kind[4] <- "cat"
  fit <- suppressMessages(set_cutoff(screen_outliers(spoilt), n = 4))
  expect_setequal(outlier_reasons(fit)$name, c("T001", "T002", "T003", "T004"))
  emptied <- data
  for (i in 1:4) {
    is.na(emptied[[c(2, 4, 5, 6)[i]]]) <- i
  }
  expect_message(found <- repair_outliers(fit), "Changed 4 cells in 4 rows")
  expect_identical(found, emptied)

  filled <- repair(fit, with = "expected")
  expect_identical(filled[-(1:4), ], data[-(1:4), ])
  expect_identical(lapply(filled, attributes), lapply(data, attributes))
  expect_identical(filled$kind[4], data$kind[4])
  expect_lte(abs(filled$count[1] - 23), 3)
  expect_lte(abs(as.double(filled$wait[3]) - 30), 3)
  expect_lte(abs(as.double(filled$day[2] - mean(data$day))), 15)
})

test_that("any kind of data comes back as it went in", {
  ages <- c(19:22, 19:21, 20L, 20:22, 19L, 20L, 450L)
  inputs <- list(ages, setNames(ages + 0.5, letters[1:14]), cbind(age = ages), list(age = ages))
  if (requireNamespace("tibble", quietly = TRUE)) {
    inputs <- c(inputs, list(tibble::tibble(age = ages)))
  }
  for (input in inputs) {
    emptied <- input
    if (is.list(input)) {
      emptied$age[14] <- NA
    } else {
      emptied[14] <- NA
    }
    for (detect in detectors) {
      fit <- detect(input)
      expect_identical(repair(fit), emptied)
      expect_identical(repair(fit, input), emptied)
    }
  }
})

test_that("a regression's response is repaired to its fitted value", {
  fit <- ransac(y ~ x, two_trends)
  expect_equal(repair(fit, with = "expected")$y, replace(two_trends$y, 86:100, fitted(fit)[86:100]))
  expect_identical(
    which(is.na(repair(ransac(log(y) ~ x, two_trends))$y)),
    flagged(ransac(log(y) ~ x, two_trends))
  )
  expect_identical(which(is.na(repair(ransac(two_trends$x, two_trends$y))$y)), 86:100)
  expect_refusal(repair_outliers(every_fit()$custom), "names no cells")
  expect_refusal(repair_outliers(fit, with = "zero"), "`with`")
})
