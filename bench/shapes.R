# How often ransac_shapes() finds a shape among 70% clutter, and none in clutter alone.
#
#   Rscript bench/shapes.R
source("bench/common.R")
source("tests/testthat/helper-shapes.R")
library(oddpoint)
set.seed(1)

cases <- expand.grid(
  Points = c(100, 300, 3000),
  Shape = c("line", "plane", "circle", "sphere"),
  stringsAsFactors = FALSE
)
runs <- function(trial) {
  mapply(function(shape, rows) sum(replicate(100, trial(shape, rows))), cases$Shape, cases$Points)
}
for (sd in c(0.005, 0.01, 0.02)) {
  cases[[format(sd)]] <- runs(function(shape, rows) {
    fit <- ransac_shapes(shape_cloud(shape, rows, 1e6, sd = sd)$x, shape, max_shapes = 3)
    on <- !as.data.frame(fit)$outlier
    nrow(coef(fit)) == 1 && mean(on[seq_len(0.3 * rows)]) > 0.9 && fit$thresholds < 7 * sd
  })
}
cases[["Clutter alone"]] <- runs(function(shape, rows) {
  clutter <- matrix(stats::runif(rows * usual_columns(shape)), rows)
  nrow(coef(ransac_shapes(clutter, shape))) == 0
})
print_table(cases[c(2, 1, 3:6)])
