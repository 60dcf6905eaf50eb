plain <- data.frame(a = c(cars$speed[-50], NA), b = cars$dist)

expect_same_scores <- function(data) {
  for (detect in list(abod, parzen, function(data) ransac(b ~ a, data))) {
    expect_equal(scores(detect(data)), scores(detect(plain)))
    expect_equal(scores(detect(plain), data), scores(detect(plain), plain))
  }
}

test_that("base containers give the same result", {
  expect_same_scores(as.matrix(plain))
  expect_same_scores(ts(plain))
  expect_same_scores(as.list(plain))
  expect_same_scores(transform(plain, a = as.integer(a), b = I(b)))
  expect_equal(scores(parzen(ts(plain$a))), scores(parzen(plain["a"])))
  expect_equal(scores(abod(data.frame(m = I(as.matrix(plain))))), scores(abod(plain)))
  expect_equal(
    scores(parzen(transform(plain, b = b > 40))),
    scores(parzen(transform(plain, b = 0 + (b > 40))))
  )
})

test_that("other packages' containers give the same result", {
  for (package in c("tibble", "data.table", "Matrix", "bit64")) {
    skip_if_not_installed(package)
  }
  expect_same_scores(tibble::as_tibble(plain))
  expect_same_scores(structure(
    tibble::as_tibble(plain),
    groups = data.frame(),
    class = c("grouped_df", "tbl_df", "tbl", "data.frame")
  ))
  expect_same_scores(Matrix::Matrix(as.matrix(plain), sparse = TRUE))
  expect_same_scores(transform(plain, a = bit64::as.integer64(a)))
  labelled <- plain
  labelled$a <- structure(
    plain$a,
    labels = c(slow = 4),
    class = c("haven_labelled", "vctrs_vctr", "double")
  )
  expect_same_scores(labelled)

  table <- data.table::as.data.table(plain)
  expect_same_scores(table)
  fit <- parzen(table)
  data.table::set(table, 1L, "a", 1000)
  expect_identical(augment(fit)$a, plain$a)
})

test_that("columns that cannot be used are named once", {
  messy <- cbind(
    plain,
    name = "x",
    group = gl(2, 25),
    day = as.Date("2020-01-01") + 1:50,
    same = 1,
    empty = NA
  )
  messages <- capture_messages(fit <- parzen(messy))
  expect_identical(
    messages,
    paste0(
      "Left out `name` (text), `group` (factor), `day` (date) and `empty` (all missing).\n",
      "Constant, so any other value in a new row is flagged: `same`."
    )
  )
  expect_identical(scores(fit), scores(parzen(plain)))
  expect_message(parzen(cbind(id = 1:50, plain)), "`id` only counts the rows")
  expect_message(parzen(cbind(day = 45000 + 3 * 1:50, plain)), "`day` looks like spreadsheet dates")
  expect_message(parzen(rbind(plain, colSums(plain, na.rm = TRUE))), "last row is the sum")
})

test_that("an empty column does not wipe out the rows", {
  wide <- cbind(plain, empty = NA)
  expect_message(fit <- abod(as.matrix(wide)), "`empty` \\(all missing\\)")
  expect_equal(scores(fit, plain), scores(abod(plain), plain))
  expect_message(fit <- abod(unname(as.matrix(wide[3:1]))), "`x1`")
  expect_equal(scores(fit, unname(as.matrix(wide[3:1]))), scores(abod(plain), plain))
  expect_message(fit <- ransac(b ~ ., wide), "`empty`")
  expect_equal(coef(fit), coef(ransac(b ~ a, plain)))
  expect_message(parzen(~., wide), "`empty`")
  expect_refusal(parzen(~ a + empty, wide), "Column `empty` has 50 missing values")
  expect_refusal(ransac(b ~ a + empty, wide), "Column `empty` has 50 missing values")
})

test_that("a formula uses just what it names, dates included", {
  data <- cbind(plain, day = as.Date("2020-01-01") + (1:50)^2, junk = NA, word = "a")
  data$wait <- as.difftime(1:50 %% 7, units = "hours")
  expected <- parzen(cbind(log(plain$a), (1:50)^2, 3600 * (1:50 %% 7)))
  expect_equal(predict(parzen(~ log(a) + day + wait, data)), predict(expected))
  fit <- abod(~ . - day - junk - word - wait, data)
  expect_equal(scores(fit, plain), scores(abod(plain), plain))
  expect_refusal(ransac(word ~ a, data), "`word` must hold numbers or dates")
  expect_refusal(abod(b ~ a, data), "one-sided")
  expect_refusal(abod(~1, data), "names no column")
})

test_that("text that is really numbers is an error with a cell and the cure", {
  numbers <- format(1000 + 1:50 * 10.5, trim = TRUE)
  cases <- list(
    "row 1 is \"1010,5\".*dec" = sub(".", ",", numbers, fixed = TRUE),
    "row 1 is \"1,010.5\".*thousands" = sub("^1", "1,", numbers),
    "row 7 is \"n/a\".*na.strings" = replace(numbers, 7, "n/a"),
    "row 3 is \"12 kg\".*units" = replace(numbers, 3, "12 kg"),
    "row 1 is \"\\$1010.5\"" = paste0("$", numbers),
    "row 2 is \"-\"" = factor(replace(rep(1:2, 25), 2, "-")),
    "row 1 is \"euros\".*skip" = replace(numbers, 1, "euros"),
    "as.numeric" = numbers
  )
  for (pattern in names(cases)) {
    data <- cbind(plain, price = cases[[pattern]])
    full <- paste0("(?s)Column `price` is text.*", pattern)
    expect_error(parzen(data), full, perl = TRUE, class = "oddpoint_error")
    expect_error(ransac(b ~ a + price, data), full, perl = TRUE, class = "oddpoint_error")
  }
  data$price <- cases[[1]]
  expect_refusal(ransac(b ~ log(price), data), "Column `price` is text")
  expect_refusal(abod(as.matrix(data)), "is text, but it holds numbers")
  expect_refusal(predict(abod(plain), transform(plain, a = cases[[1]])), "Column `a` is text")
})

test_that("labels that merely contain digits are left out as text", {
  labels <- list(
    sprintf("S%03d", 1:50),
    sprintf("%05d", 1:50),
    format(as.Date("2020-01-01") + 1:50),
    factor(1:50),
    rep(c("caf\xe9", "a"), 25)
  )
  for (label in labels) {
    expect_message(parzen(cbind(plain, label)), "Left out `label`")
  }
  expect_length(coef(ransac(b ~ a + dose, cbind(plain, dose = c("5 mg", "10 mg")))), 3)
})

test_that("odd column names stay text", {
  names <- c("{stop('no')}", "a `b` %s", "\u0440\u043e\u0441\u0442 1")
  data <- stats::setNames(trees, names)
  data[3, ] <- c(60, 20, 900)
  # A PDF has no Cyrillic letters.
  withr::local_png(withr::local_tempfile())
  for (fit in list(abod(data), parzen(~., data), screen_outliers(data))) {
    expect_setequal(outlier_reasons(fit, 3, least = 0)$column, names)
    expect_output(print(fit), names[1], fixed = TRUE)
    expect_identical(scores(fit, data[3:1]), scores(fit, data))
    expect_identical(plot(fit, columns = names[1:2]), fit)
  }
  fit <- ransac(`{stop('no')}` ~ ., data)
  expect_setequal(outlier_reasons(fit, 3, least = 0)$column, names)
  expect_equal(predict(fit, data), predict(fit))
  expect_error(predict(abod(data), data[-1]), names[1], fixed = TRUE)
  twins <- stats::setNames(plain, c("a", "a"))
  expect_equal(scores(abod(twins), twins), scores(abod(plain), plain))
})

test_that("new rows are matched by position only when there are no names", {
  x <- unname(as.matrix(plain))
  expected <- scores(parzen(plain), plain)
  expect_equal(scores(parzen(x), plain), expected)
  expect_equal(scores(parzen(x), data.frame(x2 = plain$b, x1 = plain$a)), expected)
  expect_equal(scores(parzen(plain), x), expected)
  expect_equal(scores(parzen(plain), c(b = 2, a = 4)), expected[1])
  expect_refusal(predict(parzen(x), 1:3), "has 3 columns, but the fit has 2")
  expect_refusal(predict(parzen(plain), plain["a"]), "lacks the column `b`")
})

test_that("unusable input names its cause", {
  expect_refusal(
    abod(transform(plain, b = replace(b, 4, Inf))),
    "Column `b` has an infinite value: row 4"
  )
  expect_refusal(parzen(c(1:9, 1e250)), "too large to compute with: row 10")
  expect_refusal(
    predict(parzen(plain), data.frame(a = 1, b = 1e200)),
    "`b` of `newdata` has a value too large"
  )
  expect_refusal(parzen(plain[0, ]), "no rows")
  expect_refusal(parzen(matrix(0, 3, 0)), "no columns")
  expect_refusal(parzen(iris["Species"]), "no numeric column that varies: `Species` \\(factor\\)")
  expect_refusal(parzen(data.frame(a.b = c("1;2", "3;4"))), "`sep`")
  for (x in list(NULL, letters, dist(1:5), array(0, c(2, 2, 2)), mean, 1i)) {
    expect_refusal(parzen(x), "`x` must be")
  }
  expect_refusal(parzen(plain, threads = 0), "`threads`")
})

test_that("input past a limit is refused with an alternative", {
  expect_refusal(parzen(seq_len(2e9)), "limits are 100,000,000 rows")
  expect_refusal(abod(seq_len(3e6)), "2,000,000 rows.\nUse `method")
  expect_refusal(abod(seq_len(15001), kernel = "rbf"), "15,000 rows with a kernel")
  expect_refusal(check_exact_size(15001, 1001, list(kernel = "linear")), "more than 1,000 columns")
  expect_refusal(parzen(normal(3, 2001), metric = "mahalanobis"), "limit of the Mahalanobis metric")
  expect_refusal(
    ransac(y ~ id, data.frame(y = 1:3000, id = paste0("n", 1:3000))),
    "the limit is 2,000"
  )
  expect_refusal(
    ransac(b ~ a, plain, keep_trials = TRUE, max_trials = 1e6),
    "limit of 100,000 trials"
  )
})

test_that("a formula's missing column gets its likely cause, and a total row a message", {
  lines <- c("Height,Mass", paste0(150 + 1:20, ",", 50 + (1:20)^2 %% 17))
  read <- function(lines, ...) utils::read.csv(text = lines, ...)
  fits <- list(
    function(data) parzen(~ Height + Mass, data),
    function(data) ransac(Mass ~ Height, data),
    function(data) screen_outliers(Mass ~ Height, data)
  )
  for (fit in fits) {
    expect_refusal(fit(read(sub(",", ";", lines))), "right `sep`")
    expect_refusal(fit(read(c("Pupils,", lines))), "`skip`")
    expect_refusal(fit(read(tolower(lines))), "Did you mean `(height|mass)`")
    expect_message(fit(rbind(read(lines), colSums(read(lines)))), "last row is the sum")
  }
  expect_refusal(parzen(~time, data.frame(Time = 1:9)), "Did you mean `Time`")
})

test_that("ABOD and Parzen name the column that costs the most rows", {
  for (detect in list(abod, parzen)) {
    expect_message(fit <- detect(airquality), "`Ozone` has 37 missing values")
    expect_output(print(fit), "`Ozone` has 37 missing values")
  }
})

test_that("a time series names its rows by their time", {
  expect_output(print(parzen(replace(ldeaths, 15, 9000))), "Mar 1975")
  expect_identical(scores(parzen(Nile)), scores(parzen(as.vector(Nile))))
})
