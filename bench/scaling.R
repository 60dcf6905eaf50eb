# How time and memory grow with the rows. Writes bench/scaling.png.
#
#   Rscript bench/scaling.R
source("bench/common.R")
library(oddpoint)
options(oddpoint.threads = 1)
invisible(asNamespace("oddpoint")$cpp_use_level("avx2"))

# `power` is the growth in time that the help page states.
curves <- list(
  "screen_outliers(), 10 columns" = list(
    cols = 10,
    rows = 10^(2:6),
    power = 1,
    call = screen_outliers
  ),
  "abod(), sample, 20 columns" = list(
    cols = 20,
    rows = 3 * 10^(2:5),
    power = 1,
    call = function(x) abod(x, "sample")
  ),
  "abod(), 3 columns" = list(cols = 3, rows = 10^(2:5), power = 2, call = abod),
  "abod(), RBF kernel" = list(cols = 3, rows = 3 * 10^(2:3), power = 3, call = function(x) {
    abod(x, kernel = "rbf")
  }),
  "abod(), knn, 3 columns" = list(cols = 3, rows = 10^(2:6), power = 1, call = function(x) {
    abod(x, "knn", k = 10)
  }),
  "parzen(), 10 columns" = list(cols = 10, rows = 10^(2:5), power = 2, call = parzen),
  "parzen(), 2 columns" = list(cols = 2, rows = 10^(2:7), power = 1, call = parzen),
  "ransac(), 5 predictors" = list(cols = 6, rows = 10^(2:7), power = 1, call = function(x) {
    ransac(x[, -1], x[, 1] + 3 * x[, 2])
  })
)

# In a fork, whose peak memory starts afresh.
measure <- function(rows, curve) {
  parallel::mccollect(parallel::mcparallel({
    set.seed(1)
    before <- peak_megabytes()
    x <- matrix(rnorm(rows * curve$cols), rows)
    first <- system.time(curve$call(x))[["elapsed"]]
    megabytes <- peak_megabytes() - before
    c(
      seconds = if (first > 2) first else seconds(function() curve$call(x), 1),
      megabytes = megabytes
    )
  }))[[1]]
}
results <- lapply(curves, function(curve) vapply(curve$rows, measure, double(2), curve))

last_step <- function(result, what) {
  figure(result[what, ncol(result)] / result[what, ncol(result) - 1])
}
print_table(data.frame(
  Job = names(curves),
  "Rows, from a tenth" = figure(vapply(curves, function(curve) max(curve$rows), 1)),
  "Stated time" = vapply(curves, function(curve) paste0("x", figure(10^curve$power)), ""),
  Time = paste0("x", vapply(results, last_step, "", "seconds")),
  Memory = paste0("x", vapply(results, last_step, "", "megabytes")),
  check.names = FALSE
))

png("bench/scaling.png", 1000, 640, res = 120, type = "cairo")
par(mar = c(4, 5, 1, 13), las = 1)
colours <- unname(palette.colors(9)[-5])
plot(
  NA,
  xlim = c(1e2, 1e7),
  ylim = c(3e-4, 20),
  log = "xy",
  xlab = "Rows",
  ylab = "",
  bty = "l",
  yaxt = "n"
)
axis(2, 10^(-3:1), c("1 ms", "10 ms", "0.1 s", "1 s", "10 s"))
title(ylab = "Time on one thread", line = 3.8)
for (i in seq_along(curves)) {
  lines(
    curves[[i]]$rows,
    results[[i]]["seconds", ],
    type = "o",
    col = colours[i],
    pch = c(15:20, 0:1)[i],
    lwd = 2
  )
}
legend(
  "left",
  names(curves),
  col = colours,
  pch = c(15:20, 0:1),
  lwd = 2,
  bty = "n",
  inset = 1,
  xpd = NA,
  cex = 0.85
)
invisible(dev.off())
