# How right the defaults of ransac() are: on real regressions, on clean noise of several shapes,
# and on outliers that lie close.
#
#   ODDPOINT_SHARED=<folder> Rscript bench/ransac.R
#
# The real regressions are listed in <folder>/checks, and skipped without it.
source("bench/common.R")
library(oddpoint)

for_seeds <- function(count, run) {
  sapply(seq_len(count), function(seed) {
    set.seed(seed)
    run()
  })
}
flags <- function(fit) predict(fit, type = "outlier")

if (dir.exists(checks_folder())) {
  default <- run_check("regressions.R")$figures
  seeded <- run_check("regressions.R", ransac = function(...) ransac(..., max_trials = 30000))
  seeded <- seeded$figures
  row <- function(name, found, who = "ours") {
    recovered <- sprintf("%.2f", found[paste0(who, "_", c(10, 30, 60))])
    counts <- if (who == "ours") found[c("collapse", "waver")] else c(NA, NA)
    data.frame(name, t(counts), t(recovered)) |>
      stats::setNames(c("Fit", "Collapses", "Wavers", "10% spoilt", "30% spoilt", "60% spoilt"))
  }
  cat(default["regressions"], "real regressions, of which", default["spoilt"], "were spoilt\n\n")
  print_table(rbind(
    row("ransac()", default),
    row("ransac(max_trials = 30000)", seeded),
    row("lmrob()", default, "lmrob")
  ))
}

noises <- list(
  normal = function(x) rnorm(length(x)),
  funnel = function(x) rnorm(length(x), sd = 0.3 * x),
  exponential = function(x) rexp(length(x)),
  "log-normal" = function(x) rlnorm(length(x)),
  t3 = function(x) rt(length(x), 3),
  bent = function(x) rnorm(length(x)) + (x - 25)^2 / 150
)
runs <- c("30" = 1000, "100" = 1000, "1000" = 200, "20000" = 20)
clean <- vapply(
  names(runs),
  function(rows) {
    vapply(
      noises,
      function(noise) {
        shares <- for_seeds(runs[[rows]], function() {
          x <- runif(as.integer(rows), 1, 50)
          100 * mean(flags(ransac(x, 3 * x + noise(x))))
        })
        sprintf("%.2f (%.0f)", mean(shares), max(shares))
      },
      ""
    )
  },
  character(length(noises))
)
cat("Percent of clean rows flagged, by rows: the mean, and the worst run\n\n")
print_table(data.frame(Noise = names(noises), clean, check.names = FALSE))

outliers <- list(
  "One row at 5" = function(rows) 5,
  "One row at 7" = function(rows) 7,
  "10% at 4 to 8" = function(rows) runif(rows / 10, 4, 8),
  "10% at 8 to 16" = function(rows) runif(rows / 10, 8, 16),
  "30% at 5 to 10" = function(rows) runif(0.3 * rows, 5, 10),
  "30% at 10 to 20" = function(rows) runif(0.3 * rows, 10, 20)
)
caught <- function(shifts, rows, noise) {
  100 *
    mean(for_seeds(200, function() {
      x <- runif(rows)
      planted <- shifts(rows)
      errors <- c(planted, rnorm(rows - length(planted)))
      mean(flags(ransac(x, x + errors, noise = noise))[seq_along(planted)])
    }))
}
found <- vapply(
  c("20" = 20, "50" = 50, "200" = 200, "2000" = 2000),
  function(rows) {
    by_noise <- function(noise) vapply(outliers, caught, 1, rows, noise)
    sprintf("%.0f (%.0f)", by_noise("auto"), by_noise("normal"))
  },
  character(length(outliers))
)
cat("Percent of outliers flagged, by rows: by default, and with noise = \"normal\"\n\n")
print_table(data.frame(Outliers = names(outliers), found, check.names = FALSE))

finds_lines <- function(count, gap, rows) {
  x <- runif(count * rows, 0, 10)
  data <- data.frame(x, y = 3 * x + gap * seq_len(count) + rnorm(count * rows))
  lines <- coef(ransac_trends(y ~ x, data, max_trends = 10))
  identical(sort(unname(round((lines[, 1] + 5 * lines[, 2] - 15) / gap))), as.double(1:count))
}
cells <- expand.grid(Rows = c(20, 60), Gap = c(10, 20, 50))
lines <- vapply(
  c("5 lines" = 5, "6 lines" = 6, "7 lines" = 7),
  function(count) {
    mapply(
      function(rows, gap) sum(for_seeds(100, function() finds_lines(count, gap, rows))),
      cells$Rows,
      cells$Gap
    )
  },
  double(nrow(cells))
)
cat("Runs of 100 in which ransac_trends() finds every parallel line, and no other\n\n")
print_table(cbind(cells[2:1], lines))
