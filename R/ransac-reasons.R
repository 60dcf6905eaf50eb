# Why a row is far from a regression.

#' @export
reasons.oddpoint_ransac <- function(fit, rows, least, newdata) {
  design <- design_rows(fit, rows, newdata)
  cells <- if (is_linear(fit)) {
    residual_cells(fit, design, fit$coefficients, is_inlier(fit))
  } else {
    nonlinear_cells(fit, design)
  }
  reason_table(fit, cells, rows, least)
}

# The model matrix `x`, `offset` and `response` of some fitted or new rows.
design_rows <- function(fit, rows, newdata) {
  if (is.null(newdata)) {
    fitted_design(fit, used_position(fit, rows))
  } else {
    lapply(new_design(fit, newdata, with_response = TRUE), take_rows, rows)
  }
}

# The blame for a residual goes to the response. A term takes the part that it
# accounts for only if it is far out among the inliers.
residual_cells <- function(fit, design, coefficients, inlier) {
  coefficients[is.na(coefficients)] <- 0
  labels <- term_labels(fit)
  in_term <- outer(fit$assign, seq_along(labels), "==")
  effects <- design$x %*% (coefficients * in_term)
  usual <- fitted_design(fit, thin_out(which(inlier), searched_rows))$x %*% (coefficients * in_term)
  residual <- design$response - fitted_values(design, coefficients)
  push <- value <- expected <- array(NA_real_, dim(effects), list(NULL, labels))
  for (term in seq_along(labels)) {
    ends <- range(usual[, term])
    # Far means by over half the inliers' range beyond either end of it.
    is_far <- abs(effects[, term] - mean(ends)) > diff(ends)
    push[, term] <- is_far * pmax((mean(usual[, term]) - effects[, term]) * sign(residual), 0)
    if (sum(in_term[, term]) == 1 && !labels[term] %in% names(fit$recipe$levels)) {
      value[, term] <- design$x[, in_term[, term]]
      expected[, term] <- value[, term] + residual / coefficients[in_term[, term]]
    }
  }
  blame <- cbind(pmax(abs(residual) - rowSums(push), 0), push)
  colnames(blame)[1] <- response_name(fit)
  expected[!is.finite(expected)] <- NA
  list(
    blame = blame,
    value = cbind(design$response, value),
    expected = cbind(design$response - residual, expected)
  )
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
