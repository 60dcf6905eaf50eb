# What must hold of the screen on any table, and plain cases.
screen <- function(...) suppressMessages(screen_outliers(...))

mixed_table <- function(rows = sample(c(40, 120, 400), 1)) {
  size <- rnorm(rows)
  kind <- sample(3, rows, TRUE)
  data.frame(
    length = round(50 + 5 * size + 4 * kind + rnorm(rows), 1),
    mass = exp(size / 2 + rnorm(rows, sd = 0.1)),
    count = rpois(rows, 4),
    paid = rbinom(rows, 1, 0.2) * round(rlnorm(rows, 3), 2),
    kind = letters[kind]
  )
}

test_that("a plainly wrong value is flagged, and more of them clear none", {
  holds <- for_seeds(20, function() {
    data <- mixed_table()
    far <- within(data, length[1] <- median(length) + 20 * mad(length))
    coded <- function(n) {
      all(seq_len(n) %in% flagged(screen(within(data, mass[seq_len(n)] <- 9999))))
    }
    1 %in% flagged(screen(far)) && all(vapply(c(1, 4, 8), coded, NA))
  })
  expect_true(all(holds))
})

test_that("rounding error changes no verdict, and one ordinary row next to none", {
  changes <- for_seeds(20, function() {
    data <- within(mixed_table(), mass[1:2] <- 50)
    fit <- screen(data)
    before <- predict(fit, type = "outlier")
    nudged <- transform(data, length = length * (1 + 1e-13), paid = paid * (1 + 1e-13))
    row <- which.min(scores(fit))
    c(
      sum(predict(fit, nudged, type = "outlier") != before),
      sum(predict(screen(data[-row, ]), type = "outlier") != before[-row])
    )
  })
  expect_identical(max(changes[1, ]), 0L)
  expect_lte(max(changes[2, ]), 2)
})

test_that("fresh rows are flagged about as often as fitted ones", {
  shares <- for_seeds(10, function() {
    data <- mixed_table(1000)
    fit <- screen(data[1:500, ])
    c(flagged_share(fit), mean(predict(fit, data[-(1:500), ], type = "outlier")))
  })
  expect_lte(max(shares), 0.02)
  expect_lt(abs(diff(rowMeans(shares))), 0.005)
})

test_that("the reasons are the cells that cause the flag, and repair makes the row ordinary", {
  holds <- for_seeds(10, function() {
    data <- mixed_table(200)
    data[1, c("length", "count")] <- c(900, 400)
    data$mass[2] <- 300
    fit <- screen(data)
    reasons <- outlier_reasons(fit, 1:2)
    is_ordinary <- function(with) {
      !any(predict(
        fit,
        suppressMessages(repair_outliers(fit, with = with))[1:2, ],
        type = "outlier"
      ))
    }
    setequal(paste(reasons$row, reasons$column), c("1 length", "1 count", "2 mass")) &&
      is_ordinary("na") &&
      is_ordinary("expected")
  })
  expect_true(all(holds))
})

test_that("plain cases in few rows get the plain verdict", {
  expect_identical(flagged(screen(c(19:22, 19:21, 20, 20:22, 19, 20, 45, 52))), 14:15)
  expect_identical(flagged(screen(c(1:20, 100))), 21L)
  expect_identical(flagged(screen(c(rep(5, 6), 4000))), 7L)
  expect_true(3 %in% flagged(screen(anscombe[c("x3", "y3")])))
  dose <- rep(10^(-3:2), each = 3)
  dilutions <- data.frame(dose, y = round(100 / (1 + dose / 0.3)) + c(-2, 0, 2))
  rounded <- data.frame(a = qnorm(ppoints(100)), dose = replace(rep(0.3, 100), 7, 0.1 + 0.2))
  for (data in list(1:20, dilutions, rounded)) {
    expect_length(flagged(screen(data)), 0)
  }
  skip_if_not_installed("MASS")
  expect_true(31 %in% flagged(screen(MASS::abbey)))
  expect_identical(flagged(screen(MASS::newcomb)), c(2L, 54L))
})

test_that("replicates and small levels show their errors", {
  set.seed(1)
  wells <- data.frame(sample = gl(12, 3), ct = rep(19:30, each = 3) + rnorm(36, sd = 0.1))
  expect_identical(flagged(screen(within(wells, ct[17] <- ct[17] + 3))), 17L)
  people <- data.frame(
    weight = replace(rnorm(300, 70, 10), 1:3, 9999),
    height = rnorm(300, 170, 8),
    site = rep(LETTERS[1:4], c(5, 95, 100, 100))
  )
  expect_identical(intersect(flagged(screen(people)), 1:5), 1:3)
})

test_that("rare counts and a mostly empty column are no outliers", {
  counts <- for_seeds(10, function() {
    flagged_share(screen(data.frame(a = rnorm(2000), b = rpois(2000, 0.3))))
  })
  expect_lte(max(counts), 0.006)
  expect_lte(
    mean(for_seeds(100, function() flagged_share(screen(replace(normal(30, 5), 1:21, NA))))),
    0.005
  )
})

test_that("innocent cells of real tables are not blamed", {
  skip_if_not_installed("carData")
  expect_setequal(outlier_reasons(screen(carData::Davis), 12)$column, c("weight", "height"))
  set.seed(1)
  houses <- data.frame(down = round(rnorm(300, 90, 20)), up = round(rnorm(300, 60, 20)))
  houses$total <- houses$down + houses$up + c(30, double(299))
  houses$air <- ifelse(houses$total + rnorm(300, sd = 20) > 130, "Y", "N")
  expect_match(toString(outlier_reasons(screen(houses), 1)$column), "^(down|up|total)$")
})

test_that("no column stops the screen", {
  set.seed(1)
  table <- data.frame(
    y = rnorm(60),
    x = rnorm(60),
    sold = runif(60) < 0.5,
    id = paste0("p", 1:60),
    site = "a"
  )
  for (formula in list(y ~ x + sold, y ~ ., sold ~ x, y ~ poly(x, 2) * sold, ~ x + id)) {
    expect_length(scores(screen(formula, table)), 60)
  }
  months <- screen(Ozone ~ Wind + factor(Month), airquality)
  expect_true(predict(months, within(airquality[1, ], Month <- 10), type = "outlier"))
  expect_message(
    screen_outliers(cbind(trees, price = paste0(1:31, ",5"), ID = as.character(1000 + c(1:30, 1)))),
    "`price` \\(numbers as text: row 1 is \"1,5\". For a decimal comma.*`ID` \\(identifier"
  )
})

test_that("a stray word among numbers is a finding, in fitted and in new rows", {
  typed <- within(trees, Height <- replace(as.character(Height), c(4, 9), c("n/a", "750")))
  expect_message(fit <- screen_outliers(typed), "1 stray cell, such as \"n/a\"")
  reasons <- outlier_reasons(fit)
  expect_setequal(
    paste(reasons$row, reasons$column, reasons$value),
    c("4 Height n/a", "9 Height 750")
  )
  new <- within(trees[1:2, ], Girth <- c("8.4", "#DIV/0!"))
  expect_identical(outlier_rows(fit, new)$row, 2L)
  expect_identical(outlier_reasons(fit, newdata = new)$value, "#DIV/0!")
})

test_that("a saved screen is small", {
  set.seed(1)
  size <- function(x) length(serialize(x, NULL))
  tables <- list(
    data.frame(normal(5000, 10)),
    data.frame(x = rnorm(5000), replicate(20, paste0("L", sample(200, 5000, TRUE))))
  )
  for (table in tables) {
    expect_lte(size(screen(table)), 3.5 * size(table))
  }
})

test_that("with more categories than each has partners, their order does not matter", {
  set.seed(1)
  hidden <- sample(3, 600, TRUE)
  # Each column has three wrong labels of its own, so many pairs are equally rare.
  labels <- lapply(1:16, function(j) {
    rows <- which(hidden == 1)[3 * j - 0:2]
    factor(replace(hidden, rows, 2L))
  })
  table <- list2DF(stats::setNames(labels, letters[1:16]))
  partners <- function(table) {
    pairs <- screen_outliers(table)$members$combinations$pairs
    sort(vapply(pairs, function(pair) toString(sort(names(table)[pair$ends])), ""))
  }
  expect_lt(length(partners(table)), choose(16, 2))
  expect_identical(partners(rev(table)), partners(table))
  expect_equal(scores(screen_outliers(rev(table))), scores(screen_outliers(table)))
})
