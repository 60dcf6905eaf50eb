# Runs every glue function while R collects garbage at each allocation, which
# exposes any object that the glue fails to protect. Called by tools/native.sh.
library(oddpoint)

glue <- asNamespace("oddpoint")
names <- ls(glue, pattern = "^cpp_")
called <- character()
for (name in names) {
  suppressMessages(trace(
    name,
    bquote({
      assign("called", c(called, .(name)), globalenv())
      gctorture(TRUE)
    }),
    exit = quote(gctorture(FALSE)),
    where = glue,
    print = FALSE
  ))
}

set.seed(1)
x <- cbind(a = rnorm(40), b = 0)
x[, "b"] <- x[, "a"] + c(9, rnorm(39, sd = 0.1))
answers <- function() {
  set.seed(1)
  fits <- list(
    abod(x),
    abod(x, "sample", sample_size = 9),
    parzen(x, kernel = "uniform"),
    ransac(x[, 1], x[, 2], max_trials = 20, keep_trials = TRUE),
    ransac(x[, 1], x[, 2], threshold = 1, max_trials = 3, refine = FALSE),
    ransac(1:60, 1:60 * (2 + sin(1:60))),
    ransac_custom(c(1, 2, 3, 40), mean, function(centre, values) values - centre, 1, threshold = 2)
  )
  list(
    lapply(fits, as.data.frame),
    outlier_reasons(fits[[1]]),
    ransac_trials(2, 0.5),
    glue$with_level("baseline", glue$cpp_levels())
  )
}
tortured <- answers()
for (name in names) {
  suppressMessages(untrace(name, where = glue))
}
stopifnot(setequal(called, names), identical(tortured, answers()))
cat(length(names), "glue functions ok\n")
