# The search for several shapes: one after another, among the points that are left.
#
# A `figure` is the core's seven numbers: an anchor, an axis and a radius.

# The strips beside a band reach at least this many thresholds from the shape.
least_strip_reach <- 3

# The number of shapes that pure clutter is expected to give.
false_shapes <- 0.01

# As in the core, chance alone lines up fewer points than this many samples hold.
least_samples <- 6

# This many points are plenty to tell a shape from clutter.
judged_points <- 2048

# Points more than this many spreads from the rest are not searched. Their squares would
# leave no digits for the others.
search_reach <- 1e4

shape_form <- function(shape, cols) {
  if (is_round(shape)) {
    "round"
  } else if (shape == "line" && cols == 3) {
    "line in space"
  } else {
    "flat"
  }
}

measure_shape <- function(figure, shape, x) {
  residuals <- cpp_shape_distances(shape_form(shape, ncol(x)), figure, x)
  list(figure = figure, residuals = residuals, score = abs(residuals))
}

shape_sample_size <- c(line = 2, plane = 3, circle = 3, sphere = 4)

find_shapes <- function(x, shape, count, settings, threads) {
  search <- shape_searcher(x, shape, settings, threads)
  shapes <- list()
  left <- seq_len(nrow(x))
  repeat {
    found <- search(left)
    shapes <- c(shapes, if (!is.null(found)) list(found))
    if (is.null(found) || length(shapes) == count) {
      break
    }
    left <- left[!claims(found, left)]
  }
  shapes
}

# A function that gives the best shape among some `rows`, or NULL if it does not stand out. The
# core sees the points centred, and all columns in one `unit` near their spread.
shape_searcher <- function(x, shape, settings, threads) {
  few <- x[even_steps(nrow(x), judged_points), , drop = FALSE]
  summary <- column_summary(few, 1)
  unit <- 1 / exact_unit(max(summary$spread[summary$varies], 0))
  cols <- seq_len(ncol(x))
  scaling <- list(origin = summary$centre, factor = rep(1 / unit, ncol(x)))
  centred <- cpp_transform(x, scaling, diag(ncol(x)))
  step <- recorded_step(few)
  if (!is.null(settings$threshold)) {
    settings$threshold <- settings$threshold / unit
  }
  is_remote <- if (cpp_largest_magnitude(centred) > search_reach) {
    row_norms(centred, Inf) > search_reach
  }
  function(rows) {
    rows <- if (is.null(is_remote)) rows else rows[!is_remote[rows]]
    if (length(rows) <= 2 * shape_sample_size[[shape]]) {
      return(NULL)
    }
    best <- with_search_seed(settings, shape_sample_size[[shape]], function(settings) {
      run_core(
        cpp_ransac_shape,
        shape_form(shape, ncol(x)),
        take_rows(centred, if (length(rows) < nrow(x)) rows),
        max(abs(summary$centre)) / unit,
        step / unit,
        settings,
        threads = threads,
        label = "Trying samples"
      )
    })
    if (length(best$figure) == 0) {
      return(NULL)
    }
    figure <- best$figure * rep(c(unit, 1, unit), c(3, 3, 1))
    figure[cols] <- figure[cols] + summary$centre
    found <- c(measure_shape(figure, shape, x), list(threshold = best$threshold * unit))
    if (!is.null(best$noise)) {
      found$noise <- replace(best$noise, "scales", list(unit * best$noise$scales))
    }
    if (stands_out(found, shape, x, rows)) found
  }
}

# The smallest gap between two values of a coordinate. No noise is taken to be finer.
recorded_step <- function(x) {
  gaps <- diff(matrix(x[order(col(x), x, method = "radix")], nrow(x)))
  if (any(gaps > 0)) min(gaps[gaps > 0]) else 0
}

# Is the band thin, and too full for chance? If the search has told it from a background, it is
# full enough. Otherwise the strips beside it decide. Every sample might have given the shape,
# so their chance is multiplied by the number of samples (Desolneux, Moisan and Morel, 2000).
stands_out <- function(found, shape, x, rows) {
  sample_size <- shape_sample_size[[shape]]
  rows <- rows[even_steps(length(rows), judged_points)]
  residuals <- found$residuals[rows] / found$threshold
  members <- x[rows[abs(residuals) <= 1], , drop = FALSE]
  if (nrow(members) <= sample_size) {
    return(FALSE)
  }
  dimension <- if (shape %in% c("line", "circle")) 1 else 2
  along <- stats::prcomp(members)$x[, dimension]
  spread <- stats::mad(along, constant = 1) / found$threshold
  # One strip may lie outside the cloud, so the fuller one is the measure of the clutter.
  reach <- max(spread, least_strip_reach)
  beside <- max(sum(residuals > 1 & residuals <= reach), sum(residuals < -1 & residuals >= -reach))
  share <- if (ncol(x) - dimension == 1) 2 / (1 + reach) else 1 / reach^2
  free <- nrow(members) - sample_size
  log_chance <- stats::pbinom(free - 1, free + beside, share, lower.tail = FALSE, log.p = TRUE)
  is_unlikely <- log_chance + lchoose(length(rows), sample_size) < log(false_shapes)
  is_many <- nrow(members) >= least_samples * sample_size
  spread > 1 && (is_unlikely || (is_many && isTRUE(found$noise$has_background)))
}
