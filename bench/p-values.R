# Whether p-values mean what they say: fit 2,000 clean rows, and score fresh ones.
#
#   Rscript bench/p-values.R
source("bench/common.R")
library(oddpoint)

cells <- function(draw) function(n, d) matrix(as.double(draw(n * d)), n)
clusters <- function(count) {
  function(n, d) {
    centres <- 5 * cells(rnorm)(count, d)
    cells(rnorm)(n, d) + centres[sample(count, n, TRUE), , drop = FALSE]
  }
}
kinds <- list(
  normal = cells(rnorm),
  "log-normal" = cells(rlnorm),
  t3 = cells(function(n) rt(n, 3)),
  "3 clusters" = clusters(3),
  "5 clusters" = clusters(5),
  counts = cells(function(n) rpois(n, 2)),
  ratings = cells(function(n) sample(5, n, TRUE, c(1, 2, 4, 8, 5))),
  "one-hot" = function(n, d) cbind(rnorm(n), diag(d + 1)[sample(d + 1, n, TRUE, (d + 1):1), ]),
  rounded = cells(function(n) round(rnorm(n), 1)),
  plateau = function(n, d) cells(rnorm)(n, d) * rbinom(n, 1, 0.4),
  "mostly zeros" = cells(function(n) rlnorm(n) * rbinom(n, 1, 0.1)),
  "15% of cells missing" = function(n, d) {
    replace(cells(rnorm)(n, d) + rnorm(n), runif(n * d) < 0.15, NA)
  },
  "a factor of noise" = function(n, d) {
    data.frame(cells(rnorm)(n, d), g = sample(letters[1:6], n, TRUE, 6:1))
  }
)
detectors <- list(abod = abod, parzen = parzen, screen = screen_outliers)

# Percent of fresh rows below 0.01 and 0.001, and of fitted rows flagged.
rates <- function(draw, cols, detect) {
  x <- draw(6000, cols)
  fit <- suppressMessages(detect(x[1:2000, , drop = FALSE]))
  p <- predict(fit, x[-(1:2000), , drop = FALSE], type = "p_value")
  100 * vapply(list(p < 0.01, p < 0.001, predict(fit, type = "outlier")), mean, 1, na.rm = TRUE)
}

summary_row <- function(kind, method) {
  set.seed(1)
  found <- vapply(
    c(1, 2, 3, 5, 10, 20),
    function(cols) rowMeans(replicate(5, rates(kinds[[kind]], cols, detectors[[method]]))),
    double(3)
  )
  data.frame(
    Data = kind,
    Method = method,
    "p < 0.01" = sprintf("%.1f to %.1f", min(found[1, ]), max(found[1, ])),
    "p < 0.001" = sprintf("%.2f", max(found[2, ])),
    Flagged = sprintf("%.2f", max(found[3, ])),
    check.names = FALSE
  )
}
runs <- expand.grid(method = names(detectors), kind = names(kinds), stringsAsFactors = FALSE)
# Only the screen takes gaps and factors from a bare table.
runs <- runs[runs$method == "screen" | !runs$kind %in% utils::tail(names(kinds), 2), ]
print_table(do.call(rbind, Map(summary_row, runs$kind, runs$method)))

# On clean data every flag is false, so the false discovery rate is the share of fits with a flag.
false_discoveries <- function(kind, method, rows) {
  set.seed(1)
  found <- vapply(
    c("1" = 1, "2" = 2, "3" = 3, "5" = 5, "10" = 10),
    function(cols) {
      100 *
        mean(replicate(50, {
          fit <- detectors[[method]](kinds[[kind]](rows, cols))
          any(predict(set_cutoff(fit, fdr = 0.05), type = "outlier"))
        }))
    },
    1
  )
  data.frame(Data = kind, Method = method, Rows = rows, t(found), check.names = FALSE)
}
runs <- expand.grid(
  rows = c(200, 2000),
  method = names(detectors),
  kind = c("normal", "log-normal", "t3"),
  stringsAsFactors = FALSE
)
print_table(do.call(rbind, Map(false_discoveries, runs$kind, runs$method, runs$rows)))
