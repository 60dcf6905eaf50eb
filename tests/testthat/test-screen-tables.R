screen <- function(...) suppressMessages(screen_outliers(...))

first_reasons <- function(fit, ...) {
  reasons <- outlier_reasons(fit, ...)
  reasons[!duplicated(reasons$row), ]
}

# Three kinds of animal, with sizes of their own.
animals <- function(n = 600) {
  kind <- sample(3, n, TRUE)
  data.frame(
    kind = c("cat", "dog", "fox")[kind],
    length = c(45, 90, 65)[kind] + rnorm(n, sd = 3),
    mass = c(4, 25, 8)[kind] + rnorm(n),
    tame = runif(n) < 0.5
  )
}

test_that("a wrong label is found, with the label that would fit", {
  set.seed(1)
  data <- animals()
  row <- match("cat", data$kind)
  data$kind[row] <- "dog"
  fit <- screen(data)
  expect_true(row %in% flagged(fit))
  expect_lte(length(flagged(fit)), 4)
  reason <- first_reasons(fit, row)
  expect_identical(c(reason$column, reason$value, reason$expected), c("kind", "dog", "cat"))
})

test_that("a number that is odd only for its category is found", {
  set.seed(2)
  data <- animals()
  row <- match("dog", data$kind)
  data$mass[row] <- 16
  fit <- screen(data)
  expect_true(row %in% flagged(fit))
  reason <- first_reasons(fit, row)
  expect_identical(reason$column, "mass")
  expect_equal(as.numeric(reason$expected), 25, tolerance = 0.05)
})

test_that("a rare combination is found, in a table without numbers", {
  set.seed(3)
  survey <- data.frame(sex = sample(c("f", "m"), 400, TRUE), town = sample(letters[1:5], 400, TRUE))
  survey$pregnant <- survey$sex == "f" & runif(400) < 0.2
  expect_length(flagged(screen(survey)), 0)
  row <- match("m", survey$sex)
  survey$pregnant[row] <- TRUE
  fit <- screen(survey)
  expect_identical(flagged(fit), row)
  reasons <- outlier_reasons(fit)
  expect_match(toString(paste(reasons$column, reasons$expected)), "^(sex f|pregnant FALSE)$")
})

test_that("a small level is ordinary, even with a relation of its own, and a new level is not", {
  set.seed(4)
  data <- rbind(
    animals(),
    data.frame(kind = "badger", length = rnorm(8, 48, 3), mass = rnorm(8, 24), tame = FALSE),
    data.frame(kind = "lynx", length = 65, mass = 8, tame = FALSE)
  )
  fit <- screen(data)
  expect_false(any(601:609 %in% flagged(fit)))
  expect_output(print(fit), "others of the same kind")
  new <- data.frame(
    kind = c("badger", "badger", "wolf"),
    length = c(49, 75, 90),
    mass = c(24, 24, 25),
    tame = FALSE
  )
  expect_identical(predict(fit, new, type = "outlier"), c(FALSE, TRUE, TRUE))
  reasons <- first_reasons(fit, newdata = new)
  expect_identical(paste(reasons$column, reasons$value), c("kind wolf", "length 75"))
})

test_that("identifiers and free text are left out, and name the rows", {
  set.seed(5)
  data <- animals(100)
  data$mass[7] <- 400
  full <- cbind(
    tag = sprintf("T%03d", 1:100),
    animal_id = sample(9000, 100),
    note = paste("seen", 1:100),
    data
  )
  expect_message(
    fit <- screen_outliers(full),
    "`tag` \\(identifier or free text\\), `animal_id` \\(identifier\\)"
  )
  expect_identical(scores(fit), scores(screen(data)))
  expect_output(print(fit), "7 (T007)", fixed = TRUE)
  expect_identical(summary(fit)$worst$name[1], "T007")
})

test_that("labels are read as people type them", {
  set.seed(6)
  data <- animals(200)
  typed <- within(data, kind <- paste0(kind, c("", " ")))
  typed$kind[1] <- ""
  data$kind[1] <- NA
  expect_identical(scores(screen(typed)), scores(screen(data)))
  expect_equal(
    scores(screen(within(data, kind <- factor(kind, c("fox", "elk", "cat", "dog"))))),
    scores(screen(data))
  )
  data$kind[2] <- "Cat"
  expect_message(screen_outliers(data), "differ only in letter case")
})

test_that("an incomplete row is scored on the cells that it has", {
  set.seed(7)
  data <- data.frame(a = rnorm(1000), sparse = ifelse(runif(1000) < 0.2, rnorm(1000), NA))
  data$b <- data$a + rnorm(1000, sd = 0.05)
  data[1:3, ] <- rbind(c(NA, NA, 40), c(1, NA, -1), NA)
  fit <- screen(data)
  expect_true(all(1:2 %in% flagged(fit)))
  expect_identical(which(is.na(scores(fit))), 3L)
  expect_identical(scores(fit, data), scores(fit))
  expect_identical(outlier_reasons(fit, 1, least = 0)$column, "b")
})

test_that("gaps and a factor of pure noise keep the p-values calibrated", {
  set.seed(8)
  x <- normal(8000, 5) + rnorm(8000)
  holes <- replace(x, runif(length(x)) < 0.15, NA)
  noise <- data.frame(x, group = sample(letters[1:6], 8000, TRUE, 6:1))
  for (data in list(holes, noise)) {
    new <- data[-(1:2000), ]
    p <- predict(screen(data[1:2000, ]), new, type = "p_value")
    for (part in split(p, complete.cases(new))) {
      expect_gte(mean(part < 0.01, na.rm = TRUE), 0.005)
      expect_lte(mean(part < 0.01, na.rm = TRUE), 0.02)
    }
    expect_lte(mean(p < 0.001, na.rm = TRUE), 0.003)
  }
})

test_that("a long tail is no error, but a slipped digit and a batch in other units are", {
  set.seed(9)
  data <- data.frame(
    income = rlnorm(1000, 10, 0.8),
    people = rlnorm(1000, 8, 1.5),
    height = rnorm(1000, 1.7, 0.1)
  )
  expect_lte(length(flagged(screen(data))), 5)
  data$income[1] <- 10 * max(data$income)
  data$height[101:200] <- 100 * data$height[101:200]
  fit <- screen(data)
  expect_true(all(c(1, 101:200) %in% flagged(fit)))
  expect_identical(first_reasons(fit, c(1, 101))$column, c("income", "height"))
})

test_that("a mixed table's scores ignore the order of rows and columns, units and threads", {
  set.seed(10)
  data <- animals(300)
  data$mass[sample(300, 30)] <- NA
  fit <- screen(data, threads = 1)
  expect_identical(scores(screen(data, threads = 2)), scores(fit))
  order <- sample(300)
  changed <- within(data[order, 4:1], length <- 5 - 1000 * length)
  expect_equal(scores(screen(changed)), scores(fit)[order], tolerance = 1e-5)
})

test_that("a row with gaps gets the distance and the means of the normal distribution", {
  set.seed(11)
  covariance <- crossprod(normal(10, 4))
  ellipsoid <- list(
    centres = cbind(1:4 + 0, 0),
    precision = solve(covariance),
    log_shares = c(0, 0)
  )
  row <- c(3, NA, -1, NA)
  has <- c(1, 3)
  placed <- place_rows(ellipsoid, t(row), c("distance", "expected", "deviation", "best_level"), 1L)
  shift <- sqrt(3.5) - sqrt(1.5)
  squared <- apply(ellipsoid$centres[has, ], 2, mahalanobis, row[has], covariance[has, has])
  expect_equal(c(placed$distance, placed$best_distance), sqrt(c(squared[1], min(squared))) + shift)
  for (j in 1:4) {
    given <- setdiff(has, j)
    slopes <- solve(covariance[given, given], covariance[given, j])
    expect_equal(placed$expected[j], j + sum(slopes * (row - 1:4)[given]))
    expect_equal(placed$deviation[j]^2, covariance[j, j] - sum(slopes * covariance[given, j]))
  }
})

test_that("a margin gives the normal scores of normal and log-normal data", {
  z <- qnorm(ppoints(2000))
  for (scale in list(identity, exp)) {
    margin <- fit_margins(cbind(c(scale(z), rep(1e4, 20))), trusted_share, 0)
    basis <- list(scaling = no_scaling(1), margins = margin)
    expect_equal(drop(normal_scores(cbind(scale(c(-1, 1:3))), basis)), c(-1, 1:3), tolerance = 0.06)
  }
})

test_that("every impossible diamond is flagged, for a faulty column", {
  skip_on_cran()
  skip_if_not_installed("ggplot2")
  sizes <- as.matrix(ggplot2::diamonds[c("x", "y", "z")])
  faulty <- sizes == 0 | sizes > 30
  rows <- which(rowSums(faulty) > 0)
  fit <- screen(ggplot2::diamonds)
  expect_true(all(rows %in% flagged(fit)))
  expect_true(all(faulty[cbind(rows, match(first_reasons(fit, rows)$column, colnames(sizes)))]))
})

test_that("numbers that act as levels are ordinary, and errors among them are found", {
  rows <- 1000
  columns <- list(
    dummy = function() rbinom(rows, 1, 0.05),
    payment = function() rnorm(rows, 10, 3) * rbinom(rows, 1, 0.05),
    dose = function() sample(c(0, 10, 25, 50, 100), rows, TRUE, c(3, 3, 6, 2, 2))
  )
  for (name in names(columns)) {
    shares <- for_seeds(8, function() {
      data <- data.frame(a = columns[[name]](), b = columns[[name]](), u = runif(rows))
      flagged_share(screen_outliers(data))
    })
    expect_lte(max(shares), 0.02, label = name)
  }

  set.seed(1)
  data <- data.frame(payment = columns$payment(), x = rnorm(rows))
  data$y <- data$x + rnorm(rows, sd = 0.1)
  paying <- which(data$payment != 0)
  data$payment[paying[1]] <- 200
  data[paying[2], c("x", "y")] <- c(-1.5, 1.5)
  screen <- screen_outliers(data)
  expect_output(print(screen), "others of the same payment")
  expect_setequal(intersect(flagged(screen), paying), paying[1:2])
  new <- data.frame(payment = c(9, 200, 9), x = 1, y = c(1, 1, -2))
  expect_identical(predict(screen, new, type = "outlier"), c(FALSE, TRUE, TRUE))
  order <- sample(rows)
  expect_equal(screen_outliers(-3 * data[order, 3:1])$score, screen$score[order], tolerance = 1e-4)

  ratings <- data.frame(
    rating = sample(c(1:5, 99), rows, TRUE, c(4, 4, 4, 4, 4, 1)),
    u = runif(rows)
  )
  expect_true(all(which(ratings$rating == 99) %in% flagged(screen_outliers(ratings))))
})
