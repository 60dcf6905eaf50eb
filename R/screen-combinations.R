# The screen's check of combinations of levels. A pair of levels is odd if far
# fewer rows have it than the two levels' own sizes lead one to expect.

# A list of the `pairs` of categories, each with its table of `counts`, and the
# `tail` of the rows' rarity.
fit_combinations <- function(categories) {
  ends <- which(upper.tri(diag(length(categories))), arr.ind = TRUE)
  pairs <- Map(
    function(first, second) {
      shape <- c(nlevels(categories[[first]]), nlevels(categories[[second]]))
      cells <- unclass(categories[[first]]) + shape[1] * (unclass(categories[[second]]) - 1L)
      counts <- matrix(tabulate(cells, prod(shape)), shape[1])
      list(first = first, second = second, counts = counts, rarity = rarity(counts))
    },
    ends[, 1],
    ends[, 2]
  )
  rarest <- rarest_pair(pairs, categories)
  list(
    pairs = pairs,
    tail = if (!all(is.na(rarest))) trimmed_tail(rarest, least_scale),
    rarest = rarest
  )
}

# The log of the expected count over the observed one, for a row in each cell. Where
# chance could well have left the cell so empty, the cap keeps the p-value as high.
rarity <- function(counts) {
  expected <- outer(rowSums(counts), colSums(counts)) / max(sum(counts), 1)
  counts <- pmax(counts, 1)
  pmin(
    log(pmax(expected, 1) / counts),
    -least_scale * stats::ppois(counts - 1, expected, log.p = TRUE)
  )
}

pair_rarity <- function(pair, categories) {
  known <- function(category, count) replace(unclass(category), unclass(category) > count, NA)
  shape <- dim(pair$counts)
  pair$rarity[
    known(categories[[pair$first]], shape[1]) +
      shape[1] * (known(categories[[pair$second]], shape[2]) - 1L)
  ]
}

rarest_pair <- function(pairs, categories) {
  rarest <- rep(NA_real_, length(categories[[1]]))
  for (pair in pairs) {
    rarest <- pmax(rarest, pair_rarity(pair, categories), na.rm = TRUE)
  }
  rarest
}

# A row with a single level has no combination, and so no odd one.
combination_log_p <- function(fit, categories, rarest) {
  log_p <- if (is.null(fit$tail)) rarest else tail_log_p(fit$tail, rarest)
  alone <- which(is.na(log_p))
  has_level <- Reduce(`|`, lapply(categories, function(category) !is.na(category[alone])))
  replace(log_p, alone[has_level], 0)
}

# A matrix of the evidence against each category, in the pairs that it is part of.
combination_blame <- function(fit, categories) {
  blame <- matrix(0, length(categories[[1]]), length(categories))
  for (pair in if (!is.null(fit$tail)) fit$pairs) {
    evidence <- -curve_log_p(fit$tail, pair_rarity(pair, categories))
    evidence[is.na(evidence) | evidence < -log(blamed_alpha)] <- 0
    ends <- c(pair$first, pair$second)
    blame[, ends] <- blame[, ends] + evidence
  }
  blame
}

# The likeliest level of category `j` for each row given its other levels, by naive Bayes.
likeliest_levels <- function(fit, categories, j, sizes) {
  log_chance <- matrix(log(sizes), length(categories[[j]]), length(sizes), byrow = TRUE)
  for (pair in Filter(function(pair) j %in% c(pair$first, pair$second), fit$pairs)) {
    counts <- (if (pair$first == j) pair$counts else t(pair$counts)) + 0.5
    other <- match(as.integer(categories[[pair$first + pair$second - j]]), seq_len(ncol(counts)))
    gain <- t(log(counts / rowSums(counts)))[other, , drop = FALSE]
    log_chance <- log_chance + replace(gain, is.na(gain), 0)
  }
  max.col(log_chance, "first")
}
