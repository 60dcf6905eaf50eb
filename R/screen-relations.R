# Two members that look at a row's numbers together, through the ellipsoid of the basis.

# `ellipsoid`: is the row far from the cloud, alone or in a group?
ellipsoid_member <- list(
  question = "alone",
  share = 0.2,
  fit = function(table, basis, threads) {
    if (ncol(table$values) > 1) {
      ellipsoid_obstacle(length(basis$sample), ncol(table$values)) %||% list()
    }
  },
  judge = function(model, table, basis, threads = NULL, ...) {
    placed <- place_table(basis$ellipsoid, table, basis, "distance", threads = threads)
    distance_log_p(basis$ellipsoid, placed, threads = threads)
  }
)

# `relations`: is a cell far from what the row's other numbers predict?
relations_member <- list(
  question = "row",
  fit = function(table, basis, threads) {
    if (ncol(table$values) > 1) {
      ellipsoid_obstacle(length(basis$sample), ncol(table$values)) %||%
        fit_relations(scaled_sample(table, basis), basis, threads)
    }
  },
  judge = function(model, table, basis, threads = NULL, ...) {
    place_table(model, table, basis, "worst", threads = threads)$worst
  },
  cells = function(model, table, basis) {
    placed <- place_table(model, table, basis, c("expected", "residual"))
    list(blame = placed$residual^2 / 2, expected = undo_scaling(placed$expected, basis$scaling))
  }
)

# The regression of each column on the others, among the ellipsoid's rows. It is as
# fine as the steps in which the columns were recorded.
fit_relations <- function(z, basis, threads) {
  # Rounding to a step has a variance of a twelfth of its square.
  ridge <- pmin.int(basis$steps^2 / 12 + sparse_ridge(z) + least_variance, basis$ridge)
  fit <- run_core(cpp_refit_ellipsoid, basis$ellipsoid, z, ridge, threads = 1)
  residuals <- place_rows(fit, z, "residual", threads = threads, margins = basis$margins)$residual
  least <- pmax.int(basis$steps / 2 * sqrt(diag(fit$precision)), least_deviation)
  margins <- fit_margins(residuals, basis$ellipsoid$trusted, least, threads = threads)
  c(fit, list(margins = margins))
}

place_table <- function(ellipsoid, table, basis, wanted, levels = NULL, threads = 1) {
  place_rows(
    ellipsoid,
    table$values,
    wanted,
    levels,
    basis$scaling,
    table$own,
    threads,
    basis$margins
  )
}
