# The screen's checks: the members that compare a row with a model of the table.
#
# A `model` is a list of the columns' `scaling` and `margins`, the `ellipsoid` with
# the margins of its `residuals`, the fits of the `categories`, the
# `combinations` and the `minorities`. A part that the table has no use for is absent.

fit_numbers <- function(x, threads) {
  summary <- column_summary(x, threads, anyNA(x))
  # The more rows tie, the thinner the tightest rows are, so no direction may be finer.
  tied <- pmax(1 - summary$untied - 1 / summary$count, 0)
  model <- list(scaling = robust_scaling(summary), ridge = tied^2 + least_variance)
  size <- ellipsoid_sample_size(ncol(x))
  model$sample <- representative_sample(x, model$scaling)
  model$mostly_tied <- which(summary$is_mostly_tied)
  rows <- thin_out(model$sample, size)
  model$obstacle <- ellipsoid_obstacle(length(rows), ncol(x))
  if (is.null(model$obstacle)) {
    z <- apply_scaling(x[rows, , drop = FALSE], model$scaling)
    model$ellipsoid <- fit_ellipsoid(z, model$ridge)
  }
  trusted <- model[["ellipsoid"]]$trusted %||% trusted_share
  model$margins <- fit_margins(x, trusted, 0, model$scaling, threads = threads)
  # A margin would take its scale from the exceptions themselves.
  is_few <- summary$is_mostly_tied & summary$untied * summary$count < least_level_rows - 0.5
  model$margins[, is_few] <- normal_margin(nrow(x))
  if (is.null(model$obstacle)) {
    model$relations <- fit_relations(z, model, summary$step / summary$spread, threads)
    # A row's share in the fit matters only in small data.
    model$ellipsoid$inside <- if (nrow(x) <= size) rows[model$ellipsoid$inside]
  }
  model
}

# The one sample from which every member takes what it needs. No row of it is empty.
representative_sample <- function(x, scaling) {
  empty <- empty_rows(x)
  rows <- if (length(empty) > 0) seq_len(nrow(x))[-empty]
  representative_rows(x, scaling, max(sample_sizes), among = rows)
}

# The regression of each column on the others, among the ellipsoid's rows. It is as
# fine as the steps in which the columns were recorded.
fit_relations <- function(z, model, steps, threads) {
  inside <- model$ellipsoid$inside
  # Rounding to a step has a variance of a twelfth of its square.
  ridge <- pmin(steps^2 / 12 + least_variance, model$ridge)
  fit <- refit_ellipsoid(model$ellipsoid, z, inside, rep(1L, nrow(z)), ridge)
  fit <- fit[c("centres", "precision", "log_shares", "log_volume")]
  placed <- place_rows(
    fit,
    z,
    "residual",
    shares = own_shares(inside, nrow(z)),
    threads = threads,
    margins = model$margins
  )
  least <- pmax(steps / 2 * sqrt(diag(fit$precision)), least_deviation)
  margins <- fit_margins(placed$residual, model$ellipsoid$trusted, least, threads = threads)
  c(fit, list(margins = margins))
}

# The log p-values of the checks that see only numbers.
number_checks <- function(model, x, is_fitted = FALSE, threads = NULL) {
  if (ncol(x) == 0) {
    return(list())
  }
  checks <- list(
    values = run_core(cpp_worst_cells, x, model$scaling, model$margins, threads = threads)
  )
  if (is.null(model[["ellipsoid"]]) || ncol(x) == 1) {
    return(checks)
  }
  shares <- if (is_fitted) own_shares(model$ellipsoid$inside, nrow(x))
  place <- function(fit, wanted) {
    place_rows(fit, x, wanted, NULL, model$scaling, shares, threads, model$margins)[[wanted]]
  }
  checks$relations <- place(model$relations, "worst")
  checks$ellipsoid <- distance_log_p(model$ellipsoid, place(model$ellipsoid, "distance"))
  checks
}

# In many rows, the tail shows where a check's own model is too light.
corrected <- function(model, checks) {
  Map(function(log_p, tail) tail_log_p(tail, -log_p), checks, model$tails)
}

# The log p-values of the checks that see categories. `within` has those of each
# category's ellipsoid.
category_checks <- function(model, table, within, rarest = NULL) {
  checks <- list()
  if (length(within) > 0) {
    apart <- rows_apart(model, table)
    own <- Map(
      function(log_p, rows) replace(log_p, setdiff(unlist(apart, use.names = FALSE), rows), NA),
      within,
      apart
    )
    checks$categories <- harmonic_mean(own)
  }
  if (!is.null(model$combinations)) {
    rarest <- rarest %||% rarest_pair(model$combinations$pairs, table$categories)
    checks$combinations <- combination_log_p(model$combinations, table$categories, rarest)
  }
  checks
}
