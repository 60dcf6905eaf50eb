# Stores a fit of each class, with its answers, as a test fixture. Run it from
# the package's root once for each new format version. Never rewrite the file of
# a released version: later releases must open it as it is.
library(oddpoint)

set.seed(1)
data <- rbind(two_trends, data.frame(x = c(NA, 300, 301, 302), y = c(1, 0, 1, 0), trend = "main"))
data$group <- gl(2, 1, nrow(data))
numbers <- data[c("x", "y")]
# Noise that is skewed, and that grows along the trend.
funnel <- data.frame(x = runif(150, 20, 300), group = gl(2, 1, 150))
funnel$y <- funnel$x * (2 + rexp(150))
fits <- list(
  ransac_funnel = ransac(y ~ x, funnel, weights = as.double(group == "2") + 1),
  ransac_textbook = ransac(y ~ x, data, threshold = 20, max_trials = 5, refine = FALSE),
  custom_funnel = ransac_custom(
    funnel,
    function(d) mean(d$y / d$x),
    function(m, d) d$y - m * d$x,
    1
  ),
  ransac = ransac(y ~ x + group, data, max_trials = 200, keep_trials = TRUE),
  ransac_xy = ransac(numbers["x"], numbers$y),
  trends = ransac_trends(y ~ x, data),
  custom = ransac_custom(numbers, function(d) mean(d$y / d$x), function(m, d) d$y - m * d$x, 1),
  shapes = ransac_shapes(numbers, "line", 2),
  parzen_bounds = parzen(numbers, bounds = c(0, Inf)),
  abod = abod(numbers),
  abod_sample = abod(~ x + y, data, method = "sample", kernel = "rbf", sample_size = 30),
  parzen = parzen(numbers),
  parzen_compact = parzen(
    numbers,
    "scott",
    "biweight",
    "mahalanobis",
    weights = as.double(data$group)
  ),
  parzen_levels = parzen(~ x + y + group, data),
  grouped = abod(~ x + y, data, by = "group"),
  screen_table = screen_outliers(data[c("x", "y", "group")]),
  screen = screen_outliers(y ~ x, data)
)
new <- data.frame(x = c(70, 90, 301), y = c(210, 100, 1), group = "2")
answers <- lapply(fits, function(fit) {
  list(
    table = as.data.frame(fit),
    scores = predict(fit, new, type = "score"),
    reasons = outlier_reasons(fit),
    glance = glance(fit),
    tidy = tidy(fit)
  )
})
path <- sprintf("tests/testthat/fixtures/fits-format-%d.rds", fits$abod$format_version)
saveRDS(list(fits = fits, new = new, answers = answers), path, version = 2, compress = "xz")
