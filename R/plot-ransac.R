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
    restore_rows(drop(fit$blocks[[2]]), fit$used, fit$rows)
  } else {
    fit$data[[name]]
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
    rows <- curve_rows(x)
    steps <- diff(widths[rows]) / max(widths)
    is_one_band <- all(steps > -1e-9) || all(steps < 1e-9)
    if (!is_one_band || length(unique(signif(x[rows], 9))) <= fit$rank) {
      # Each row, or each group, has a band of its own.
      fitted <- take_rows(fitted, fit$used)[rows]
      ends <- fitted + widths[rows] %o% (c(-1, 1) * reach)
      return(graphics::segments(
        x[rows],
        ends[, 1],
        y1 = ends[, 2],
        col = ink$band,
        lwd = 8,
        lend = 1
      ))
    }
    curve <- list(x = x[rows], y = take_rows(fitted, fit$used)[rows])
    widths <- widths[rows]
  }
  graphics::polygon(
    c(curve$x, rev(curve$x)),
    c(curve$y - reach[1] * widths, rev(curve$y + reach[2] * widths)),
    col = ink$band,
    border = NA
  )
}

# Returns a function from coefficients to the curve's `x` and `y`.
curve_maker <- function(fit, predictor) {
  along <- take_rows(predictor$values, fit$used)
  rows <- curve_rows(along)
  design <- list(
    x = block_matrix(lapply(fit$blocks, take_rows, rows), length(rows)),
    offset = fit[["offset"]][rows]
  )
  function(coefficients) list(x = along[rows], y = fitted_values(design, coefficients))
}

least_squares <- function(fit) {
  x <- block_matrix(fit$blocks, length(fit$response))
  centred <- x - rep(fit$origin, each = nrow(x))
  coefficients <- stats::lm.wfit(
    centred,
    fit$response,
    fit$weights %||% rep(1, nrow(x)),
    offset = fit[["offset"]]
  )$coefficients
  coefficients[1] <- coefficients[1] - sum(coefficients * fit$origin, na.rm = TRUE)
  coefficients
}

all_responses <- function(fit) restore_rows(fit$response, fit$used, fit$rows)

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
  graphics::lines(curve, col = ink$fit, lwd = look$user$lwd %||% 2, lty = look$user$lty %||% 1)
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
  if (identical(term_labels(fit), names(fit$recipe$levels)) && length(fit$recipe$levels) == 1) {
    return(plot_levels(fit, look))
  }
  predictor <- lone_predictor(fit)
  response <- all_responses(fit)
  slopes <- which(fit$assign > 0)
  if (is.null(predictor) && length(slopes) %in% 2:6 && length(fit$recipe$contrasts) == 0) {
    return(plot_partial_residuals(fit, look, slopes))
  }
  frame <- draw_model_frame(
    fit,
    look,
    fit$coefficients,
    own_columns(fit)$fitted,
    main = "RANSAC regression"
  )
  other <- if (!is.null(predictor)) curve_maker(fit, predictor)(least_squares(fit))
  draw_fit(fit, look, frame$x, response, frame$curve, other)
  do.call(draw_legend, regression_keys(fit, look, !is.null(predictor)))
}

# A regression on one factor: each level's rows, fitted value and band.
plot_levels <- function(fit, look) {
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
    main = "RANSAC regression"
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
  do.call(draw_legend, regression_keys(fit, look, FALSE))
}

# Each panel shows the response with the other predictors held at their means.
plot_partial_residuals <- function(fit, look, slopes) {
  x <- block_matrix(fit$blocks, length(fit$response))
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
      along <- restore_rows(x[, j], fit$used, fit$rows)
      partial <- restore_rows(at(x[, j], both[[1]]) + fit$residuals, fit$used, fit$rows)
      name <- if (anyDuplicated(fit$assign) > 0) fit$names[j] else term_labels(fit)[fit$assign[j]]
      draw_frame(look, along, partial, xlab = name, ylab = paste0(response_name(fit), ", adjusted"))
      draw_fit(fit, look, along, partial, lines[[1]], lines[[2]])
    }
    regression_keys(fit, look)
  })
}

plot_trials <- function(fit, look) {
  trials <- fit[["trials"]]
  if (is.null(trials)) {
    abort("This fit has no record of its trials.", hint = "Fit it with `keep_trials = TRUE`.")
  }
  winner <- which.max(trials$inliers)
  shown <- look$trials %||% c(utils::head(setdiff(which(trials$inliers > 0), winner), 5), winner)
  check_numbers(shown, "trials", 1, nrow(trials), whole = TRUE)
  check_count(length(shown), "length(trials)", high = 12)
  response <- all_responses(fit)
  design <- list(x = block_matrix(fit$blocks, length(fit$response)), offset = fit[["offset"]])
  look$label <- 0

  with_panels(panel_layout(length(shown)), look, "RANSAC, trial by trial", function(look) {
    for (trial in shown) {
      coefficients <- trials$coefficients[trial, ]
      fitted <- restore_rows(fitted_values(design, coefficients), fit$used, fit$rows)
      heading <- paste0(
        if (trial == winner) "Best, trial " else "Trial ",
        trial,
        ": ",
        counted(trials$inliers[trial], "inlier")
      )
      frame <- draw_model_frame(fit, look, coefficients, fitted, main = heading, font.main = 1)
      x <- frame$x
      draw_band(fit, fit$threshold, frame$curve, x, fitted)
      residuals <- take_rows(response - fitted, fit$used)
      score <- regression_scores(fit, residuals, fit$blocks, fit$weights)
      draw_rows(fit, look, x, response, restore_rows(score, fit$used, fit$rows) > fit$threshold)
      graphics::lines(frame$curve, col = ink$fit, lwd = 2)
      graphics::points(
        x[trials$sample[trial, ]],
        response[trials$sample[trial, ]],
        cex = 1.8,
        lwd = 2
      )
    }
    keys <- row_keys(fit, look)
    if (!is.null(keys)) {
      keys$text <- c("agrees", "does not")
    }
    list(
      point_key("sample", "black", 1),
      line_key("its fit", ink$fit),
      line_key("threshold", ink$band, lwd = 8),
      keys
    )
  })
}

plot_trends <- function(fit, look) {
  predictor <- lone_predictor(fit)
  response <- all_responses(fit)
  columns <- own_columns(fit)
  trends <- seq_along(fit$thresholds)
  col <- rep_len(look$user[["col"]] %||% ink$series, length(trends))
  pch <- rep_len(look$user$pch %||% ink$shapes, length(trends))
  if (is.null(predictor)) {
    draw_frame(
      look,
      columns$fitted,
      response,
      xlab = "Fitted value of the nearest trend",
      ylab = response_name(fit),
      main = "RANSAC trends"
    )
  } else {
    draw_predictor_frame(fit, look, predictor, response, main = "RANSAC trends")
    for (trend in trends) {
      curve <- curve_maker(fit, predictor)(fit$coefficients[trend, ])
      # A trend is drawn only as far as its rows go.
      ends <- range(
        predictor$values[which(fit$score <= 1 & columns$trend == trend)],
        Inf,
        -Inf,
        finite = any(columns$trend == trend, na.rm = TRUE)
      )
      graphics::lines(
        lapply(curve, `[`, curve$x >= ends[1] & curve$x <= ends[2]),
        col = col[trend],
        lwd = 2
      )
    }
  }
  group <- replace(columns$trend, is.na(columns$trend), length(trends) + 1)
  look$user[c("col", "pch")] <- list(c(col, ink$flagged)[group], c(pch, 17)[group])
  draw_rows(fit, look, predictor$values %||% columns$fitted, response)
  draw_legend(point_key(c(paste("trend", trends), "outlier"), c(col, ink$flagged), c(pch, 17)))
}

#' @export
views.oddpoint_ransac <- function(fit) list(fit = plot_regression, trials = plot_trials)

#' @export
views.oddpoint_trends <- function(fit) list(fit = plot_trends)
