# The package leaves the user's R process as it found it.

test_that("a time limit gives an error that try() catches", {
  set.seed(1)
  x <- normal(1e5, 10)
  withr::defer(setTimeLimit())
  result <- try(silent = TRUE, {
    setTimeLimit(elapsed = 0.5)
    suppressMessages(abod(x))
  })
  setTimeLimit()
  expect_match(result, "time limit")
})

test_that("a search that draws nothing leaves the seed alone", {
  withr::local_seed(1)
  before <- .Random.seed
  searches <- function() {
    ransac(y ~ x, two_trends)
    ransac(y ~ x, two_trends, threshold = 20)
    ransac_trends(y ~ x, two_trends)
  }
  searches()
  expect_identical(.Random.seed, before)
  rm(".Random.seed", envir = globalenv())
  searches()
  expect_false(exists(".Random.seed", globalenv()))
})

test_that("simulate() records its seed as the method for lm does", {
  fit <- parzen(faithful)
  expect_identical(
    attr(simulate(fit, seed = 3), "seed"),
    attr(simulate(lm(dist ~ speed, cars), seed = 3), "seed")
  )
  first <- simulate(fit, 5)
  assign(".Random.seed", attr(first, "seed"), globalenv())
  expect_identical(simulate(fit, 5), first)
})

test_that("a plot with panels takes one figure of the user's layout", {
  withr::local_pdf(NULL)
  figures <- function(arrange, second) {
    arrange()
    plot(1)
    second()
    plot(1)
    par("fig", "mar", "cex", "plt")
  }
  panels <- function() plot(ransac(stack.loss ~ ., stackloss))
  arrangements <- c(function() layout(rbind(c(1, 1), c(3, 2)), 1:2), function() {
    par(mfcol = c(2, 2))
  })
  for (arrange in arrangements) {
    expect_equal(figures(arrange, panels), figures(arrange, function() plot(1)))
  }
})

test_that("the core count follows parallelly's options", {
  withr::local_options(oddpoint.threads = NULL, parallelly.availableCores.methods = "custom")
  for (cores in c(3, 5)) {
    withr::local_options(parallelly.availableCores.custom = function() cores)
    expect_identical(resolve_threads(NULL), cores)
  }
  withr::local_options(parallelly.availableCores.custom = NULL)
  withr::local_options(parallelly.availableCores.methods = "system")
  all <- resolve_threads(NULL)
  withr::local_options(parallelly.availableCores.omit = 1)
  expect_identical(resolve_threads(NULL), max(all - 1, 1))
})

test_that("every step obeys the call's threads", {
  # A step that falls back on the option fails.
  withr::local_options(oddpoint.threads = "not a count")
  set.seed(1)
  data <- data.frame(normal(2500, 3), g = gl(2, 1250))
  data$X1[1:3] <- c(50, 60, NA)
  numbers <- data[-3, 1:3]
  fits <- suppressMessages(c(
    lapply(c("exact", "knn", "sample"), function(how) abod(numbers, method = how, threads = 1)),
    lapply(c("auto", "scott", "sj", "cv"), function(rule) parzen(numbers, rule, threads = 1)),
    list(
      abod(~ X1 + g, data, threads = 1),
      abod(data[1:200, ], by = "g", threads = 1),
      parzen(numbers, metric = "mahalanobis", threads = 1),
      parzen(numbers, method = "sample", threads = 1),
      parzen(~ X1 + g, data, threads = 1),
      screen_outliers(data, threads = 1),
      screen_outliers(X1 ~ ., data[1:200, 1:3], threads = 1),
      screen_outliers(data, by = "g", threads = 1)
    )
  ))
  for (fit in fits) {
    expect_length(predict(fit, data[1:5, ], type = "score", threads = 1), 5)
  }
  expect_s3_class(ransac(X1 ~ ., data, threads = 1), "oddpoint")
  expect_s3_class(ransac(numbers[-1], numbers$X1, threads = 1), "oddpoint")
  expect_s3_class(ransac_trends(X1 ~ X2, data, threads = 1), "oddpoint")
})

test_that("the work is done when no thread can start", {
  skip_on_os(c("windows", "mac"))
  skip_if_not_really_installed()
  skip_under_sanitizer()
  # Each thread asks for a stack of 8 GB, in a process that may have 4 GB.
  limits <- "ulimit -s 8000000 && ulimit -v 4000000"
  skip_if(system(limits, ignore.stderr = TRUE) != 0, "The limits cannot be set")
  code <- paste(
    "x <- matrix(rnorm(9000), 3000); fit <- function(n) oddpoint::abod(x, threads = n)$score;",
    "cat(identical(fit(2), fit(1)))"
  )
  withr::local_envvar(OPENBLAS_NUM_THREADS = 1, R_TESTS = "")
  rscript <- shQuote(file.path(R.home("bin"), "Rscript"))
  command <- paste(limits, "&&", rscript, "-e", shQuote(code))
  expect_identical(system(command, intern = TRUE, ignore.stderr = TRUE), "TRUE")
})

test_that("a column may be called . or NA", {
  withr::local_pdf(NULL)
  fitters <- c(
    abod,
    parzen,
    screen_outliers,
    function(data) abod(~., data),
    function(data) parzen(~., data),
    function(data) screen_outliers(stack.loss ~ ., data),
    function(data) ransac(stack.loss ~ ., data),
    function(data) ransac(data[1:3], data[[4]])
  )
  for (name in c(".", "NA", NA)) {
    data <- stats::setNames(stackloss, c(name, names(stackloss)[-1]))
    for (fitter in fitters) {
      fit <- tryCatch(fitter(data), oddpoint_error = function(error) NULL)
      if (is.null(fit)) {
        next
      }
      expect_equal(fit$score, fitter(stackloss)$score)
      expect_output(print(summary(fit)))
      expect_s3_class(outlier_reasons(fit, rows = 1), "data.frame")
      expect_identical(nrow(augment(fit, newdata = data)), 21L)
      plot(fit)
    }
  }
})

test_that("the Mahalanobis metric takes tiny numbers", {
  flags <- function(unit) {
    fit <- parzen(rbind(faithful, c(1.5, 95)) * unit, metric = "mahalanobis")
    list(flagged(fit), order(fit$score)[1:5])
  }
  for (unit in 10^-c(100, 155, 160, 162, 170, 300)) {
    expect_equal(tryCatch(flags(unit), oddpoint_error = function(error) flags(1)), flags(1))
  }
})

test_that("future's limit on size is lifted, or else named", {
  skip_if_not_installed("future")
  skip_if_not_really_installed()
  withr::local_options(future.globals.maxSize = 100)
  expect_equal(abod(faithful, distribute = TRUE)$score, abod(faithful)$score)
  expect_identical(getOption("future.globals.maxSize"), 100)
  previous <- future::plan(future::multisession, workers = 2)
  withr::defer(future::plan(previous))
  refused <- function() future::future(sum(x), globals = list(x = runif(1e4)))
  expect_error(naming_size_limit(refused()), "future.globals.maxSize", class = "oddpoint_error")
})
