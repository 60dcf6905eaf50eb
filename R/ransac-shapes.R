#' Lines, planes, circles and spheres among points
#'
#' Finds shapes in a cloud of points, such as the edges in an image or the walls in
#' a scan, even when most points are clutter. No column is a response: a point's
#' distance is measured at right angles to the shape, so an upright line is as easy
#' as any other. The columns should therefore share one unit.
#'
#' @section Reading the result:
#' `plot()` shows the shapes, and `coef()` has a row for each. Points on no shape are
#' outliers, and if no shape is found that is all of them. A point's score is its
#' distance over the threshold, for the shape where that is least. So the cutoff is 1.
#'
#' | `shape` | Columns | Coefficients |
#' |---|---|---|
#' | `"line"` | 2 or 3 | A `centre` on the line, and its `direction` |
#' | `"plane"` | 3 | A `centre` on the plane, and its `normal` |
#' | `"circle"` | 2 | The `centre` and the `radius` |
#' | `"sphere"` | 3 | The `centre` and the `radius` |
#'
#' @section The search:
#' It is that of [ransac()] with normal noise, which learns the threshold. The points
#' of each shape are set aside before the next is sought. A shape needs about a tenth of
#' the points that are left, and a sphere more. It counts if its band is narrower
#' than its points are spread along it, and holds more points than chance would put
#' there. Otherwise the rest is clutter. Evenly spread clutter passes for a shape in
#' up to 2 runs of 100. Without clutter, five points with little noise are enough.
#' Points more than 10,000 spreads from the rest are scored, but take no part in the search.
#'
#' @inheritParams ransac
#' @param ... For a formula, the other arguments. Otherwise it must be empty.
#' @param x A numeric matrix or data frame with a column for each coordinate, or a
#'   one-sided formula such as `~ x + y`. The data may also come before the formula.
#' @param shape A string: `"line"`, `"plane"`, `"circle"` or `"sphere"`.
#' @param max_shapes A whole number: the most shapes to look for.
#' @param data A data frame with the formula's variables.
#' @param threshold A number: the farthest that a point may be from its shape. `NULL`
#'   learns it.
#' @param max_trials A whole number: the most samples in each search, or `NULL`.
#' @return A list of class `c("oddpoint_shapes", "oddpoint")`; see [oddpoint_results].
#'   Its table has the columns `shape` (an integer, or `NA` for none) and `distance`,
#'   which [predict.oddpoint()] gives for new points too.
#' @seealso [ransac_custom()] for any other model
#' @examples
#' set.seed(1)
#' along <- runif(200)
#' side <- rep(0:1, 50)
#' walls <- cbind(x = c(along[1:100], side), y = c(side, along[101:200]))
#' points <- rbind(walls + rnorm(400, sd = 0.005), matrix(runif(200, -0.2, 1.2), 100))
#'
#' fit <- ransac_shapes(points, "line", max_shapes = 6)
#' fit
#' plot(fit)
#' @export
ransac_shapes <- function(x, ...) UseMethod("ransac_shapes", formula_or_first(x, ...))

#' @rdname ransac_shapes
#' @export
ransac_shapes.default <- function(
  x,
  shape = c("line", "plane", "circle", "sphere"),
  max_shapes = 1,
  ...,
  threshold = NULL,
  max_trials = NULL,
  probability = 0.9999,
  threads = NULL
) {
  check_no_dots(...)
  shape <- check_choice(shape, "shape", names(shape_kinds))
  check_count(max_shapes, "max_shapes", high = 100)
  settings <- ransac_settings(threshold, NULL, max_trials, NULL, probability, noise = "normal")
  input <- read_input(x)
  check_coordinates(input, shape)
  input <- complete_input(input, least = 2)

  found <- find_shapes(input$x, shape, max_shapes, settings, threads)
  model <- list(
    shape = shape,
    x = input$x,
    figures = lapply(found, `[[`, "figure"),
    thresholds = thresholds(found),
    trend_noise = lapply(found, `[[`, "noise")
  )
  nearest <- nearest_trend(found, model$thresholds, nrow(input$x))
  model$coefficients <- shape_coefficients(model)
  new_fit("shapes", input, nearest$score, 1, c(model, nearest[-1]))
}

#' @rdname ransac_shapes
#' @export
ransac_shapes.formula <- function(x, data = NULL, ...) {
  ransac_shapes.default(read_formula(x, data), ...)
}

# The numbers of `columns` that each shape can lie in, and its own `dimension`.
shape_kinds <- list(
  line = list(columns = 2:3, dimension = 1, sample_size = 2),
  plane = list(columns = 3, dimension = 2, sample_size = 3),
  circle = list(columns = 2, dimension = 1, sample_size = 3),
  sphere = list(columns = 3, dimension = 2, sample_size = 4)
)

check_coordinates <- function(input, shape) {
  if (length(input$by) > 0) {
    abort("ransac_shapes() does not work by group.", hint = "Use ungroup(), or split() the data.")
  }
  if (length(input$recipe$levels) > 0) {
    abort("Column ", ticked(names(input$recipe$levels)[1]), " is a category, not a coordinate.")
  }
  if (!ncol(input$values) %in% shape_kinds[[shape]]$columns) {
    abort(
      "A ",
      shape,
      " needs ",
      enumerate(shape_kinds[[shape]]$columns, "or"),
      " columns, but `x` has ",
      ncol(input$values),
      ": ",
      column_list(input$values),
      ".",
      hint = "Pick the coordinates with a formula, such as `~ x + y`."
    )
  }
}

is_round <- function(shape) shape %in% c("circle", "sphere")

# A matrix with a row for each shape.
shape_coefficients <- function(model) {
  cols <- seq_len(ncol(model$x))
  named <- function(part) paste0(part, "_", column_names(model$x))
  others <- switch(model$shape, line = named("direction"), plane = named("normal"), "radius")
  rows <- lapply(model$figures, function(figure) {
    axis <- figure[3 + cols]
    # In two columns the core keeps a line's normal.
    if (length(cols) == 2) {
      axis <- c(-axis[2], axis[1])
    }
    c(
      figure[cols],
      if (is_round(model$shape)) figure[7] else axis * sign(axis[which.max(abs(axis))])
    )
  })
  matrix(
    as.double(unlist(rows)),
    length(rows),
    length(cols) + length(others),
    byrow = TRUE,
    dimnames = list(sprintf("%s %d", model$shape, seq_along(rows)), c(named("centre"), others))
  )
}
