variants <- list(
  abod = abod,
  parzen = parzen,
  screen = screen_outliers,
  knn = function(x, ...) abod(x, "knn", ...),
  sample = function(x, ...) withr::with_seed(1, abod(x, "sample", sample_size = 50, ...)),
  rbf = function(x, ...) abod(x, kernel = "rbf", ...),
  compact = function(x, ...) parzen(x, kernel = "epanechnikov", metric = "manhattan", ...)
)

test_that("results do not depend on row order, shifts, units or threads", {
  set.seed(1)
  x <- rbind(normal(900, 3), 9 + normal(6, 3))
  order <- sample(nrow(x))
  moved <- x * rep(c(1e-8, 1, 3e12), each = nrow(x)) + rep(c(0, 1e5, -1e13), each = nrow(x))
  for (name in names(variants)) {
    detect <- variants[[name]]
    fit <- detect(x, threads = 1)
    expect_identical(scores(detect(x, threads = 2)), scores(fit), label = name)
    expect_equal(scores(detect(x[order, ])), scores(fit)[order], tolerance = 1e-6, label = name)
    other <- detect(moved)
    expect_equal(
      scores(other) - other$cutoff,
      scores(fit) - fit$cutoff,
      tolerance = 1e-6,
      label = name
    )
  }
  grid <- as.matrix(expand.grid(1:30, 1:30))
  order <- sample(900)
  expect_equal(scores(abod(grid[order, ], "knn", 6)), scores(abod(grid, "knn", 6))[order])
})

test_that("a regression does not depend on row order, shifts or units", {
  set.seed(2)
  for (i in 1:10) {
    x <- runif(80)
    y <- 3 * x + rnorm(80, sd = 0.1) + (runif(80) < 0.3) * runif(80, 1, 5)
    outlier <- as.data.frame(ransac(x, y))$outlier
    order <- sample(80)
    expect_identical(as.data.frame(ransac(x[order], y[order]))$outlier, outlier[order])
    expect_identical(as.data.frame(ransac(1e9 * x - 1e12, 7e-20 * (y + 100)))$outlier, outlier)
  }
})

random_table <- function() {
  n <- sample(c(0:8, 31:33, 70, 300), 1)
  columns <- replicate(sample(c(1:4, 9), 1), simplify = FALSE, {
    values <- switch(
      sample(6, 1),
      rnorm(n),
      rcauchy(n),
      rpois(n, 1),
      rbinom(n, 1, 0.1),
      rep(2, n),
      seq_len(n)
    )
    values <- (values + sample(c(0, 0, 1e6), 1)) * 10^sample(c(0, 0, 0, -40, 40), 1)
    replace(values, runif(n) < sample(c(0, 0, 0.1), 1), sample(c(NA, NA, NA, NaN, 1e30, Inf), 1))
  })
  data <- list2DF(stats::setNames(columns, letters[seq_along(columns)]))
  if (runif(1) < 0.6) {
    data$kind <- sample(c("p", "q", NA, "r"), n, TRUE, runif(4)^4)
    data$flag <- runif(n) < runif(1)
  }
  data
}

random_fit <- function(data) {
  pick <- function(choices) sample(choices, 1)
  switch(
    sample(11, 1),
    abod(
      data,
      pick(c("exact", "knn", "sample")),
      variant = pick(abod_variants),
      kernel = pick(abod_kernels),
      scale = pick(c(TRUE, FALSE))
    ),
    abod(as.matrix(Filter(is.double, data)), variant = pick(abod_variants)),
    parzen(data, pick(bandwidth_rules), pick(parzen_kernels), pick(parzen_metrics)),
    parzen(as.matrix(Filter(is.double, data)), 10^runif(1, -2, 2), weights = rpois(nrow(data), 2)),
    ransac(a ~ ., data, threshold = pick(list(NULL, NULL, 1))[[1]], max_trials = 500),
    ransac_trends(a ~ ., data, max_trials = 500),
    screen_outliers(pick(list(data, a ~ .))[[1]]),
    screen_outliers(data[setdiff(names(data), pick(list(NULL, letters[1:9]))[[1]])]),
    pick(detectors)[[1]](data, by = "kind"),
    pick(detectors)[[1]](~ a + kind + flag, data),
    ransac_custom(data, function(d) median(d$a), function(m, d) d$a - m, 1)
  )
}

check_answers <- function(fit, data) {
  table <- as.data.frame(fit)
  expect_identical(table$row, seq_len(nrow(data)))
  scored <- !is.na(table$score)
  is_grouped <- inherits(fit, "oddpoint_grouped")
  expect_true(
    (is_grouped || all(scored[complete.cases(data)])) && all(is.finite(table$score[scored]))
  )
  # A regression does not know a level that only incomplete rows have.
  if (!is.null(data$kind) && !is_grouped) {
    data$kind[!scored] <- NA
  }
  expect_identical(nrow(outlier_rows(fit)), sum(table$outlier, na.rm = TRUE))
  expect_identical(!is.na(scores(fit, data)), scored)
  lenient <- set_cutoff(fit, contamination = 0.3)
  expect_true(all(is.finite(outlier_reasons(lenient)$contribution)))
  expect_setequal(
    outlier_reasons(lenient, newdata = data)$row,
    which(predict(lenient, data, type = "outlier"))
  )
  expect_identical(c(nrow(augment(fit)), nrow(glance(fit))), c(nrow(data), 1L))
  expect_output(print(list(tidy(fit), summary(fit))), "Scores")
  plot(fit)
  plot(fit, type = "scores")
  plot(fit, type = "tail")
  expect_true(all(table$p_value[scored] >= 0 & table$p_value[scored] <= 1))
  for (moved in list(fit, set_cutoff(fit, alpha = 0.05), set_cutoff(fit, fdr = 0.05))) {
    expect_identical(!is.na(predict(moved, type = "outlier")), scored)
  }
  if (inherits(fit, "oddpoint_parzen") && !is_grouped) {
    expect_true(all(is.finite(data.matrix(simulate(fit, 3)))))
  }
  if (inherits(fit, "oddpoint_parzen") && !is_grouped && is.null(fit$rule)) {
    rows <- which(scored)
    centred <- sweep(fit$x, 2, apply(fit$x, 2, median))
    expect_logs(
      table$log_density[rows],
      direct_log_density(centred, fit$bandwidth, NULL, fit$counts),
      1e-6
    )
  }
  if (inherits(fit, "oddpoint_ransac")) {
    expect_identical(table$outlier, table$score > fit$threshold)
    if (!is_skewed(fit$noise) && is.null(fit$noise$width)) {
      expect_identical(table$score, abs(table$residual))
    }
  }
}

test_that("random shapes, scales, ties and gaps give sound answers or our own errors", {
  withr::local_pdf(NULL, width = 9, height = 8)
  fitted <- 0
  runs <- as.integer(Sys.getenv("ODDPOINT_PROPERTY_RUNS", "300"))
  for (seed in seq_len(runs)) {
    set.seed(seed)
    data <- random_table()
    fit <- tryCatch(
      suppressWarnings(suppressMessages(random_fit(data)), "oddpoint_warning"),
      oddpoint_error = function(error) NULL
    )
    if (is.null(fit)) {
      next
    }
    fitted <- fitted + 1
    suppressWarnings(check_answers(fit, data), "oddpoint_warning")
  }
  expect_gt(fitted, runs / 3)
})
