# Calls that could be far slower on awkward input than on easy input of the same size.
#
#   Rscript bench/cliffs.R
source("bench/common.R")
library(oddpoint)
options(oddpoint.threads = 1)
invisible(asNamespace("oddpoint")$cpp_use_level("avx2"))
grDevices::png(tempfile())

set.seed(1)
normal <- function(rows, cols) matrix(stats::rnorm(rows * cols), rows)
line <- normal(1e5, 1)
plane <- normal(1e5, 2)
ten <- normal(1e4, 10)
even <- normal(5e5, 2)
skewed <- exp(even)
far <- plane + 30
fits <- lapply(list(plane = plane, even = even, skewed = skewed), parzen)
levels <- data.frame(g = factor(sample(500, 1e4, TRUE)), x = stats::rnorm(1e4))
levels$y <- levels$x + stats::rnorm(500)[levels$g] + stats::rnorm(1e4) + 20 * (1:1e4 <= 200)
small <- replicate(1000, simplify = FALSE, {
  x <- stats::rnorm(50)
  data.frame(x, y = x + stats::rnorm(50) + 20 * (1:50 <= 3))
})
cube <- matrix(stats::runif(4e4), ncol = 4)
wide <- normal(3000, 100) + stats::rnorm(3000)
holed <- replace(wide, sample(3e5, 6e4), NA)
# Every category all but copies one hidden label, so all of their pairs have rare cells.
hidden <- sample(3, 1000, TRUE)
noisy_copy <- function() factor(replace(hidden, sample(1000, 20), sample(3, 20, TRUE)))
labels <- as.data.frame(replicate(300, noisy_copy(), simplify = FALSE), col.names = 1:300)
screens <- list(of_100 = screen_outliers(labels[1:100]), of_300 = screen_outliers(labels))
panel <- data.frame(unit = rep(1:1000, each = 1000), t = 1:1000, y = stats::rnorm(1e6))

# Each has the easy call first.
cliffs <- list(
  "100,000 x 2" = alist(predict(fits$plane, plane), predict(fits$plane, far)),
  "500,000 x 2" = alist(plot(fits$even), plot(fits$skewed)),
  "100,000 x 1" = alist(
    parzen(line),
    parzen(line, kernel = "epanechnikov"),
    parzen(line, kernel = "cosine"),
    parzen(line, kernel = "exponential")
  ),
  "100,000 x 2" = alist(
    parzen(plane),
    parzen(plane, kernel = "epanechnikov"),
    parzen(plane, kernel = "cosine"),
    parzen(plane, kernel = "exponential"),
    parzen(plane, metric = "manhattan")
  ),
  "10,000 x 10" = alist(
    parzen(ten),
    parzen(ten, metric = "minkowski", p = 1.5),
    parzen(ten, metric = "minkowski", p = 1.7)
  ),
  "10,000 x 4" = alist(parzen(cube), parzen(cube, bounds = c(0, 1))),
  "3,000 x 100, a fifth missing" = alist(screen_outliers(wide), screen_outliers(holed)),
  "100 and 300 categories" = alist(
    outlier_reasons(screens$of_100, rows = 1),
    outlier_reasons(screens$of_300, rows = 1)
  ),
  "100 and 1,000 series of 1,000" = alist(
    screen_outliers(panel[1:1e5, ], by = "unit", time = "t"),
    screen_outliers(panel, by = "unit", time = "t")
  ),
  "500,000 x 2" = alist(parzen(skewed, "scott"), parzen(skewed, "sj")),
  "10,000 rows, 500 levels" = alist(lm(y ~ x + g, levels), ransac(y ~ x + g, levels)),
  "1,000 x 50 rows" = alist(
    lapply(small, lm, formula = y ~ x),
    lapply(small, ransac, formula = y ~ x)
  )
)
time_calls <- function(size, calls) {
  times <- vapply(calls, function(call) seconds(function() eval(call, globalenv()), 1), 1)
  data.frame(
    Size = size,
    Call = paste0("`", vapply(calls, deparse1, ""), "`"),
    Seconds = figure(times),
    "Times the first" = c(NA, figure(times[-1] / times[1])),
    check.names = FALSE
  )
}
print_table(do.call(rbind, Map(time_calls, names(cliffs), cliffs)))
