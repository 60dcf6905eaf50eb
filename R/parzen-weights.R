# The weights of a Parzen estimate. Whole numbers count repeated rows.

# Beyond this many rows in all, the bandwidth and the tail see an even selection.
max_repeated_rows <- 2e6

# The row numbers that the weights stand for, or NULL if they are not counts.
repeated_rows <- function(counts) {
  if (is.null(counts)) {
    return(NULL)
  }
  total <- sum(counts)
  size <- min(total, max(max_repeated_rows, length(counts)))
  findInterval((seq_len(size) - 0.5) * total / size, cumsum(counts)) + 1L
}

as_counts <- function(weights) {
  if (!is.null(weights) && all(weights == round(weights)) && sum(weights) < 2^53) weights
}

# From the density among the other rows to that with the row's own copies too.
with_own_copies <- function(sums, model) {
  counts <- as.double(model$counts)
  rows <- which(counts > 1)
  total <- sum(counts)
  sums$log_density[rows] <- log_sum(list(
    sums$log_density[rows] + log(total - counts[rows]),
    log(counts[rows] - 1) + (sums[["own"]][rows] %||% -log_volume(model))
  )) -
    log(total - 1)
  sums$gaps <- sums$gaps[!sums$empty %in% rows]
  sums$empty <- setdiff(sums$empty, rows)
  sums
}

row_weights <- function(model) model$weights %||% rep(1, nrow(model$x))

# The total weight of the other rows. The heaviest could swamp it in a subtraction.
other_weights <- function(weights) {
  heaviest <- which.max(weights)
  replace(sum(weights) - weights, heaviest, sum(weights[-heaviest]))
}
