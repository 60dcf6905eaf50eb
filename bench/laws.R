# How often the laws of a sensible verdict are broken on real data.
#
#   ODDPOINT_SHARED=<folder> Rscript bench/laws.R
#
# The data sets and the laws are in <folder>/checks, and it is skipped without them.
source("bench/common.R")

here <- checks_folder()
if (!dir.exists(here)) {
  quit()
}
invisible(utils::capture.output(source(file.path(here, "laws.R"))))
laws <- c(
  plain = "The screen flags a value that is plainly wrong for its column",
  codes = "It flags all of 1, 4 and 8 codes for a missing value",
  steady = "One ordinary row less hardly changes its flags",
  nudge = "Rounding error does not change them",
  fresh = "It flags fresh rows about as often as fitted ones",
  reasons = "With the reasons emptied, its flagged rows are ordinary",
  ransac_codes = "One response of any size hides no outliers from RANSAC",
  ransac_steady = "One ordinary row less hardly changes RANSAC's flags"
)
print_table(data.frame(Law = laws, "Percent broken" = figures[names(laws)], check.names = FALSE))
