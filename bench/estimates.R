# How well the screen's estimates on large data agree with its full sums.
#
#   Rscript bench/estimates.R
source("bench/common.R")
source("bench/jobs.R")
library(oddpoint)

set.seed(1)
# One row in 2,000 has a slipped decimal point.
with_slips <- function(x) {
  cells <- cbind(sample(nrow(x), nrow(x) / 2000), sample(ncol(x), nrow(x) / 2000, TRUE))
  `[<-`(x, cells, 10 * x[cells])
}
tables <- list(
  diamonds = ggplot2::diamonds,
  Shuttle = if (nzchar(system.file(package = "mlbench"))) {
    get(utils::data("Shuttle", package = "mlbench"))
  },
  "100,000 x 10, clean" = untidy(1e5, 10)(),
  "100,000 x 10, with slips" = with_slips(untidy(1e5, 10)()),
  "50,000 x 4, clean" = untidy(5e4, 4)(),
  "50,000 x 50, clean" = untidy(5e4, 50)(),
  "50,000 x 50, with slips" = with_slips(untidy(5e4, 50)())
)
tables <- Filter(length, tables)
screen_all <- function() lapply(tables, function(x) suppressMessages(screen_outliers(x))$score)
estimated <- screen_all()
utils::assignInNamespace("gains_from_sample", function(x) FALSE, "oddpoint")
compare <- function(name, one, full) {
  data.frame(
    Table = name,
    "Rank correlation" = sprintf("%.4f", stats::cor(one, full, method = "spearman")),
    Flags = sum(full > 1),
    "Percent in common" = round(100 * sum(one > 1 & full > 1) / max(sum(one > 1), sum(full > 1))),
    "Of the worst 20" = length(intersect(order(-one)[1:20], order(-full)[1:20])),
    check.names = FALSE
  )
}
print_table(do.call(rbind, Map(compare, names(tables), estimated, screen_all())))
