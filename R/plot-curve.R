# The view of a curve, of a generalised linear model, and of a custom model with one predictor.

curve_points <- 200

# Points along a predictor, evenly spaced on its axis.
predictor_grid <- function(x, is_log) {
  if (is_log) {
    return(exp(predictor_grid(log(x), FALSE)))
  }
  seq(finite_range(x)[1], finite_range(x)[2], length.out = curve_points)
}

# Doses that the formula takes the logarithm of get a log axis.
has_log_axis <- function(look, x, model = NULL) {
  asked <- look$user[["log"]] %||% if (any(c("log", "log2", "log10") %in% all.names(model))) "x"
  any(grepl("x", asked)) && all(x > 0, na.rm = TRUE)
}

# The responses whose residuals are `reach`, which is negative below the fit.
band_edge <- function(family, fitted, reach) {
  if (is.null(family)) {
    return(fitted + reach)
  }
  variance <- variance_name(family)
  far <- fitted + 100 * reach * sqrt(family$variance(fitted)) + reach * abs(reach)
  far <- pmin(
    if (variance == "constant") far else pmax(far, 0),
    if (variance == "mu(1-mu)") 1 else Inf
  )
  # Bisection, to well under a pixel.
  near <- fitted
  for (i in seq_len(24)) {
    middle <- (near + far) / 2
    is_inside <- abs(scored_residuals(family, middle, fitted)) <= abs(reach)
    near <- ifelse(is_inside, middle, near)
    far <- ifelse(is_inside, far, middle)
  }
  near
}

# Draws the response against the lone predictor, or else against the fitted values.
draw_curve <- function(fit, look, ...) {
  predictor <- if (is.null(fit[["offset"]])) lone_predictor(fit)
  response <- all_responses(fit)
  x <- predictor$values %||% own_columns(fit)$fitted
  is_log <- has_log_axis(look, x, if (!is.null(predictor)) stats::formula(fit)[[3]])
  scale <- if (is_log) "x" else ""
  weights <- if (!is.null(fit$typical_weight) && any(fit$weights != fit$weights[1])) fit$weights
  if (is.null(predictor)) {
    draw_frame(
      look,
      x,
      response,
      xlab = "Fitted value",
      ylab = response_name(fit),
      log = scale,
      ...
    )
  } else {
    draw_predictor_frame(fit, look, predictor, response, log = scale, ...)
  }
  # Between the rows, only a plain number is sure to make sense to the formula.
  if (is.null(weights) && is.numeric(predictor$original) && length(fit$recipe$levels) == 0) {
    along <- predictor_grid(take_rows(x, fit$used), is_log)
    design <- new_design(fit, stats::setNames(data.frame(along), predictor$name))
  } else {
    rows <- curve_rows(take_rows(x, fit$used))
    along <- take_rows(x, fit$used)[rows]
    design <- fitted_design(fit, rows)
    weights <- weights[rows]
  }
  fitted <- mean_response(fit, design)
  widths <- noise_widths(fit[["noise"]], list(design$x), weights, fit$typical_weight)
  edges <- lapply(fit$cutoff * c(-1, 1) * (fit[["noise"]]$reach %||% 1), function(reach) {
    band_edge(
      fit[["family"]],
      fitted + noise_centres(fit[["noise"]], list(design$x)),
      reach * widths
    )
  })
  is_smooth <- is.null(weights) && (!is.null(predictor) || length(widths) == 1)
  draw_ribbon(along, edges[[1]], edges[[2]], is_smooth)
  draw_rows(fit, look, x, response)
  draw_fit_line(look, along, fitted)
  regression_keys(fit, look, FALSE)
}

# A band from `low` to `high`: in one piece, or as a bar for each row.
draw_ribbon <- function(x, low, high, is_smooth) {
  if (is_smooth) {
    known <- is.finite(low + high)
    graphics::polygon(
      c(x[known], rev(x[known])),
      c(low[known], rev(high[known])),
      col = ink$band,
      border = NA
    )
  } else {
    graphics::segments(x, low, y1 = high, col = ink$band, lwd = 8, lend = 1)
  }
}

draw_fit_line <- function(look, ...) {
  graphics::lines(..., col = ink$fit, lwd = look$user$lwd %||% 2, lty = look$user$lty %||% 1)
}

plot_custom <- function(fit, look) {
  table <- Filter(function(column) is.numeric(column) && is.null(dim(column)), as_frame(fit$data))
  roles <- if (is.null(look$columns)) custom_roles(fit, names(table))
  if (is.null(roles)) {
    if (ncol(table) != 2 && is.null(look$columns)) {
      return(plot_scores(fit, look))
    }
    columns <- pick_columns(fit, table, look$columns)
    return(plot_scatter(fit, look, table[columns], names(table)[columns], overview(fit)$title))
  }
  x <- table[[roles[1]]]
  y <- table[[roles[2]]]
  draw_frame(look, x, y, xlab = roles[1], ylab = roles[2], main = overview(fit)$title)
  grid <- take_rows(fit$data, rep(which(!is.na(fit$score))[1], curve_points))
  grid[, roles[1]] <- along <- predictor_grid(x, has_log_axis(look, x))
  # From far above the curve, a residual is the distance down to it, and a score grows evenly.
  step <- diff(finite_range(y))
  grid[, roles[2]] <- top <- max(y, na.rm = TRUE) + step
  above <- judge(fit, grid)
  fitted <- top - abs(above$residual)
  grid[, roles[2]] <- fitted - step
  reach <- fit$cutoff * cbind(-step / judge(fit, grid)$score, abs(above$residual) / above$score)
  draw_ribbon(along, fitted + reach[, 1], fitted + reach[, 2], TRUE)
  draw_rows(fit, look, x, y)
  draw_fit_line(look, along, fitted)
  do.call(draw_legend, regression_keys(fit, look, FALSE))
}

# The names of a custom model's one predictor and its response, or NULL. Just these two columns
# affect the residuals, and far from the fit, a step in the response is the same step in them.
custom_roles <- function(fit, numeric) {
  sizes_with <- function(name, values) {
    data <- fit$data
    data[, name] <- values
    tryCatch(
      abs(suppressWarnings(fit$residual_function(fit$model, data))),
      error = function(error) NA
    )
  }
  is_same <- function(a, b) isTRUE(all.equal(as.vector(a), as.vector(b), tolerance = 1e-6))
  used <- Filter(
    function(name) !is_same(sizes_with(name, rev(fit$data[, name])), abs(fit$residuals)),
    colnames(fit$data)
  )
  if (length(used) != 2 || !all(used %in% numeric)) {
    return(NULL)
  }
  is_response <- function(name) {
    far <- 10 * max(abs(fit$data[, name]), na.rm = TRUE)
    gain <- sizes_with(name, 2 * far) - sizes_with(name, far)
    any(!is.na(gain)) && all(abs(gain / far - 1) < 1e-6, na.rm = TRUE)
  }
  response <- Find(is_response, used, right = TRUE)
  if (!is.null(response)) c(setdiff(used, response), response)
}
