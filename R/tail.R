# From scores to p-values: the chance that an ordinary row scores as high.
#
# A `tail` is a list with the sorted `scores` (or `max_tail_scores` of their quantiles), a ruler
# that reads them as lengths, and a generalised Pareto curve for the longest: a `share` of the
# rows lie above `start`, and thin out with a `scale` and a `shape`. Past the default cutoff the
# curve takes its `far_shape`.

# The default rule: flag a row if fewer than 1 ordinary row in 1,000 scores as high.
default_alpha <- 0.001

# Enough to read `default_alpha` off the ranks, and quick at any number of rows.
max_tail_scores <- 4000

# The curve describes the top fifth, or in small data enough rows for a scale.
tail_share <- 0.2
least_tail_rows <- 20

# Rows with a lower p-value than this do not shape the curve. Otherwise the nearest
# outliers would fatten it, and let in the next. A higher level mistakes the heavy
# tails of clean data for outliers.
doubt_alpha <- 0.005

# Beyond this many rows the level falls in proportion, so that only a few ordinary rows are doubted.
rows_to_doubt <- 1000

# The very top may hold outliers that no gap sets apart, so its gaps are not used.
ignored_share <- 0.01

# The rows that are taken to be ordinary. It leaves room for a full quarter of outliers.
trusted_share <- 0.73

# Few rows say little about the shape, so it has a normal prior with this
# standard deviation. A few hundred rows in the tail outweigh it.
shape_prior <- 0.125

# The heaviest tail there is to be: twice as far out is half as likely. No ordinary rows show what
# the tail does past the cutoff, so there it is taken to be this heavy.
max_shape <- 1

# Where lengths barely differ, as on a lattice, its ends would stand out. With this
# floor, the curve flags no row within about 2 of its start.
least_scale <- 0.4

# Scores closer than the default `tolerance` of a density count as tied.
tie_width <- 1e-6

# Starts from the trusted rows, and takes in every row that their curve does not
# doubt until no more come. So outliers beyond a gap never fatten the tail.
#
# Rows of a known `kind`, such as the payers in a column of mostly zeros, may all score above the
# rest. Most of them are trusted too, or the search would reach them only by chance.
fit_tail <- function(
  score,
  ruler = square_ruler(),
  kind = NULL,
  least = least_scale,
  doubt = doubt_alpha
) {
  scores <- sorted_scores(score)
  # A plateau of ties would make every other row look extreme, so the curve sees each score once.
  # Most of those are trusted too, unless only a handful of rows reach them.
  distinct <- scores[c(TRUE, diff(scores) > tie_width)]
  handful <- scores[max(length(scores) - least_level_rows + 1, 1)]
  trusted <- max(
    highest_trusted(scores),
    min(highest_trusted(distinct), handful),
    if (!is.null(kind)) unlist(lapply(split(score, kind), trusted_in_kind))
  )
  kept <- sum(distinct <= trusted)
  doubt <- max(doubt * min(1, rows_to_doubt / length(distinct)), default_alpha)
  curve <- search_forward(as_length(ruler, distinct), kept, doubt, least)
  c(list(scores = scores), ruler, curve, list(far_shape = max_shape))
}

highest_trusted <- function(sorted) sorted[ceiling(trusted_share * length(sorted))]

# A handful of rows are no kind of their own, so they may all be outliers.
trusted_in_kind <- function(score) {
  rank <- ceiling(trusted_share * length(score)) - least_level_rows
  if (rank > 0) sort(score, partial = rank)[rank]
}

# Refits the curve to the lowest `kept` lengths, until it accepts no more.
search_forward <- function(sorted, kept, doubt, least) {
  repeat {
    # Chance alone puts some ordinary rows in doubt, and they count in the ranks.
    unseen <- min(length(sorted) - kept, doubt * kept)
    curve <- fit_pareto(sorted[seq_len(kept)], unseen, least)
    reached <- sum(sorted <= pareto_quantile(curve, doubt))
    if (reached <= kept) {
      return(curve)
    }
    kept <- reached
  }
}

sorted_scores <- function(score) {
  score <- if (anyNA(score)) score[!is.na(score)] else score
  if (length(score) <= max_tail_scores) {
    sort.int(score, method = "quick")
  } else {
    cpp_quantiles(score, seq_len(max_tail_scores) / (max_tail_scores + 1))
  }
}

# Below the i-th highest of k scores in a generalised Pareto tail, the gap times
# i is exponential with mean scale * (k / i)^shape (Beirlant et al., 1999).
fit_pareto <- function(sorted, unseen, least) {
  n <- length(sorted)
  k <- floor(max(tail_share * n, min(least_tail_rows, n / 2)))
  rank <- seq_len(k)
  rank <- rank[rank > ignored_share * n]
  # Lengths are in natural units, so one imagined gap of 1 keeps the scale above 0.
  gaps <- c(1, (rank + unseen) * (sorted[n + 1 - rank] - sorted[n - rank]))
  depth <- c(0, log((k + unseen) / (rank + unseen)))
  scale_at <- function(shape) sum(gaps * exp(-shape * depth)) / length(gaps)
  loss <- function(shape) {
    length(gaps) * log(scale_at(shape)) + shape * sum(depth) + (shape / shape_prior)^2 / 2
  }
  # A negative shape would give the tail an end, beyond which every row is impossible. Even an
  # exponential tail acts a little heavier while its scale is uncertain, so the shape stays above 0.
  lightest <- 1 / (length(gaps) + 1 / shape_prior^2)
  shape <- stats::optimize(loss, c(lightest, max_shape), tol = 1e-4)$minimum
  scale <- max(scale_at(shape), least)
  list(start = sorted[n - k], share = (k + unseen + 1) / (n + 1), scale = scale, shape = shape)
}

pareto_quantile <- function(curve, p) {
  depth <- max(log(curve$share / p), 0)
  curve$start + tie_width + curve$scale * expm1(curve$shape * depth) / curve$shape
}

pareto_log_p <- function(curve, length) {
  excess <- pmax.int(length - curve$start - tie_width, 0)
  growth <- pmin.int(curve$shape * excess / curve$scale, .Machine$double.xmax)
  (excess > 0) * log(curve$share) - log1p(growth) / curve$shape
}

# The curve past the default cutoff. It leaves the nearer one with the same slope.
far_curve <- function(tail) {
  start <- pareto_quantile(tail, default_alpha) - tie_width
  scale <- tail$scale + tail$shape * (start - tail$start)
  list(start = start, share = default_alpha, scale = scale, shape = tail$far_shape)
}

curve_log_p <- function(tail, score) {
  length <- as_length(tail, score)
  log_p <- pareto_log_p(tail, length)
  far <- which(log_p < log(default_alpha))
  replace(log_p, far, pareto_log_p(far_curve(tail), length[far]))
}

# The score at which the curve falls to `p`.
curve_quantile <- function(tail, p) {
  as_score(tail, pareto_quantile(if (p < default_alpha) far_curve(tail) else tail, p))
}

# Outliers can only add to the share of the fitted rows that score as high, so that is
# an upper bound on the chance. The curve takes over where it is lower.
tail_log_p <- function(tail, score) {
  log_p <- cpp_log_shares_above(tail$scores, score, tie_width)
  top <- which(score > as_score(tail, tail$start))
  log_p[top] <- pmin.int(log_p[top], curve_log_p(tail, score[top]))
  log_p
}

# The score above which the p-value is below `alpha`.
tail_cutoff <- function(tail, alpha) {
  size <- length(tail$scores)
  above <- sum(seq_len(size) / size < alpha)
  min(
    curve_quantile(tail, alpha),
    # Clear of that row and its ties.
    if (above > 0) tail$scores[size - above] + 2 * tie_width
  )
}
