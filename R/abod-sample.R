# The sample of rows that abod(method = "sample") lets stand for all the others.

# One random row from each of `size` even slices through the data, which
# estimates better than a simple random sample and ignores the rows' order.
draw_sample <- function(model, size) {
  ordered <- cpp_representative_rows(model$x, model$scaling, 50 * size)
  if (length(ordered) <= size) {
    return(ordered)
  }
  borders <- floor(seq(0, length(ordered), length.out = size + 1))
  ordered[borders[-1] - floor(stats::runif(size) * diff(borders))]
}

# Below these sizes the search for neighbours costs little next to the sample.
least_rows_to_skip_search <- 20000
least_cols_to_skip_search <- 6

# In data that fills many dimensions, the nearest rows are hardly nearer than the rest.
# They then change no ranks, and are slow to find. Some probe rows show whether that is so.
sample_will_do <- function(model, threads) {
  if (nrow(model$x) < least_rows_to_skip_search || ncol(model$x) < least_cols_to_skip_search) {
    return(FALSE)
  }
  probes <- model$x[cpp_representative_rows(model$x, model$scaling, 100), , drop = FALSE]
  scores <- lapply(c(FALSE, TRUE), function(alone) {
    abod_scores(c(model, sample_alone = alone), probes, threads, FALSE)
  })
  isTRUE(stats::sd(scores[[1]] - scores[[2]]) < sample_error * stats::sd(scores[[1]]))
}

# As a share of the scores' spread. It leaves a correlation of 0.98.
sample_error <- 0.2
