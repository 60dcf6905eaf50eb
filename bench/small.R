# The defaults on the few rows of a classroom or a laboratory.
#
#   ODDPOINT_SHARED=<folder> Rscript bench/small.R
#
# The samples are drawn by <folder>/checks, and it is skipped without them.
source("bench/common.R")

here <- checks_folder()
if (!dir.exists(here)) {
  quit()
}
invisible(utils::capture.output(source(file.path(here, "small.R"))))
names(detector_table) <- c("Rows", "Data", "abod", "parzen", "screen", "MAD rule")
detector_table$Data <- sub("_", " ", detector_table$Data)
print_table(detector_table)
print_table(stats::setNames(
  as.data.frame(ransac_table),
  c("Rows", "Clean", "p < 1e-6", "Interval holds", "Rounded", "Error found")
))
