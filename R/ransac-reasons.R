# Why a row is far from a regression.

#' @export
contributions.oddpoint_ransac <- function(fit, rows) {
  residual_parts(fit, used_position(fit, rows), fit$coefficients, is_inlier(fit))
}

# The response's and each term's push on the residuals at `positions`.
residual_parts <- function(fit, positions, coefficients, inlier) {
  share <- inlier / sum(inlier)
  means <- unlist(lapply(fit$blocks, function(block) {
    if (is.null(block)) 1 else crossprod(share, block)
  }))
  x <- block_matrix(lapply(fit$blocks, take_rows, positions), length(positions))
  coefficients[is.na(coefficients)] <- 0
  effects <- (x - rep(means, each = nrow(x))) * rep(coefficients, each = nrow(x))
  labels <- term_labels(fit)
  by_term <- effects %*% outer(fit$assign, seq_along(labels), "==")
  target <- fit$response - (fit[["offset"]] %||% 0)
  parts <- cbind(target[positions] - sum(share * target), -by_term)
  colnames(parts) <- c(response_name(fit), labels)
  parts * sign(target[positions] - linear_predictor(x, coefficients))
}

# Without the backticks that a formula puts around an unusual name.
term_labels <- function(fit) {
  if (is.null(fit$terms)) {
    return(fit$names[-1])
  }
  labels <- attr(fit$terms, "term.labels")
  plain <- names(attr(fit$terms, "dataClasses"))[match(
    labels,
    rownames(attr(fit$terms, "factors"))
  )]
  ifelse(is.na(plain), labels, plain)
}
