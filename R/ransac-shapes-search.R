# The search for several shapes: one after another, among the points that are left.
#
# A `figure` is the core's seven numbers: an anchor, an axis and a radius.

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

find_shapes <- function(x, shape, count, settings, threads) {
  search <- shape_searcher(x, shape, settings, threads)
  shapes <- list()
  left <- seq_len(nrow(x))
  repeat {
    found <- search(left, shapes)
    shapes <- c(shapes, if (!is.null(found)) list(found))
    if (is.null(found) || length(shapes) == count) {
      break
    }
    left <- left[!claims(found, left)]
  }
  shapes
}

# A function that gives the best shape among the `rows` that `earlier` shapes left, or NULL if it
# does not stand out. The core sees the points centred, and in one `unit` near their spread.
shape_searcher <- function(x, shape, settings, threads) {
  few <- x[judged_rows(seq_len(nrow(x))), , drop = FALSE]
  summary <- column_summary(few, 1)
  unit <- 1 / exact_unit(max(summary$spread[summary$varies], 0))
  cols <- seq_len(ncol(x))
  scaling <- list(origin = summary$centre, factor = rep(1 / unit, ncol(x)))
  centred <- cpp_transform(x, scaling, diag(ncol(x)))
  step <- min(recording_steps(few))
  if (!is.null(settings$threshold)) {
    settings$threshold <- settings$threshold / unit
  }
  is_remote <- if (cpp_largest_magnitude(centred) > search_reach) {
    row_norms(centred, Inf) > search_reach
  }
  sample_size <- shape_kinds[[shape]]$sample_size
  search <- function(rows, earlier, is_bold) {
    settings$is_bold <- is_bold
    best <- with_search_seed(settings, sample_size, function(settings) {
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
    if (stands_out(found, shape, x, rows, earlier)) found
  }
  function(rows, earlier) {
    rows <- if (is.null(is_remote)) rows else rows[!is_remote[rows]]
    # A faint shape cannot pay the margin that ransac() asks of a minority. The search without
    # it comes second, because it may trim a clear shape's edges. A threshold has no margin.
    if (length(rows) > sample_size) {
      search(rows, earlier, FALSE) %||% if (is.null(settings$threshold)) search(rows, earlier, TRUE)
    }
  }
}
