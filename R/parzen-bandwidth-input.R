# A `bandwidth` that the user gives as numbers.

# A number, one number per column, or a symmetric positive definite matrix.
check_bandwidth <- function(bandwidth, x) {
  d <- ncol(x)
  if (is.matrix(bandwidth)) {
    return(check_bandwidth_matrix(bandwidth, x))
  }
  if (is.numeric(bandwidth) && !length(bandwidth) %in% c(1, d)) {
    abort(
      "`bandwidth` must have one value, or one for each column in use (",
      enumerate(ticked(column_names(x))),
      "), not ",
      length(bandwidth),
      "."
    )
  }
  if (length(bandwidth) > 1) {
    bandwidth <- bandwidth[bandwidth_order(names(bandwidth), x)]
  }
  values <- check_numbers(bandwidth, "bandwidth", 0, open = c(TRUE, TRUE))
  if (length(values) > 1) {
    names(values) <- colnames(x)
  }
  values
}

check_bandwidth_matrix <- function(bandwidth, x) {
  d <- ncol(x)
  check_numbers(bandwidth, "bandwidth", open = c(TRUE, TRUE))
  if (any(dim(bandwidth) != d)) {
    abort(
      "A `bandwidth` matrix must be ",
      d,
      " by ",
      d,
      ", not ",
      nrow(bandwidth),
      " by ",
      ncol(bandwidth),
      "."
    )
  }
  order <- bandwidth_order(colnames(bandwidth), x)
  bandwidth <- bandwidth[order, order, drop = FALSE]
  if (!isSymmetric(unname(bandwidth), tol = 1e-8)) {
    abort("A `bandwidth` matrix must be symmetric.")
  }
  with_context(chol(bandwidth), "A `bandwidth` matrix must be positive definite")
  bandwidth
}

bandwidth_order <- function(names, x) {
  if (is.null(names) || is.null(colnames(x))) {
    return(seq_len(ncol(x)))
  }
  missing <- setdiff(colnames(x), names)
  if (length(missing) > 0) {
    abort("`bandwidth` has names, but none for ", enumerate(ticked(missing)), ".")
  }
  match(colnames(x), names)
}
