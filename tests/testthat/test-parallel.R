test_that("fits work in forked children after the parent used threads", {
  skip_on_os("windows")
  set.seed(1)
  x <- normal(3000, 4)
  work <- function(i) c(scores(abod(x, threads = 2)), scores(parzen(x, threads = 2)))
  expected <- work(0)
  expect_identical(parallel::mclapply(1:2, work, mc.cores = 2), list(expected, expected))
})

test_that("the thread count comes from the argument, the option or the machine", {
  expect_identical(resolve_threads(3), 3)
  withr::local_options(oddpoint.threads = 5)
  expect_identical(resolve_threads(NULL), 5)
  withr::local_options(oddpoint.threads = NULL, mc.cores = 1)
  expect_equal(resolve_threads(NULL), unname(parallelly::availableCores()))
})

test_that("progress is drawn only when asked for, and never while knitting", {
  skip_on_cran()
  # In a process of its own, since testthat silences progress bars.
  drawn <- function(setting) {
    code <- paste0(
      "options(cli.progress_show_after = 0, ",
      setting,
      "); ",
      "slow <- function(control) for (done in c(0, 3, 3, 9, 1) / 10) ",
      "{Sys.sleep(0.25); control$progress(done)}; ",
      "invisible(oddpoint:::run_core(slow, label = 'Adding'))"
    )
    withr::local_envvar(TESTTHAT = NA, R_LIBS = paste(.libPaths(), collapse = .Platform$path.sep))
    system2(
      file.path(R.home("bin"), "Rscript"),
      c("-e", shQuote(code)),
      stdout = TRUE,
      stderr = TRUE
    )
  }
  skip_if_not_really_installed()
  expect_match(drawn("oddpoint.progress = TRUE"), "Adding.*30%.*ETA", all = FALSE)
  expect_length(drawn("oddpoint.progress = TRUE, knitr.in.progress = TRUE"), 0)
  expect_length(drawn("oddpoint.progress = NULL"), 0)
})

test_that("an interrupt stops the threads and leaves the session intact", {
  skip_on_cran()
  skip_on_os("windows")
  set.seed(2)
  x <- normal(60000, 6)
  stop_soon <- function(job, control) {
    control$progress <- function(done) tools::pskill(Sys.getpid(), tools::SIGINT)
    cpp_abod(job, control)
  }
  job <- list(
    x = x,
    queries = NULL,
    scaling = no_scaling(6),
    gram = FALSE,
    variant = "kriegel",
    kernel = "linear",
    degree = 2,
    gamma = 1,
    k = NULL
  )
  expect_identical(
    tryCatch(run_core(stop_soon, job), interrupt = function(signal) "stopped"),
    "stopped"
  )
  expect_length(scores(abod(x[1:100, ])), 100)
})

test_that("shares of a job add up to the whole", {
  set.seed(3)
  x <- round(normal(5000, 4) * 2)
  fit <- parzen(x, 0.9, "uniform")
  job <- list(
    x = x,
    queries = NULL,
    scaling = fit$geometry$scaling,
    width = fit$geometry$width,
    weights = NULL,
    starts = NULL,
    mirrors = NULL,
    kernel = "uniform",
    power = 2,
    tolerance = 0,
    log_offset = -log(4999) - log_volume(fit)
  )
  shares <- lapply(1:3, function(part) run_share(cpp_parzen, job, 1, "", part, 3)$log_density)
  expect_identical(unique(Reduce(`+`, lapply(shares, Negate(is.na)))), 1L)
  expect_equal(merge_shares(shares), fit$log_density)
})

test_that("a cluster gives the local result, and a lost worker gives an error", {
  skip_on_cran()
  skip_if_not_installed("future")
  skip_if_not_really_installed()
  cluster <- parallelly::makeClusterPSOCK(2, rscript_libs = .libPaths())
  previous <- future::plan(future::cluster, workers = cluster)
  withr::defer({
    suppressWarnings(try(future::plan(previous), silent = TRUE))
    for (node in seq_along(cluster)) {
      try(parallel::stopCluster(cluster[node]), silent = TRUE)
    }
  })
  set.seed(4)
  x <- rbind(normal(4500, 4), 50)
  calls <- list(
    function(...) abod(x, ...),
    function(...) abod(x, "knn", ...),
    function(...) abod(x[1:300, ], kernel = "rbf", ...),
    function(...) parzen(x, ...),
    function(...) parzen(x, 0.3, "biweight", ...),
    function(...) parzen(x[, 1], ...)
  )
  for (call in calls) {
    local <- call()
    expect_equal(as.data.frame(call(distribute = TRUE)), as.data.frame(local), tolerance = 1e-12)
    new <- x[1:100, seq_len(ncol(local$x))] + 0.1
    expect_equal(predict(local, new, distribute = TRUE), predict(local, new), tolerance = 1e-12)
  }

  expect_equal(
    scores(screen_outliers(x, distribute = TRUE)),
    scores(screen_outliers(x)),
    tolerance = 1e-12
  )

  # The workers would wait for an hour, unless the interrupt stops them too.
  waits <- function(job, control) {
    for (step in 1:36000) {
      Sys.sleep(0.1)
      if (control$part == 2 && step == 5) {
        tools::pskill(job$caller, tools::SIGINT)
      }
      control$progress(0)
    }
  }
  environment(waits) <- baseenv()
  if (.Platform$OS.type == "unix") {
    stopped <- tryCatch(
      run_shares(waits, list(caller = Sys.getpid()), 1, "", TRUE),
      interrupt = function(signal) TRUE
    )
    expect_true(stopped)
    expect_length(scores(parzen(x, distribute = TRUE)), nrow(x))
  }

  dies <- function(job, control) {
    if (control$part == 2) tools::pskill(Sys.getpid(), tools::SIGKILL) else 1
  }
  environment(dies) <- baseenv()
  expect_refusal(
    suppressWarnings(run_shares(dies, list(), 1, "", TRUE)),
    "A worker failed, so no rows were scored"
  )
})
