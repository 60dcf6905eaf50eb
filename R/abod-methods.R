# What an ABOD fit supplies to the methods that all fits share.

#' @export
own_columns.oddpoint_abod <- function(fit) list(abof = exp(fit$log_abof))

#' @export
own_types.oddpoint_abod <- function(fit) "abof"

#' @export
judge.oddpoint_abod <- function(fit, newdata, threads = NULL, distribute = FALSE, ...) {
  score <- function(queries, kept = NULL) {
    model <- if (is.null(kept)) fit else with_rows(fit, kept)
    score <- abod_scores(model, queries, threads, distribute)
    list(score = score, abof = exp(-score))
  }
  score_new_rows(fit, newdata, score, threads, ...)
}

# The model of the training rows `kept` alone.
with_rows <- function(model, kept) {
  model$x <- model$x[kept, , drop = FALSE]
  model$sample <- match(intersect(model$sample, kept), kept)
  model["k"] <- list(if (!is.null(model[["k"]])) min(model$k, length(kept)))
  model
}

#' @export
overview.oddpoint_abod <- function(fit) {
  method <- switch(
    fit$method,
    exact = "exact",
    knn = paste(fit$k, "nearest neighbours"),
    sample = paste0(
      if (!isTRUE(fit[["sample_alone"]])) paste(fit$k, "nearest neighbours and "),
      length(fit$sample),
      " sampled rows"
    )
  )
  kernel <- switch(
    fit$kernel,
    polynomial = paste("polynomial kernel of degree", fit$degree),
    rbf = paste("RBF kernel with gamma", short(fit$gamma))
  )
  list(
    title = "Angle-based outlier detection",
    facts = c(
      column_facts(fit),
      Method = toString(c(
        method,
        paste(fit$variant, "variant"),
        kernel,
        if (fit$scale) "scaled" else "unscaled"
      ))
    )
  )
}

#' @export
settings.oddpoint_abod <- function(fit) {
  list(
    columns = max(variable_of(fit$recipe, fit$x)),
    method = fit$method,
    k = fit[["k"]] %||% NA_real_,
    variant = fit$variant,
    kernel = fit$kernel
  )
}

#' @export
parts.oddpoint_abod <- function(fit) {
  first <- !duplicated(variable_of(fit$recipe, fit$x))
  data.frame(term = column_names(fit$x)[first], scale = (fit$unit / fit$scaling$factor)[first])
}

#' @export
nearness.oddpoint_abod <- function(fit) fit$scaling

#' @export
column_gaps.oddpoint_abod <- function(fit, queries) {
  # A row enters the angles with weight w |u|^2.
  power <- c(kriegel = 3, unweighted = 2, cosine = 0)[[fit$variant]]
  gaps_to(ordinary_rows(fit), queries, fit$scaling, 2, function(distance) {
    (distance[, 1] / distance)^power
  })
}

#' @export
views.oddpoint_abod <- function(fit) list(data = plot_data, angles = plot_angles)
