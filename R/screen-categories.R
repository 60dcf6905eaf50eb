# The member `categories`: are a row's numbers odd for one of its labels?
#
# A category gets an ellipsoid with a centre for every level, and one spread that the levels
# share. A row is odd if it lies far from its own level's centre, or if another level suits it far
# better.

# Only the categories that say most about the numbers are checked. Each costs a pass over the table.
max_checked_categories <- 5

# A category says something if it explains this share of some column's variance.
least_explained <- 0.1

# Levels are compared by a t density with these degrees of freedom. A normal one
# would assign a far row to whichever level is a little less far.
level_freedom <- 30

categories_member <- list(
  question = "row",
  fit = function(table, basis, threads) {
    if (ncol(table$values) == 0 || length(table$categories) == 0) {
      return(NULL)
    }
    z <- clean_sample(table, basis)
    categories <- lapply(table$categories, `[`, basis$sample)
    checked <- categories[telling_categories(categories, z)]
    models <- Filter(length, lapply(checked, fit_category, z, basis, threads))
    if (length(models) > 0) models else "No category with enough rows says much about the numbers."
  },
  judge = function(model, table, basis, threads = NULL, ...) {
    judged <- lapply(names(model), judge_category, model, table, basis, threads)
    harmonic_mean(lapply(judged, `[[`, "log_p"))
  },
  cells = function(model, table, basis) category_cells(model, table, basis)
)

# The names of the categories to check, by the share of the numbers' variance that each explains.
telling_categories <- function(categories, z) {
  z <- asinh(z)
  z[is.na(z)] <- 0
  total <- apply(z, 2, stats::var)
  explained <- lapply(categories, function(category) {
    levels <- replace(as.integer(category), is.na(category), 0L)
    sizes <- rowsum(rep(1, nrow(z)), levels)[, 1]
    within <- (colSums(z^2) - colSums(rowsum(z, levels)^2 / sizes)) / (nrow(z) - length(sizes))
    pmax(1 - within / total, 0, na.rm = TRUE)
  })
  ranked <- order(-vapply(explained, sum, 1), names(categories), method = "radix")
  is_telling <- vapply(explained, max, 1)[ranked] >= least_explained
  names(categories)[utils::head(ranked[is_telling], max_checked_categories)]
}

# An ellipsoid, or NULL if the category has too few rows. `kept` numbers the levels that have two.
fit_category <- function(category, z, basis, threads) {
  category[empty_rows(z)] <- NA
  sizes <- tabulate(category, nlevels(category))
  is_kept <- sizes >= 2
  if (sum(is_kept) < 2 || !is.null(ellipsoid_obstacle(sum(sizes[is_kept] - 1), ncol(z)))) {
    return(NULL)
  }
  kept <- replace(cumsum(is_kept), !is_kept, NA)
  rows <- which(!is.na(kept[category]))
  levels <- kept[category[rows]]
  z <- z[rows, , drop = FALSE]
  fit <- fit_ellipsoid(z, basis$ridge, threads, levels, mixed_trusted_share)
  placed <- place_rows(fit, z, c("distance", "best_level"), levels)
  fit$inside <- rows[fit$inside]
  c(fit, list(kept = kept, inflation = table_inflation(misfit(fit, placed))))
}

# The log of how much likelier the row's numbers are in the best level than in its
# own. Only the best level's share counts, so being small does a level no harm.
misfit <- function(fit, placed) {
  ratio <- (level_freedom + placed$distance^2) / (level_freedom + placed$best_distance^2)
  pmax((level_freedom + nrow(fit$centres)) / 2 * log(ratio) + fit$log_shares[placed$best_level], 0)
}

# The rows' placement, with their `misfit` and `log_p`.
judge_category <- function(name, model, table, basis, threads = 1, wanted = NULL) {
  fit <- model[[name]]
  levels <- fit$kept[table$categories[[name]]]
  placed <- place_table(fit, table, basis, c("distance", "best_level", wanted), levels, threads)
  # Under the model, a likelihood ratio of r has a chance of at most 1 / r.
  placed$misfit <- misfit(fit, placed) / fit$inflation
  far <- distance_log_p(fit, placed, levels, threads)
  c(placed, list(log_p = harmonic_mean(list(far, -placed$misfit))))
}

# A number is expected from the category that says most, among those that the row has.
category_cells <- function(model, table, basis) {
  numbers <- seq_len(ncol(table$values))
  blame <- array(0, dim(table$values) + c(0, length(table$categories)))
  expected <- array(NA_real_, dim(blame))
  for (name in rev(names(model))) {
    fit <- model[[name]]
    placed <- judge_category(name, model, table, basis, 1, c("expected", "residual"))
    rows <- which(!is.na(fit$kept[table$categories[[name]]]))
    blame[rows, numbers] <- pmax(blame[rows, numbers], placed$residual[rows, ]^2 / 2, na.rm = TRUE)
    expected[rows, numbers] <- undo_scaling(placed$expected, basis$scaling)[rows, ]
    label <- length(numbers) + match(name, names(table$categories))
    blame[, label] <- -placed$log_p
    expected[, label] <- match(placed$best_level, fit$kept, incomparables = NA)
  }
  list(blame = blame, expected = expected)
}
