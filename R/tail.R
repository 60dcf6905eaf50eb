# From scores to p-values: the chance that an ordinary row scores as high.
#
# A `tail` is a list with the sorted `scores` (or `max_tail_scores` of their
# quantiles), and a generalised Pareto curve for the upper end: a `share` of the
# rows lie above `start`, and thin out with a `scale` and a `shape`. Scores above
# its `knee` grow as a squared distance, and the curve sees that distance.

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

# A curve from fewer rows is too rough for that, so the level falls in proportion.
rows_to_doubt <- 1000

# The very top may hold outliers that no gap sets apart, so its gaps are not used.
ignored_share <- 0.01

# The rows that are taken to be ordinary. It leaves room for a full quarter of outliers.
trusted_share <- 0.73

# Few rows say little about the shape, so it has a normal prior with this
# standard deviation. A few hundred rows in the tail outweigh it.
shape_prior <- 0.125

# Heavier than the scores of any clean data that has a mean.
max_shape <- 2

# An exponential tail. The formulas divide by the shape.
no_shape <- 1e-9

# Where scores barely differ, as on a lattice, its ends would stand out. With this
# floor, the curve flags no density or ABOF within a factor of 4 of its start.
least_scale <- 0.25

# Scores closer than the default `tolerance` of a density count as tied.
tie_width <- 1e-6

# Starts from the trusted rows, and takes in every row that their curve does not
# doubt until no more come. So outliers beyond a gap never fatten the tail.
fit_tail <- function(score, knee = Inf, least = least_scale, doubt = doubt_alpha) {
  scores <- sorted_scores(score)
  # A plateau of ties would make every other row look extreme.
  distinct <- straighten(scores[c(TRUE, diff(scores) > tie_width)], knee)
  trusted <- straighten(scores[ceiling(trusted_share * length(scores))], knee)
  kept <- max(floor(trusted_share * length(distinct)), sum(distinct <= trusted))
  level <- max(default_alpha, doubt * min(1, length(distinct) / rows_to_doubt))
  c(list(scores = scores, knee = knee), search_forward(distinct, kept, level, doubt, least))
}

# The same for scores that are already negative log p-values by some model. The curve
# can only correct them towards a heavier tail, and its shape takes many rows to learn.
correcting_tail <- function(evidence) {
  scores <- sorted_scores(evidence)
  count <- length(scores)
  kept <- max(sum(scores <= -log(default_alpha)), ceiling(count / 2))
  # Rows beyond what chance would give among this many do not shape it.
  level <- max(default_alpha, 0.5 / count)
  curve <- search_forward(scores, kept, level, default_alpha, 1, count < rows_to_doubt)
  c(list(scores = scores, knee = Inf), curve)
}

# Refits the curve to the lowest `kept` scores, until it accepts no more at this `level`.
search_forward <- function(sorted, kept, level, doubt, ...) {
  repeat {
    # Chance alone puts some ordinary rows in doubt, and they count in the ranks.
    unseen <- min(length(sorted) - kept, doubt * kept)
    curve <- fit_pareto(sorted[seq_len(kept)], unseen, ...)
    reached <- sum(sorted <= pareto_quantile(curve, level))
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

# Scores of levels are mostly ties, among which a gap means nothing. So their curve is
# an exponential one through all but this share of them, and more rows than that are no exception.
trimmed_share <- 0.02

trimmed_tail <- function(score, least) {
  scores <- sorted_scores(score)
  ends <- scores[pmax(floor((1 - c(tail_share, trimmed_share)) * length(scores)), 1)]
  scale <- max(diff(ends) / log(tail_share / trimmed_share), least)
  list(
    scores = scores,
    knee = Inf,
    start = ends[1],
    share = tail_share,
    scale = scale,
    shape = no_shape
  )
}

# Beyond the knee, a score is half a squared distance. This turns it into the distance, and
# joins the two parts with the same slope.
straighten <- function(score, knee) {
  beyond <- which(score > knee)
  score[beyond] <- knee + sqrt(2) * sqrt(score[beyond] - knee + 0.5) - 1
  score
}

unstraighten <- function(value, knee) {
  if (value > knee) knee + ((value - knee + 1)^2 - 1) / 2 else value
}

# Below the i-th highest of k scores in a generalised Pareto tail, the gap times
# i is exponential with mean scale * (k / i)^shape (Beirlant et al., 1999).
fit_pareto <- function(sorted, unseen, least, is_exponential = FALSE) {
  n <- length(sorted)
  k <- floor(max(tail_share * n, min(least_tail_rows, n / 2)))
  rank <- seq_len(k)
  rank <- rank[rank > ignored_share * n]
  # Scores are in natural units, so one imagined gap of 1 keeps the scale above 0.
  gaps <- c(1, (rank + unseen) * (sorted[n + 1 - rank] - sorted[n - rank]))
  depth <- c(0, log((k + unseen) / (rank + unseen)))
  scale_at <- function(shape) sum(gaps * exp(-shape * depth)) / length(gaps)
  loss <- function(shape) {
    length(gaps) * log(scale_at(shape)) + shape * sum(depth) + (shape / shape_prior)^2 / 2
  }
  # No tail is taken to end. The lightest is an exponential one, whose uncertain
  # scale acts as a shape of 1 over the evidence for it.
  lightest <- 1 / (length(gaps) + 1 / shape_prior^2)
  shape <- if (is_exponential) {
    no_shape
  } else {
    stats::optimize(loss, c(lightest, max_shape), tol = 1e-4)$minimum
  }
  scale <- max(scale_at(shape), least)
  list(start = sorted[n - k], share = (k + unseen + 1) / (n + 1), scale = scale, shape = shape)
}

pareto_quantile <- function(curve, p) {
  depth <- max(log(curve$share / p), 0)
  curve$start + tie_width + curve$scale * expm1(curve$shape * depth) / curve$shape
}

curve_log_p <- function(tail, score) {
  excess <- pmax(straighten(score, tail$knee) - tail$start - tie_width, 0)
  growth <- pmin(tail$shape * excess / tail$scale, .Machine$double.xmax)
  (excess > 0) * log(tail$share) - log1p(growth) / tail$shape
}

# Outliers can only add to the share of the fitted rows that score as high, so that is
# an upper bound on the chance. The curve takes over where it is lower.
tail_log_p <- function(tail, score) {
  log_p <- cpp_log_shares_above(tail$scores, score, tie_width)
  top <- which(score > unstraighten(tail$start, tail$knee))
  log_p[top] <- pmin(log_p[top], curve_log_p(tail, score[top]))
  log_p
}

# The score above which the p-value is below `alpha`.
tail_cutoff <- function(tail, alpha) {
  size <- length(tail$scores)
  above <- sum(seq_len(size) / size < alpha)
  min(
    unstraighten(pareto_quantile(tail, alpha), tail$knee),
    # Clear of that row and its ties.
    if (above > 0) tail$scores[size - above] + 2 * tie_width
  )
}
