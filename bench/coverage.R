# How often RANSAC's 95% interval for a slope holds the truth.
#
#   Rscript bench/coverage.R
source("bench/common.R")
library(oddpoint)
set.seed(1)

# Each replaces the responses that lie on the line.
outliers <- list(
  "10 to 100 from the line" = function(line) {
    line + sample(c(-1, 1), length(line), TRUE) * stats::runif(length(line), 10, 100)
  },
  "anywhere from -100 to 100" = function(line) stats::runif(length(line), -100, 100)
)
covers <- function(kind, inliers, share) {
  x <- stats::runif(round(inliers / (1 - share)), 0, 10)
  good <- seq_len(inliers)
  y <- c(1 + 2 * x[good] + stats::rnorm(inliers), outliers[[kind]](1 + 2 * x[-good]))
  limits <- stats::confint(ransac(x, y))[2, ]
  limits[1] <= 2 && 2 <= limits[2]
}
cases <- expand.grid(Inliers = c(30, 300), Outliers = names(outliers), stringsAsFactors = FALSE)
for (share in c(0, 0.2, 0.5)) {
  percent <- function(kind, inliers) 100 * mean(replicate(1000, covers(kind, inliers, share)))
  cases[[paste0(100 * share, "%")]] <- sprintf(
    "%.1f",
    mapply(percent, cases$Outliers, cases$Inliers)
  )
}
print_table(cases)
