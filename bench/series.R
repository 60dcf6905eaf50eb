# The screen on series: real ones with planted errors, and clean simulated ones.
#
#   ODDPOINT_SHARED=<folder> Rscript bench/series.R
#
# The real series are listed in <folder>/checks, and skipped without it.
source("bench/common.R")
library(oddpoint)

if (dir.exists(checks_folder())) {
  figures <- matrix(sprintf("%.3f", run_check("series.R")$figures), 2, byrow = TRUE)
  table <- data.frame(c("screen_outliers()", "tsoutliers()"), figures)
  print_table(setNames(table, c("Method", "Untouched values flagged", "Spikes", "Bursts")))
}

swing <- function(n) sinpi(seq_len(n) / 6)
clean <- list(
  "White noise" = function(n) ts(rnorm(n)),
  "AR(1), 0.8" = function(n) arima.sim(list(ar = 0.8), n),
  "Random walk" = function(n) ts(cumsum(rnorm(n))),
  "Trend and season" = function(n) ts(seq_len(n) / 5 + 8 * swing(n) + rnorm(n), frequency = 12),
  "A season that is not stated" = function(n) ts(10 * (seq_len(n) %% 7 == 0) + rnorm(n)),
  "Growth, with noise in proportion" = function(n) {
    ts(exp(4 * seq_len(n) / n + 0.3 * swing(n) + rnorm(n, sd = 0.05)), frequency = 12)
  },
  "A growing spread" = function(n) ts(rnorm(n, sd = seq(1, 10, length.out = n))),
  "A step of 20 sd" = function(n) ts(rnorm(n) + 20 * (seq_len(n) > min(0.85 * n, n - 6))),
  "Counts around 1" = function(n) ts(rpois(n, 1)),
  "Counts with a season" = function(n) ts(rpois(n, exp(2 + swing(n))), frequency = 12)
)
runs <- c("20" = 200, "50" = 200, "200" = 100, "2000" = 20)
percent <- function(draw, size) {
  shares <- vapply(
    seq_len(runs[[size]]),
    function(seed) {
      set.seed(seed)
      mean(predict(screen_outliers(draw(as.integer(size))), type = "outlier"))
    },
    1
  )
  sprintf("%.2f", 100 * mean(shares))
}
cells <- vapply(
  names(runs),
  function(size) vapply(clean, percent, "", size),
  character(length(clean))
)
print_table(data.frame(Series = names(clean), cells, check.names = FALSE))
