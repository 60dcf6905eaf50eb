# The screen on whole real tables, untouched and with planted errors of data entry.
#
#   ODDPOINT_SHARED=<folder> Rscript bench/tables.R
#
# The list of tables and the planting are in <folder>/checks, and it is skipped without them.
source("bench/common.R")

if (!dir.exists(checks_folder())) {
  quit()
}
measures <- c(
  untouched = "Share flagged in untouched tables",
  slip = "Slipped decimal points found",
  gap = "The same, in a row with a gap",
  batch = "A tenth of the rows in other units",
  relation = "An ordinary value in the wrong row",
  label = "A wrong label",
  reason = "First reason right, for a slip"
)
report <- function(index) {
  check <- run_check("tables.R", index = utils::read.csv(file.path(checks_folder(), index)))
  found <- check$found
  figures <- check$figures
  # covMcd() cannot judge a row with a gap.
  figures["mcd_gap"] <- NA
  shown <- function(names) ifelse(is.na(figures[names]), NA, sprintf("%.3f", figures[names]))
  print_table(data.frame(
    Measure = c(measures, "Untouched tables with over 5% flagged"),
    Tables = c(colSums(!is.na(found[names(measures)])), nrow(found)),
    "screen_outliers()" = c(shown(names(measures)), figures[["over_5_percent"]]),
    "covMcd()" = c(
      shown(paste0("mcd_", names(measures))),
      sum(found$mcd_untouched > 0.05, na.rm = TRUE)
    ),
    check.names = FALSE
  ))
}
report("tables.csv")
report("textbook-tables.csv")
