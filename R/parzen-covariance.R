# The data's covariance, by which the Mahalanobis metric measures distance.

max_matrix_cols <- 2000

# The sample covariance. Directions in which collinear columns do not vary get a
# sliver of variance, so that it can be inverted.
regular_covariance <- function(x, weights, fallback_sd) {
  if (ncol(x) > max_matrix_cols) {
    abort(
      "`x` has ",
      counted(ncol(x), "column"),
      ", and the limit of the Mahalanobis metric is ",
      big_number(max_matrix_cols),
      ".",
      hint = "Use `metric = \"euclidean\"`."
    )
  }
  covariance <- if (is.null(weights)) stats::cov(x) else stats::cov.wt(x, weights)$cov
  constant <- which(diag(covariance) == 0)
  diag(covariance)[constant] <- fallback_sd[constant]^2
  if (!all(is.finite(covariance)) || min(diag(covariance)) < .Machine$double.xmin) {
    abort("The covariance of `x` is out of range.", hint = "Rescale its columns.")
  }
  sd <- sqrt(diag(covariance))
  parts <- eigen(covariance / tcrossprod(sd), symmetric = TRUE)
  if (min(parts$values) < 1e-10) {
    root <- parts$vectors * rep(sqrt(pmax(parts$values, 1e-8)), each = ncol(x))
    covariance[] <- tcrossprod(root * sd)
  }
  covariance
}

# Coordinates in which the matrix t(root) %*% root becomes the identity.
whiten <- function(x, centre, root) {
  cpp_transform(x, list(origin = centre, factor = rep(1, ncol(x))), backsolve(root, diag(ncol(x))))
}
