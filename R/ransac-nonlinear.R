# What a curve or a generalised linear model supplies to the methods of all regressions.

# The fitted value for each row of a design.
mean_response <- function(fit, design) {
  if (!is.null(fit[["curve"]])) {
    return(curve_values(fit$curve, fit$coefficients, design$variables))
  }
  linear <- fitted_values(design, fit$coefficients)
  if (is.null(fit[["family"]]) || length(linear) == 0) linear else fit$family$linkinv(linear)
}

is_linear <- function(fit) is.null(fit[["curve"]]) && is.null(fit[["family"]])

# predict.lm()'s list, by the delta method. A family's interval is taken on the scale of its link.
delta_errors <- function(fit, design, interval, level, weights) {
  model <- inlier_model(fit)
  family <- fit[["family"]]
  if (is.null(family)) {
    gradient <- curve_values(fit$curve, fit$coefficients, design$variables, gradient = TRUE)
    centre <- mean_response(fit, design)
  } else if (interval == "prediction") {
    abort("A model with a `family` has no prediction interval.", hint = "Ask for \"confidence\".")
  } else {
    gradient <- design$x[, !is.na(fit$coefficients), drop = FALSE]
    centre <- fitted_values(design, fit$coefficients)
  }
  errors <- sqrt(rowSums((gradient %*% stats::vcov(model, complete = FALSE)) * gradient))
  scale <- if (is.null(family)) stats::sigma(model) else sqrt(summary(model)$dispersion)
  freedom <- if (identical(scale, 1)) Inf else stats::df.residual(model)
  reach <- stats::qt((1 + level) / 2, freedom) *
    sqrt(errors^2 + (interval == "prediction") * scale^2 / weights)
  family <- family %||% stats::gaussian()
  ends <- list(family$linkinv(centre - reach), family$linkinv(centre + reach))
  limits <- cbind(
    fit = family$linkinv(centre),
    lwr = do.call(pmin, ends),
    upr = do.call(pmax, ends)
  )
  list(
    fit = if (interval == "none") unname(limits[, 1]) else limits,
    se.fit = errors * abs(family$mu.eta(centre)),
    df = freedom,
    residual.scale = scale
  )
}

# The response is to blame. With a family, so is a predictor that is far out, as in a linear model.
nonlinear_cells <- function(fit, design) {
  y <- design$response
  fitted <- mean_response(fit, design)
  cells <- if (is.null(fit[["family"]])) {
    name <- list(NULL, response_name(fit))
    list(blame = matrix(1, length(y), dimnames = name), value = cbind(y), expected = cbind(y))
  } else {
    design$response <- linked_response(fit$family, y)
    residual_cells(fit, design, fit$coefficients, is_inlier(fit))
  }
  levels <- fit$recipe[["response_levels"]]
  if (length(levels) == 2) {
    cells$levels <- c(fit$recipe$levels, stats::setNames(list(levels), response_name(fit)))
    y <- y + 1
    fitted <- round(fitted) + 1
  }
  cells$value[, 1] <- y
  cells$expected[, 1] <- fitted
  cells
}

link_predictions <- function(fit, newdata, with_errors) {
  design <- if (is.null(newdata)) {
    fitted_design(fit, per_input_row(fit, seq_along(fit$response)))
  } else {
    new_design(fit, newdata)
  }
  linear <- fitted_values(design, fit$coefficients)
  if (!check_flag(with_errors, "se.fit")) {
    return(linear)
  }
  result <- delta_errors(fit, design, "none", 0.95, 1)
  utils::modifyList(
    result,
    list(fit = linear, se.fit = result$se.fit / abs(fit$family$mu.eta(linear)))
  )
}
