fixture <- function(...) utils::read.csv(test_path("fixtures", ...))

predictors <- function(case) as.matrix(case[grep("^x", names(case))])

public_file <- function(...) {
  shared <- Sys.getenv("ODDPOINT_SHARED")
  skip_if(shared == "", "ODDPOINT_SHARED is not set")
  file.path(shared, "public", ...)
}

# Other processes cannot see a package that was only loaded from its source.
skip_if_not_really_installed <- function() {
  skip_if_not(dir.exists(system.file("Meta", package = "oddpoint")), "oddpoint is not installed")
}

# Other programs inherit the address sanitizer, and some cannot start under it.
skip_under_sanitizer <- function() {
  skip_if(grepl("asan", Sys.getenv("LD_PRELOAD")), "The address sanitizer is loaded")
}

normal <- function(rows, cols) matrix(stats::rnorm(rows * cols), rows)

flagged <- function(fit) which(as.data.frame(fit)$outlier)

flagged_share <- function(fit) mean(as.data.frame(fit)$outlier)

for_seeds <- function(count, run) {
  sapply(seq_len(count), function(seed) withr::with_seed(seed, run()))
}

scores <- function(fit, ...) stats::predict(fit, ..., type = "score")

# Calls check(threads) at each instruction level of this machine, on 1 and 2 threads.
at_every_level <- function(check) {
  for (level in cpp_levels()) {
    for (threads in 1:2) {
      with_level(level, check(threads))
    }
  }
}

# Unlike expect_equal(), these bound the worst element and not the average.
expect_relative <- function(actual, expected, tolerance, label = NULL) {
  expect_identical(length(actual), length(expected))
  expect_lte(
    max(ifelse(actual == expected, 0, abs(actual / expected - 1))),
    tolerance,
    label = label
  )
}

expect_logs <- function(actual, expected, tolerance, label = NULL) {
  expect_identical(length(actual), length(expected))
  gap <- ifelse(actual == expected, 0, abs(actual - expected) / pmax(1, abs(expected)))
  expect_lte(max(gap), tolerance, label = label)
}

expect_refusal <- function(code, pattern) {
  error <- expect_error(code, class = "oddpoint_error")
  expect_match(conditionMessage(error), pattern)
}

roc_auc <- function(score, label) {
  (mean(rank(score)[label]) - (sum(label) + 1) / 2) / sum(!label)
}

# One fit of each class, on the same data.
every_fit <- function(data = two_trends[1:2]) {
  list(
    ransac = ransac(y ~ x, data),
    trends = ransac_trends(y ~ x, data, max_trends = 1),
    custom = ransac_custom(data, fit_line, line_residuals, 2),
    abod = abod(data),
    parzen = parzen(data),
    screen = screen_outliers(y ~ x, data)
  )
}

fit_line <- function(data) stats::lm.fit(cbind(intercept = 1, slope = data$x), data$y)$coefficients

line_residuals <- function(model, data) data$y - model[1] - model[2] * data$x

fit_circle <- function(points) {
  b <- qr.solve(cbind(2 * points, 1), rowSums(points^2))
  c(b[1:2], sqrt(b[3] + sum(b[1:2]^2)))
}

detectors <- list(abod = abod, parzen = parzen, screen = screen_outliers)
