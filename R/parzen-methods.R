# What a Parzen fit supplies to the methods that all fits share.

#' @export
own_columns.oddpoint_parzen <- function(fit) list(log_density = fit$log_density)

#' @export
own_types.oddpoint_parzen <- function(fit) c("density", "log_density")

#' @export
judge.oddpoint_parzen <- function(fit, newdata, threads = NULL, distribute = FALSE, ...) {
  score <- function(queries, kept = NULL) {
    model <- if (is.null(kept)) fit else without_rows(fit, -kept)
    sums <- parzen_sums(model, queries, threads, distribute)
    list(score = parzen_scores(fit, sums), log_density = sums$log_density)
  }
  score_new_rows(fit, newdata, score, threads, ...)
}

without_rows <- function(model, rows) {
  model$weights <- replace(row_weights(model), rows, 0)
  model$balanced <- NULL
  model$sample <- if (!is.null(model[["sample"]])) model$sample[model$weights[model$sample] > 0]
  model
}

#' @export
nearness.oddpoint_parzen <- function(fit) list(origin = fit$x[1, ], factor = 1 / column_widths(fit))

#' @export
overview.oddpoint_parzen <- function(fit) {
  h <- fit$bandwidth
  shown <- if (is.matrix(h)) paste(nrow(h), "by", nrow(h), "matrix") else short_list(h)
  list(
    title = "Parzen density estimate",
    facts = c(
      column_facts(fit),
      Kernel = paste0(
        fit$kernel,
        ", ",
        fit$metric,
        " metric",
        if (fit$metric == "minkowski") paste(" of power", fit$power)
      ),
      Bounds = if (!is.null(fit[["bounds"]])) bounds_text(fit$bounds),
      Estimate = sample_text(fit),
      Bandwidth = if (length(h) > 0) {
        paste0(shown, if (!is.null(fit$rule)) paste0(" (", fit$rule, ")"))
      }
    )
  )
}

#' @export
settings.oddpoint_parzen <- function(fit) {
  list(
    columns = max(variable_of(fit$recipe, fit$x)),
    kernel = fit$kernel,
    metric = fit$metric,
    rule = fit$rule %||% NA_character_,
    logLik = sum(fit$log_density, na.rm = TRUE)
  )
}

#' @export
parts.oddpoint_parzen <- function(fit) {
  first <- !duplicated(variable_of(fit$recipe, fit$x))
  widths <- replace(column_widths(fit), is_dummy(fit$recipe, fit$x), other_level_weight)
  data.frame(term = column_names(fit$x)[first], bandwidth = widths[first])
}

# The kernel's width along each column, in that column's units.
column_widths <- function(fit) {
  geometry <- fit$geometry
  unname(
    if (is.null(geometry$root)) {
      geometry$width / geometry$scaling$factor
    } else {
      sqrt(colSums(geometry$root^2))
    }
  )
}

#' @export
column_gaps.oddpoint_parzen <- function(fit, queries) {
  geometry <- fit$geometry
  sd <- geometry$width * kernel_sd(fit$kernel, fit$power, ncol(fit$x))
  gaps <- gaps_to(
    in_kernel_space(ordinary_rows(fit), geometry),
    in_kernel_space(queries, geometry),
    geometry$scaling,
    fit$power,
    function(distance) {
      exp(-pmax(distance^2 - distance[, 1]^2, 0) / (2 * sd^2))
    }
  )
  if (!is.null(geometry$root)) {
    # With a matrix H, each column's gap is taken given the others.
    inverse <- backsolve(geometry$root, diag(ncol(gaps)))
    gaps <- tcrossprod(gaps, inverse / sqrt(rowSums(inverse^2)))
  }
  gaps
}

#' @export
views.oddpoint_parzen <- function(fit) {
  list(data = plot_density, bumps = plot_bumps, bandwidth = plot_bandwidths)
}
