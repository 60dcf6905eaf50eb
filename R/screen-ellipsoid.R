# The screen's consensus ellipsoid: the mean and covariance of the tightest
# `trusted_share` of the rows (Rousseeuw and Van Driessen, 1999). A row's score
# is its squared Mahalanobis distance from it.

# With fewer rows a column, some directions are thin by chance alone.
least_rows_per_column <- 5

# Each step costs d^2 a row, which is seconds at this many columns.
max_ellipsoid_cols <- 500

# More rows than this hardly move the ellipsoid.
ellipsoid_sample_size <- function(d) max(2000, 10 * d)

# Concentration steps settle in a handful. This many end a slow drift.
max_concentration_steps <- 20

# Keeps an exact relation invertible: it may be off by 1e-4 spreads.
least_variance <- 1e-8

# The tightest rows of skewed data give too thin an ellipsoid, so a last fit
# takes every row whose p-value is above this, the usual level for that step.
refit_alpha <- 0.025

# Density is judged on stretches with this share of the rows. Chance seldom makes
# one of them `valley_depth` times thinner than its neighbours.
valley_share <- 0.02
valley_depth <- 4

consensus_ellipsoid <- function(input, summary) {
  x <- input$x
  if (ncol(x) > max_ellipsoid_cols) {
    abort("It takes at most ", max_ellipsoid_cols, " columns.")
  }
  if (nrow(x) < least_rows_per_column * (ncol(x) + 1)) {
    abort("It needs ", counted(least_rows_per_column * (ncol(x) + 1), "complete row"), ".")
  }
  scaling <- robust_scaling(summary)
  rows <- cpp_representative_rows(x, scaling, ellipsoid_sample_size(ncol(x)))
  # The more rows tie, the coarser a column is, and no direction is finer than that.
  tied <- pmax(1 - summary$untied - 1 / nrow(x), 0)
  found <- concentrate(apply_scaling(x[rows, , drop = FALSE], scaling), tied^2 + least_variance)
  model <- list(
    x = x,
    scaling = list(
      origin = scaling$origin + found$scaling$origin / scaling$factor,
      factor = scaling$factor
    ),
    map = found$map
  )
  score <- squared_distances(model, x, rows[found$inside])
  new_tail_fit("ellipsoid", input, score, model, distance_tail(score))
}

# Outliers cannot hide each other here, while skewed data gives a very heavy
# tail. So only flagged rows are kept from shaping it.
distance_tail <- function(distance) fit_tail(distance, doubt = default_alpha)

# Starts from the half of the rows nearest the columns' medians, then refits the
# nearest rows until they stay the same.
concentrate <- function(z, ridge) {
  distance <- rowSums(z^2)
  found <- NULL
  for (share in c(0.5, rep(trusted_share, max_concentration_steps))) {
    inside <- which(distance <= cpp_quantiles(distance, share) + tie_width)
    if (identical(inside, found$inside)) {
      break
    }
    found <- ellipsoid_of(z, inside, ridge)
    distance <- squared_distances(found, z, inside)
  }
  ordinary <- which(distance <= tail_cutoff(distance_tail(distance), refit_alpha))
  ellipsoid_of(z, Reduce(union, list(inside, ordinary, fellow_clusters(z, inside))), ridge)
}

# If the rows `inside` are themselves several clusters, one more nearby is no
# outlier. Then this gives the rows within twice their radius.
fellow_clusters <- function(z, inside) {
  centred <- z - rep(colMeans(z[inside, , drop = FALSE]), each = nrow(z))
  part <- centred[inside, , drop = FALSE]
  longest_axis <- eigen(crossprod(part), symmetric = TRUE)$vectors[, 1]
  if (has_valley(sort(part %*% longest_axis))) {
    radius <- sqrt(rowSums(centred^2))
    which(radius <= 2 * max(radius[inside]))
  }
}

# Whether some stretch of the values is far thinner than one on each side of it.
has_valley <- function(sorted) {
  widths <- diff(sorted, lag = max(least_tail_rows, floor(valley_share * length(sorted))))
  any(widths > valley_depth * pmax(cummin(widths), rev(cummin(rev(widths)))))
}

ellipsoid_of <- function(z, inside, ridge) {
  part <- z[inside, , drop = FALSE]
  scaling <- list(origin = colMeans(part), factor = rep(1, ncol(z)))
  covariance <- crossprod(apply_scaling(part, scaling)) / (length(inside) - 1)
  # Far values must not drown the ridge in rounding error.
  diag(covariance) <- diag(covariance) * (1 + least_variance) + ridge
  list(scaling = scaling, map = backsolve(chol(covariance), diag(ncol(z))), inside = inside)
}

# The rows `inside` shaped the ellipsoid, so each gets the distance that it would
# have without itself.
squared_distances <- function(ellipsoid, x, inside = NULL) {
  squared <- rowSums(cpp_transform(x, ellipsoid$scaling, ellipsoid$map)^2)
  h <- length(inside)
  leverage <- squared[inside] * h / (h - 1)^2
  squared[inside] <- leverage * h * (h - 2) / (h - 1) / pmax(1 - leverage, least_variance)
  pmin(squared, .Machine$double.xmax)
}

#' @export
own_columns.oddpoint_ellipsoid <- function(fit) list()

#' @export
judge.oddpoint_ellipsoid <- function(fit, newdata, ...) {
  score <- function(queries) list(score = squared_distances(fit, queries))
  score_new_rows(fit, newdata, score, NULL, ...)
}

#' @export
overview.oddpoint_ellipsoid <- function(fit) {
  list(title = "Consensus ellipsoid", facts = c(Columns = column_list(fit$x)))
}

#' @export
settings.oddpoint_ellipsoid <- function(fit) list(columns = ncol(fit$x))

#' @export
parts.oddpoint_ellipsoid <- function(fit) {
  data.frame(term = column_names(fit$x), centre = unname(fit$scaling$origin))
}

# How much nearer the row would be if that column alone were put right.
#' @export
contributions.oddpoint_ellipsoid <- function(fit, rows) {
  white <- cpp_transform(fit$x[used_position(fit, rows), , drop = FALSE], fit$scaling, fit$map)
  gaps <- tcrossprod(white, fit$map / sqrt(rowSums(fit$map^2)))
  `colnames<-`(gaps^2, colnames(fit$x))
}

#' @export
views.oddpoint_ellipsoid <- function(fit) list(data = plot_data)
