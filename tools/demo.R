# Installs oddpoint, runs the three detectors on data that ships with R, and
# writes their plots to demo-output/.
here <- dirname(sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE)))
source(file.path(gsub("~+~", " ", here, fixed = TRUE), "setup.R"))

install_oddpoint()
library(oddpoint)

set.seed(1)
fits <- list(
  ransac = ransac(stack.loss ~ ., data = stackloss),
  abod = abod(state.x77),
  parzen = parzen(~ Income + Area, data = as.data.frame(state.x77))
)

output <- file.path(root, "demo-output")
dir.create(output, showWarnings = FALSE)
for (name in names(fits)) {
  cat("\n", strrep("-", 72), "\n", sep = "")
  print(summary(fits[[name]]))
  path <- file.path(output, paste0(name, ".png"))
  png(path, width = 1200, height = 800, res = 150)
  plot(fits[[name]])
  dev.off()
  cat("\nPlot written to ", path, "\n", sep = "")
}
