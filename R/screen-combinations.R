# The member `combinations`: does a row pair two levels that hardly ever go together?
#
# A pair is odd if far fewer rows have it than the two levels' own sizes lead one to expect. The
# model lists the pairs of categories that have such a cell, each with its table of `counts`.

# In real tables, a pair that is a few times rarer than expected is common. So the chance of one
# is taken to fall no faster than this power of its rarity.
rarity_power <- 3

combinations_member <- list(
  question = "row",
  fit = function(table, basis) {
    if (length(table$categories) > (ncol(table$values) > 0)) fit_combinations(table$categories)
  },
  judge = function(model, table, basis, ...) {
    has_level <- Reduce(`|`, lapply(table$categories, Negate(is.na)))
    replace(-rarest_pair(model$pairs, table$categories) / model$inflation, !has_level, NA)
  },
  cells = function(model, table, basis) combination_cells(model, table)
)

fit_combinations <- function(categories) {
  rows <- length(categories[[1]])
  sizes <- lapply(categories, function(category) tabulate(category, nlevels(category)))
  # Two levels must be expected in a handful of rows before it can be odd to find them in one.
  largest <- vapply(sizes, max, 1)
  ends <- which(
    upper.tri(diag(length(sizes))) & largest %o% largest >= least_level_rows * rows,
    TRUE
  )
  codes <- lapply(categories, as.integer)
  pairs <- Map(
    function(first, second) {
      shape <- lengths(sizes)[c(first, second)]
      cells <- codes[[first]] + shape[1] * (codes[[second]] - 1L)
      counts <- matrix(tabulate(cells, prod(shape)), shape[1])
      if (max(rarity(counts)) > -log(trimmed_share)) list(ends = c(first, second), counts = counts)
    },
    ends[, 1],
    ends[, 2]
  )
  pairs <- Filter(length, pairs)
  list(pairs = pairs, sizes = sizes, inflation = table_inflation(rarest_pair(pairs, categories)))
}

# The negative log chance of a row in each cell. It is small where chance alone could well have
# left the cell so empty.
rarity <- function(counts) {
  expected <- rowSums(counts) %o% colSums(counts) / max(sum(counts), 1)
  counts <- pmax(counts, 1)
  evidence <- rarity_power * log(pmax(expected / counts, 1))
  rare <- which(evidence > 1)
  replace(
    evidence,
    rare,
    pmin(evidence[rare], -stats::ppois(counts[rare] - 1, expected[rare], log.p = TRUE))
  )
}

pair_rarity <- function(pair, categories) {
  rarity(pair$counts)[do.call(cbind, lapply(categories[pair$ends], as.integer))]
}

rarest_pair <- function(pairs, categories) {
  rarer <- function(rarest, pair) pmax(rarest, pair_rarity(pair, categories), na.rm = TRUE)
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
    blame[, pair$ends] <- blame[, pair$ends] + pmax(pair_rarity(pair, categories), 0, na.rm = TRUE)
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
