# The screen's check of a row's numbers against its categories. Each category gets
# an ellipsoid with a centre for every level. A row is odd if it lies far from its
# own level's centre, or if another level suits it far better. The check passes over
# levels with fewer than `least_level_rows`.

# In large data, each level keeps at least this many rows in the sample.
sampled_level_rows <- 50

# A level may well hold two kinds of row, and groups are the other members' job.
trusted_within_levels <- 0.9

# Levels are compared by a t density with these degrees of freedom. A normal one
# would assign a far row to whichever level is a little less far.
level_freedom <- 30

# A list of the ellipsoid's parts and the `tail` of the misfits, or NULL if the
# category has too few rows. `kept` numbers the levels that are large enough.
fit_category <- function(category, x, model) {
  category[empty_rows(x)] <- NA
  sizes <- tabulate(category, nlevels(category))
  large <- sizes >= least_level_rows
  if (sum(large) < 2 || !is.null(ellipsoid_obstacle(sum(sizes[large] - 1), ncol(x)))) {
    return(NULL)
  }
  kept <- replace(cumsum(large), !large, NA)
  levels <- kept[category]
  quota <- pmax(
    ellipsoid_sample_size(ncol(x)) * sizes[large] / sum(sizes[large]),
    sampled_level_rows
  )
  rows <- if (all(quota >= sizes[large])) {
    which(!is.na(levels))
  } else {
    pick <- function(rows, count) representative_rows(x, model$scaling, count, among = rows)
    unlist(Map(pick, split(seq_along(levels), levels), ceiling(quota)), use.names = FALSE)
  }
  z <- apply_scaling(x[rows, , drop = FALSE], model$scaling)
  fit <- fit_ellipsoid(z, model$ridge, levels[rows], sizes[large], trusted_within_levels)
  placed <- place_rows(
    fit,
    z,
    c("distance", "best_level"),
    levels[rows],
    shares = own_shares(fit$inside, nrow(z)),
    threads = 1
  )
  fit$inside <- if (length(rows) == sum(sizes[large])) rows[fit$inside]
  # A misfit is a log likelihood ratio, whose tail has a scale of at least 1.
  c(fit, list(kept = kept, tail = trimmed_tail(misfit(fit, placed), least = 1)))
}

# The log of how much likelier the row's numbers are in the best level than in its
# own. Only the best level's share counts, so being small does a level no harm.
misfit <- function(fit, placed) {
  ratio <- (level_freedom + placed$distance^2) / (level_freedom + placed$best_distance^2)
  (level_freedom + nrow(fit$centres)) / 2 * log(ratio) + fit$log_shares[placed$best_level]
}

# A list of the rows' `levels`, their placement, and their `log_p`.
judge_category <- function(fit, category, x, scaling, is_fitted, threads) {
  levels <- fit$kept[category]
  shares <- if (is_fitted) own_shares(fit$inside, nrow(x))
  placed <- place_rows(fit, x, c("distance", "best_level"), levels, scaling, shares, threads)
  log_p <- list(
    distance_log_p(fit, placed$distance, levels),
    tail_log_p(fit$tail, misfit(fit, placed))
  )
  c(placed, list(levels = levels, log_p = harmonic_mean(log_p)))
}

# A level lies apart if the numbers of most of its rows have a p-value below this.
# It is then a kind of its own, and its rows are compared only with each other.
apart_alpha <- 0.02

with_levels_apart <- function(fit, category, is_odd) {
  count <- nlevels(category)
  odd <- tabulate(category[which(is_odd)], count)
  fit$apart <- !is.na(fit$kept) & 2 * odd > tabulate(category[!is.na(is_odd)], count)
  fit
}

# For each checked category, which rows lie in a level apart.
rows_apart <- function(model, table) {
  Map(
    function(fit, category) if (any(fit$apart)) which(fit$apart[category]) else integer(),
    model$categories,
    table$categories[names(model$categories)]
  )
}

judge_categories <- function(model, table, is_fitted = FALSE, threads = NULL) {
  judge <- function(fit, category) {
    judge_category(fit, category, table$values, model$scaling, is_fitted, threads)
  }
  Map(judge, model$categories, table$categories[names(model$categories)])
}

within_log_p <- function(...) lapply(judge_categories(...), `[[`, "log_p")
