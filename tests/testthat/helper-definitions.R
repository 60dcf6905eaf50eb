# The definitions by brute force, sharing no code with the package.

# `kernel` gives the matrix of inner products between the rows of two matrices.
direct_abof <- function(point, others, variant = "kriegel", kernel = NULL, k = Inf) {
  if (is.null(kernel)) {
    inner <- tcrossprod(sweep(others, 2, point))
  } else {
    cross <- drop(kernel(others, t(point)))
    inner <- kernel(others, others) - outer(cross, cross, "+") + drop(kernel(t(point), t(point)))
  }
  apart <- which(colSums(t(others) != point) > 0)
  apart <- utils::head(apart[order(diag(inner)[apart])], k)
  inner <- inner[apart, apart]
  lengths <- tcrossprod(sqrt(diag(inner)))
  pairs <- upper.tri(inner)
  value <- (inner / lengths^(if (variant == "cosine") 1 else 2))[pairs]
  weight <- if (variant == "kriegel") 1 / lengths[pairs] else rep(1, sum(pairs))
  stats::weighted.mean((value - stats::weighted.mean(value, weight))^2, weight)
}

direct_abofs <- function(x, queries = x, ...) apply(queries, 1, direct_abof, others = x, ...)

# The Gaussian log density of `queries`, or of these `rows` among the others.
direct_log_density <- function(
  x,
  h,
  queries = NULL,
  weights = rep(1, nrow(x)),
  rows = seq_len(nrow(queries %||% x))
) {
  columns <- t(x)
  own_copies <- pmax(weights - 1, 0) * all(weights == round(weights))
  vapply(
    rows,
    function(i) {
      w <- if (is.null(queries)) replace(weights, i, own_copies[i]) else weights
      terms <- log(w) - colSums(((columns - (queries %||% x)[i, ]) / h)^2) / 2
      max(terms) +
        log(sum(exp(terms - max(terms))) / sum(w)) -
        sum(log(rep_len(h, ncol(x)) * sqrt(2 * pi)))
    },
    1
  )
}
