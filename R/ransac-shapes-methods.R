# What a fit of shapes supplies to the methods that all fits share.

shape_table <- function(fit, found) {
  list(
    shape = replace(found$nearest, which(is_flagged(fit, found$score)), NA),
    distance = abs(found$residuals)
  )
}

#' @export
own_columns.oddpoint_shapes <- function(fit) {
  found <- c(list(score = take_rows(fit$score, fit$used)), fit[c("nearest", "residuals")])
  lapply(shape_table(fit, found), per_input_row, fit = fit)
}

#' @export
own_types.oddpoint_shapes <- function(fit) c("shape", "distance")

new_points <- function(fit, newdata) read_new_table(fit$recipe, newdata)$values

nearest_shape <- function(fit, points) {
  used <- complete_rows(list(points))
  complete <- take_rows(points, used)
  shapes <- lapply(fit$figures, measure_shape, fit$shape, complete)
  lapply(nearest_trend(shapes, fit$thresholds, nrow(complete)), restore_rows, used, nrow(points))
}

#' @export
judge.oddpoint_shapes <- function(fit, newdata, ...) {
  found <- nearest_shape(fit, new_points(fit, newdata))
  c(found[1], shape_table(fit, found))
}

#' @export
log_p_value.oddpoint_shapes <- function(fit, score) {
  if (length(fit$figures) == 0) 0 * score - Inf else log_p_value.oddpoint_trends(fit, score)
}

#' @export
alpha_cutoff.oddpoint_shapes <- function(fit, alpha) alpha_cutoff.oddpoint_ransac(fit, alpha)

shape_sizes <- function(fit) tabulate(own_columns(fit)$shape, length(fit$figures))

#' @export
overview.oddpoint_shapes <- function(fit) {
  sizes <- sprintf(
    "%s within %s",
    vapply(shape_sizes(fit), counted, "", "row"),
    short(fit$thresholds)
  )
  list(
    title = paste0("RANSAC ", fit$shape, "s"),
    facts = c(
      column_facts(fit),
      Shapes = if (length(sizes) == 0) paste("no", fit$shape, "stands out from the clutter"),
      stats::setNames(sizes, sprintf("Shape %d", seq_along(sizes)))
    )
  )
}

#' @export
settings.oddpoint_shapes <- function(fit) list(shapes = length(fit$figures))

#' @export
parts.oddpoint_shapes <- function(fit) {
  data.frame(
    shape = seq_along(fit$figures),
    fit$coefficients,
    rows = shape_sizes(fit),
    threshold = fit$thresholds,
    row.names = NULL,
    check.names = FALSE
  )
}

# A point is expected at the nearest place on its nearest shape.
#' @export
reasons.oddpoint_shapes <- function(fit, rows, least, newdata) {
  points <- if (is.null(newdata)) {
    fit$x[used_position(fit, rows), , drop = FALSE]
  } else {
    new_points(fit, newdata)[rows, , drop = FALSE]
  }
  colnames(points) <- column_names(fit$x)
  nearest <- nearest_shape(fit, points)$nearest
  expected <- NA * points
  for (i in seq_along(fit$figures)) {
    own <- which(nearest == i)
    expected[own, ] <- onto_shape(fit, i, points[own, , drop = FALSE])
  }
  blame <- (points - expected)^2
  reason_table(
    fit,
    list(blame = replace(blame, is.na(blame), 1), value = points, expected = expected),
    rows,
    least
  )
}

onto_shape <- function(fit, i, points) {
  cols <- seq_len(ncol(points))
  centre <- rep(fit$coefficients[i, cols], each = nrow(points))
  other <- fit$coefficients[i, -cols]
  offsets <- points - centre
  if (is_round(fit$shape)) {
    return(centre + other * offsets / sqrt(rowSums(offsets^2)))
  }
  along <- offsets %*% tcrossprod(other)
  if (fit$shape == "line") centre + along else points - along
}

#' @export
views.oddpoint_shapes <- function(fit) list(fit = plot_shapes)
