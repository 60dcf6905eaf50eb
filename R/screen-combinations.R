# The member `combinations`: does a row pair two levels that hardly ever go together?
#
# A pair is odd if far fewer rows have it than the two levels' own sizes lead one to expect. The
# model lists the pairs of categories that have such a cell, each with its `counts` and `rarity`.

# In real tables, a pair that is a few times rarer than expected is common. So the chance of one
# is taken to fall no faster than this power of its rarity.
rarity_power <- 3

combinations_member <- list(
  question = "row",
  fit = function(table, basis, threads) {
    if (length(table$categories) > (ncol(table$values) > 0)) fit_combinations(table$categories)
  },
  judge = function(model, table, basis, ...) {
    has_level <- Reduce(`|`, lapply(table$categories, Negate(is.na)))
    replace(-rarest_pair(model$pairs, table$categories) / model$inflation, !has_level, NA)
  },
  cells = function(model, table, basis) combination_cells(model, table)
)

# A wrong label shows against its closest partners, so each category keeps this many. The time to
# judge a row then grows with the categories, and not with their pairs.
max_partners <- 10

fit_combinations <- function(categories) {
  sizes <- lapply(categories, function(category) tabulate(category, nlevels(category)))
  rarest <- rarest_cells(categories, sizes)
  # Names break the ties, so the order of the columns does not matter.
  by_name <- order(names(categories), method = "radix")
  ranks <- as.matrix(apply(-rarest[by_name, , drop = FALSE], 2, rank, ties.method = "first"))
  is_close <- ranks[order(by_name), , drop = FALSE] <= max_partners
  is_kept <- upper.tri(rarest) & (is_close | t(is_close)) & rarest > -log(trimmed_share)
  ends <- unname(which(is_kept, TRUE))
  pairs <- lapply(seq_len(nrow(ends)), function(i) {
    pair <- categories[ends[i, ]]
    counts <- count_pairs(as.integer(pair[[1]]), nlevels(pair[[1]]), pair[[2]])
    list(ends = ends[i, ], counts = counts, rarity = rarity(counts))
  })
  list(pairs = pairs, sizes = sizes, inflation = table_inflation(rarest_pair(pairs, categories)))
}

# A table of `codes`, which go up to `count`, against the levels of a category.
count_pairs <- function(codes, count, category) {
  cells <- codes + count * (as.integer(category) - 1L)
  matrix(tabulate(cells, count * nlevels(category)), count)
}

# For each pair of categories, the rarity of its rarest cell. Each meets all earlier ones at once.
rarest_cells <- function(categories, sizes) {
  rarest <- diag(0, length(categories))
  largest <- vapply(sizes, max, 1)
  codes <- lapply(categories, as.integer)
  for (j in seq_along(categories)[-1]) {
    # Two levels must be expected in a handful of rows before it can be odd to find them in one.
    others <- which(largest[seq_len(j - 1)] * largest[j] >= least_level_rows * length(codes[[j]]))
    if (length(others) > 0) {
      levels <- lengths(sizes)[others]
      stacked <- unlist(Map(`+`, codes[others], cumsum(levels) - levels), use.names = FALSE)
      owner <- rep(seq_along(others), levels)
      evidence <- rarity(count_pairs(stacked, sum(levels), categories[[j]]), owner)
      rarest[others, j] <- vapply(split(evidence, owner), max, 1)
    }
  }
  rarest + t(rarest)
}

# The negative log chance of a row in each cell. It is small where chance alone could well have
# left the cell so empty. `counts` may be several tables on top of each other, with an `owner` for
# each row.
rarity <- function(counts, owner = rep(1L, nrow(counts))) {
  totals <- rowsum(counts, owner, reorder = FALSE)
  expected <- rowSums(counts) * (totals / pmax.int(rowSums(totals), 1))[owner, , drop = FALSE]
  counts[counts == 0] <- 1L
  evidence <- rarity_power * log(expected / counts)
  evidence[evidence < 0] <- 0
  rare <- which(evidence > 1)
  by_chance <- -stats::ppois(counts[rare] - 1, expected[rare], log.p = TRUE)
  unname(replace(evidence, rare, pmin.int(evidence[rare], by_chance)))
}

pair_rarity <- function(pair, categories) {
  pair$rarity[do.call(cbind, lapply(categories[pair$ends], as.integer))]
}

rarest_pair <- function(pairs, categories) {
  rarer <- function(rarest, pair) pmax.int(rarest, pair_rarity(pair, categories), na.rm = TRUE)
  Reduce(rarer, pairs, double(length(categories[[1]])))
}

# Each label is blamed for the pairs that it is part of. Its expected level is the likeliest given
# the row's other labels, by naive Bayes.
combination_cells <- function(model, table) {
  categories <- table$categories
  rows <- nrow(table$values)
  blame <- matrix(0, rows, length(categories))
  log_chances <- lapply(model$sizes, function(sizes) matrix(log(sizes), rows, length(sizes), TRUE))
  for (pair in model$pairs) {
    blame[, pair$ends] <- blame[, pair$ends] +
      pmax.int(pair_rarity(pair, categories), 0, na.rm = TRUE)
    for (side in 1:2) {
      counts <- (if (side == 1) pair$counts else t(pair$counts)) + 0.5
      gain <- t(log(counts / rowSums(counts)))[categories[[pair$ends[3 - side]]], , drop = FALSE]
      own <- pair$ends[side]
      log_chances[[own]] <- log_chances[[own]] + replace(gain, is.na(gain), 0)
    }
  }
  expected <- matrix(vapply(log_chances, max.col, integer(rows), "first"), rows)
  numbers <- array(NA_real_, dim(table$values))
  list(blame = cbind(numbers, blame / model$inflation), expected = cbind(numbers, expected))
}
