# Views of a regression.

# A list of the one variable that all terms are made of, and its name, or NULL.
lone_predictor <- function(fit) {
  name <- fit$names[-1]
  if (!is.null(fit$terms)) {
    name <- intersect(all.vars(terms_for(fit$terms, fit$recipe$in_frame[-1])), fit$recipe$variables)
  }
  if (length(name) != 1) {
    return(NULL)
  }
  values <- if (is.null(fit$terms)) {
    per_input_row(fit, drop(fit$blocks[[2]]))
  } else {
    fit$data[[name]]
  }
  # With both sides transformed, as in log(y) ~ log(x), the fit is straight on the model's scale.
  if (is_linear(fit) && length(fit$names) == 2 && !is.null(fit$terms) && !is.name(fit$terms[[2]])) {
    is_transformed <- fit$names[2] != name && length(fit$recipe$levels) == 0
    if (is_transformed) {
      values <- per_input_row(fit, fitted_design(fit)$x[, 2])
      name <- fit$names[2]
    }
  }
  if (length(values) == fit$rows && is_quantity(column_kind(values))) {
    list(values = as_plain_numbers(values), name = name, original = values)
  }
}

draw_predictor_frame <- function(fit, look, predictor, response, ...) {
  is_time <- inherits(predictor$original, c("Date", "POSIXt"))
  x <- if (is_time) predictor$original else predictor$values
  draw_frame(look, x, response, xlab = predictor$name, ylab = response_name(fit), ...)
}

# Up to a thousand of the used rows, spread along `x` and in its order.
curve_rows <- function(x) {
  rows <- seq_along(x)
  if (length(x) > 1000) {
    rows <- which(!duplicated(as.integer(1000 * (x - min(x)) / max(diff(range(x)), 1e-300))))
  }
  rows[order(x[rows])]
}

# The band reaches `threshold` either way from the `curve`, rescaled by the noise
# of each row. `x` has each input row's place, and `fitted` the curve's height there.
draw_band <- function(fit, threshold, curve, x, fitted) {
  noise <- fit[["noise"]]
  reach <- threshold * (noise$reach %||% c(1, 1))
  widths <- noise_widths(noise, fit$blocks, fit$weights, fit$typical_weight)
  if (length(widths) > 1) {
    x <- take_rows(x, fit$used)
    fitted <- take_rows(fitted, fit$used) + noise_centres(noise, fit$blocks)
    rows <- curve_rows(x)
    steps <- diff(widths[rows]) / max(widths)
    is_one_band <- all(steps > -1e-9) || all(steps < 1e-9)
    if (!is_one_band || length(unique(signif(x[rows], 9))) <= fit$rank) {
      # Each row, or each group, has a band of its own.
      ends <- fitted[rows] + widths[rows] %o% (c(-1, 1) * reach)
      return(draw_ribbon(x[rows], ends[, 1], ends[, 2], FALSE))
    }
    curve <- list(x = x[rows], y = fitted[rows])
    widths <- widths[rows]
  }
  draw_ribbon(curve$x, curve$y - reach[1] * widths, curve$y + reach[2] * widths, TRUE)
}

# Returns a function from coefficients to the curve's `x` and `y`.
curve_maker <- function(fit, predictor) {
  along <- take_rows(predictor$values, fit$used)
  rows <- curve_rows(along)
  design <- fitted_design(fit, rows)
  function(coefficients) list(x = along[rows], y = fitted_values(design, coefficients))
}

least_squares <- function(fit) {
  y <- fit$response - (fit[["offset"]] %||% 0)
  centred_least_squares(fitted_design(fit)$x, y, fit$origin, fit$weights %||% rep(1, length(y)))
}

all_responses <- function(fit) per_input_row(fit, fit$response)

regression_keys <- function(fit, look, with_least_squares = TRUE) {
  list(
    row_keys(fit, look),
    line_key("RANSAC", ink$fit),
    line_key("threshold", ink$band, lwd = 8),
    if (with_least_squares) line_key("least squares", ink$dark, 2, 1.5)
  )
}

draw_fit <- function(fit, look, x, y, curve, other = NULL) {
  draw_band(fit, fit$cutoff, curve, x, y - own_columns(fit)$residual)
  draw_rows(fit, look, x, y)
  if (!is.null(other)) {
    graphics::lines(other, col = ink$dark, lty = 2, lwd = 1.5)
  }
  draw_fit_line(look, curve)
}

# The response against the lone predictor, or else against the `fitted` values.
# Returns each row's `x`, and the model's `curve`.
draw_model_frame <- function(fit, look, coefficients, fitted, ...) {
  predictor <- lone_predictor(fit)
  response <- all_responses(fit)
  if (is.null(predictor)) {
    draw_frame(look, fitted, response, xlab = "Fitted value", ylab = response_name(fit), ...)
    return(list(x = fitted, curve = list(x = finite_range(fitted), y = finite_range(fitted))))
  }
  draw_predictor_frame(fit, look, predictor, response, ...)
  list(x = predictor$values, curve = curve_maker(fit, predictor)(coefficients))
}

plot_regression <- function(fit, look) {
  slopes <- which(fit$assign > 0)
  is_plain <- is_linear(fit) && length(fit$recipe$contrasts) == 0
  if (is_plain && length(slopes) %in% 2:6 && is.null(lone_predictor(fit))) {
    return(plot_partial_residuals(fit, look, slopes))
  }
  do.call(draw_legend, draw_regression(fit, look, main = regression_title(fit)))
}

# One panel, whose frame takes `...`. Returns the keys of its legend.
draw_regression <- function(fit, look, ...) {
  if (!is_linear(fit)) {
    return(draw_curve(fit, look, ...))
  }
  if (identical(term_labels(fit), names(fit$recipe$levels)) && length(fit$recipe$levels) == 1) {
    return(draw_level_fits(fit, look, ...))
  }
  predictor <- lone_predictor(fit)
  frame <- draw_model_frame(fit, look, fit$coefficients, own_columns(fit)$fitted, ...)
  other <- if (!is.null(predictor)) curve_maker(fit, predictor)(least_squares(fit))
  draw_fit(fit, look, frame$x, all_responses(fit), frame$curve, other)
  regression_keys(fit, look, !is.null(predictor))
}

# A regression on one factor: each level's rows, fitted value and band.
draw_level_fits <- function(fit, look, ...) {
  name <- names(fit$recipe$levels)
  category <- factor(
    fit$data[[name]] %||% model_frame(fit$terms, fit$data)[[name]],
    fit$recipe$levels[[name]],
    exclude = NULL
  )
  fitted <- own_columns(fit)$fitted
  draw_frame(
    look,
    category,
    all_responses(fit),
    xlab = name,
    ylab = response_name(fit),
    ...
  )
  first <- which(!duplicated(take_rows(category, fit$used)))
  at <- as.integer(take_rows(category, fit$used))[first]
  centre <- take_rows(fitted, fit$used)[first]
  widths <- noise_widths(fit[["noise"]], fit$blocks, fit$weights, fit$typical_weight)
  reach <- rep_len(widths, length(fit$response))[first] %o%
    (fit$cutoff * (fit[["noise"]]$reach %||% c(1, 1)))
  graphics::rect(
    at - 0.35,
    centre - reach[, 1],
    at + 0.35,
    centre + reach[, 2],
    col = ink$band,
    border = NA
  )
  draw_rows(fit, look, category, all_responses(fit))
  graphics::segments(at - 0.35, centre, at + 0.35, col = ink$fit, lwd = look$user$lwd %||% 2)
  regression_keys(fit, look, FALSE)
}

# Each panel shows the response with the other predictors held at their means.
plot_partial_residuals <- function(fit, look, slopes) {
  x <- fitted_design(fit)$x
  means <- colMeans(x)
  both <- list(fit$coefficients, least_squares(fit))
  with_panels(panel_layout(length(slopes)), look, "RANSAC regression", function(look) {
    for (j in slopes) {
      at <- function(values, coefficients) {
        sum(means * coefficients, na.rm = TRUE) +
          (values - means[j]) * sum(coefficients[j], na.rm = TRUE)
      }
      lines <- lapply(both, function(coefficients) {
        list(x = range(x[, j]), y = at(range(x[, j]), coefficients))
      })
      along <- per_input_row(fit, x[, j])
      partial <- per_input_row(fit, at(x[, j], both[[1]]) + fit$residuals)
      name <- if (anyDuplicated(fit$assign) > 0) fit$names[j] else term_labels(fit)[fit$assign[j]]
      draw_frame(look, along, partial, xlab = name, ylab = paste0(response_name(fit), ", adjusted"))
      draw_fit(fit, look, along, partial, lines[[1]], lines[[2]])
    }
    regression_keys(fit, look)
  })
}
