#' Outliers by Parzen kernel density
#'
#' Finds rows that lie where few others do, in data of any shape. It puts a small
#' bump on every row and adds the bumps up. That sum estimates the density, and
#' rows with a low one are outliers.
#'
#' @section Reading the result:
#' Print the fit to see how many rows are flagged, and `plot()` it to see where they
#' lie. The score is `-log(density)`, so higher means odder. A row is flagged if its
#' `p_value` is below 0.001; [set_cutoff()] changes that. Each row is judged by the
#' *other* rows, since its own bump would hide how alone it is.
#'
#' Rows that lie together can hide each other. [screen_outliers()] finds those too.
#'
#' @section Kernels:
#' With `n` rows `x_i`, the density at a point `x` is
#' \deqn{f(x) = \frac{1}{n V(h)} \sum_i K\left(\frac{\rho(x, x_i)}{h}\right)}{
#' f(x) = sum_i K(rho(x, x_i) / h) / (n V(h))}
#' The *kernel* `K` is the bump's shape, and the *bandwidth* `h` its width. The
#' *metric* `rho` measures distance, and `V(h)` makes the total come to 1. So the
#' table leaves out each kernel's constant. `u` is a distance divided by `h`.
#'
#' | `kernel` | `K(u)` |
#' |---|---|
#' | `"gaussian"` | `exp(-u^2 / 2)` |
#' | `"exponential"` | `exp(-u)` |
#' | `"uniform"` | `1` |
#' | `"triangular"` | `1 - u` |
#' | `"epanechnikov"` | `1 - u^2` |
#' | `"biweight"` | `(1 - u^2)^2` |
#' | `"triweight"` | `(1 - u^2)^3` |
#' | `"cosine"` | `cos(pi u / 2)` |
#'
#' The last six are 0 from `u = 1` on, so for them `h` is the bump's **radius**.
#' [stats::density()] uses the kernel's standard deviation instead, and calls our
#' `"cosine"` `"optcosine"`. Where these kernels give a density of 0, the score
#' stays finite, and grows with the distance to the nearest row.
#'
#' @section Choosing the bandwidth:
#' A narrow bump follows every accident of the sample, and a wide one blurs its
#' shape. Give a number in the data's units, or name a rule. A rule gives each of
#' the `d` columns its own bandwidth, and far outliers do not widen it.
#'
#' * `"auto"` is for finding outliers. It is wide enough that a typical row has
#'   about a tenth of the data within two bandwidths. In up to three columns it is
#'   usually close to `"silverman"`, and narrower where the data forms tight clusters.
#' * `"scott"` is the standard deviation times `n^(-1 / (d + 4))`. It suits data
#'   that is roughly normal.
#' * `"silverman"` is that times `(4 / (d + 2))^(1 / (d + 4))`. It is not
#'   [stats::bw.nrd0()], which is Silverman's narrower rule of thumb.
#' * `"sj"` is [stats::bw.SJ()] for each column, adjusted for the number of
#'   columns. Use it to draw a density. It ignores `weights` that are not counts.
#' * `"cv"` is the multiple of `"scott"` that makes the rows most likely, each
#'   judged by the others. It looks at up to 4,000 rows.
#'
#' @section Categories:
#' A factor or text column that a formula names enters through a product kernel:
#' a row counts fully for its own level, and 0.0001 as much for each other one.
#' The density then sums to 1 over the levels, so a small level has a low one.
#' This needs the Gaussian kernel and the Euclidean metric.
#'
#' @section Bounds:
#' A length cannot be negative, but the bumps near 0 spill over it. The estimate is then
#' about half too low at 0. `bounds` folds the spilt part back, as in a mirror. The
#' density is 0 outside the bounds and integrates to 1 within them, and a new row outside
#' is flagged. With the Gaussian kernel, each bound about adds the time of the plain fit. With
#' the others, each column multiplies the time by about two with one bound, and by about ten with
#' two. So bound only the columns whose rows come near their limits.
#'
#' @section Cost:
#' Memory grows as `n d` and the full sum takes
#' `n^2 d` time. With a `tolerance`, the Gaussian kernel in 1 to 3 dimensions
#' takes time close to linear in `n`, and so does every other kernel in one. Elsewhere a
#' tree skips the rows that are too far away to matter, so time follows the number of
#' pairs within reach and is at most that of the full sum. It says so if that may be minutes.
#' In 2 or 3 dimensions, the exponential kernel needs only the pairs within one bandwidth.
#'
#' `method = "sample"` takes time in proportion to `n`. It estimates every row's
#' density from 256 rows, the lowest 5% again from 4,096, and the lowest 1% from
#' 16,384. The samples follow from the data, and not from the seed. The
#' `tolerance` does not apply to them. Up to 2,000 rows or 3 columns, and for other
#' kernels than the Gaussian, it gives the full sum.
#'
#' @inheritParams abod
#' @param bandwidth A positive number, a numeric vector with one per column, a
#'   matrix `H` (the Gaussian kernel's covariance, as in the ks package), or a
#'   rule's name. Numbers are in the data's own units.
#' @param kernel A string; see Kernels.
#' @param metric A string: `"euclidean"`, `"manhattan"`, `"maximum"`,
#'   `"minkowski"`, or `"mahalanobis"`. The last measures distance, and so a
#'   numeric `bandwidth`, by the data's covariance.
#' @param weights A numeric vector with a non-negative weight per row, or `NULL`.
#'   With a formula it may name a column of `data`. Rows of weight 0 are scored
#'   but add nothing to the density. If all weights are whole numbers, they
#'   count repeated rows.
#' @param tolerance A number from 0 to 0.5: a guaranteed bound on the relative
#'   error of every row's density, far tail included. 0 asks for the full sum.
#' @param method A string: `"sum"` or `"sample"`; see Cost.
#' @param bounds `NULL`, a numeric vector `c(low, high)` for every column, or a list of
#'   those named by column. Either end may be infinite. A row outside them is an error.
#'   They cannot go with a bandwidth matrix, the Mahalanobis metric or sampling.
#' @param p A number from 1 to 20, or `Inf`: the power of the Minkowski metric.
#' @return A list of class `c("oddpoint_parzen", "oddpoint")`, with the bandwidth
#'   in `$bandwidth`. See [oddpoint_results] for what it answers; its table has
#'   the column `log_density`.
#' @references Rosenblatt, M. (1956). Remarks on some nonparametric estimates of
#'   a density function. *Annals of Mathematical Statistics*, 27, 832--837.
#'
#'   Parzen, E. (1962). On estimation of a probability density function and mode.
#'   *Annals of Mathematical Statistics*, 33, 1065--1076.
#'   \doi{10.1214/aoms/1177704472}
#' @seealso `vignette("parzen")`, [plot.oddpoint()], [predict.oddpoint()],
#'   [simulate.oddpoint_parzen()]
#' @examples
#' states <- as.data.frame(state.x77)
#' fit <- parzen(~ Income + Area, data = states)
#' fit
#' plot(fit)
#' predict(fit, data.frame(Income = c(4500, 2000), Area = 60000))
#'
#' plot(parzen(faithful$eruptions, bandwidth = "sj", kernel = "epanechnikov"))
#' plot(parzen(rivers, bounds = c(0, Inf)))
#' @export
parzen <- function(x, ...) UseMethod("parzen", formula_or_first(x, ...))

#' @rdname parzen
#' @export
parzen.default <- function(
  x,
  bandwidth = "auto",
  kernel = "gaussian",
  metric = "euclidean",
  weights = NULL,
  tolerance = 1e-6,
  threads = NULL,
  p = 2,
  distribute = FALSE,
  ...,
  by = NULL,
  method = c("sum", "sample"),
  bounds = NULL
) {
  check_no_dots(...)
  model <- list(
    kernel = check_choice(kernel, "kernel", parzen_kernels),
    metric = check_choice(metric, "metric", parzen_metrics),
    method = check_choice(method, "method", c("sum", "sample")),
    tolerance = check_number(tolerance, "tolerance", 0, 0.5),
    rule = if (is.character(bandwidth)) check_choice(bandwidth, "bandwidth", bandwidth_rules)
  )
  model$power <- metric_power(model$metric, p)
  check_flag(distribute, "distribute")
  input <- read_input(x, by = by)
  check_product_kernel(model, bandwidth, input$recipe$levels)
  bounds <- read_bounds(bounds, input, model, bandwidth)
  if (!is.null(weights)) {
    weights <- check_weights(weights, nrow(input$values))
  }
  fit_one <- function(input, rows = NULL) {
    estimate_density(model, input, bandwidth, bounds, take_rows(weights, rows), threads, distribute)
  }
  if (length(input$by) > 0) fit_groups("parzen", input, fit_one) else fit_one(input)
}

estimate_density <- function(model, input, bandwidth, bounds, weights, threads, distribute) {
  input <- complete_input(input, least = 2, weights)
  model$x <- input$x
  levels <- input$recipe$levels
  numbers <- if (length(levels) > 0) {
    model$x[, !is_dummy(input$recipe, model$x), drop = FALSE]
  } else {
    model$x
  }
  if (!is.null(weights)) {
    weights <- take_rows(weights, input$used)
    if (sum(weights > 0) < 2) {
      abort("`weights` must be above 0 for at least 2 complete rows.")
    }
    model$weights <- weights / max(weights)
    model$counts <- as_counts(weights)
  }

  if (ncol(numbers) == 0) {
    model$bandwidth <- double()
  } else if (is.null(model$rule)) {
    model$bandwidth <- check_bandwidth(bandwidth, numbers)
  } else {
    rows <- repeated_rows(model$counts) %||% if (any(weights == 0)) which(weights > 0)
    x <- take_rows(numbers, rows)
    shares <- if (is.null(model$counts)) take_rows(model$weights, rows)
    model$bandwidth <- rule_bandwidth(model, x, shares, column_summary(x, threads), threads)
  }
  model$bounds <- bounds
  model$geometry <- parzen_geometry(model, levels)
  model$sample <- if (model$method == "sample") density_sample(model, threads)
  parzen_fit(model, input, threads, distribute)
}

# `...` goes to fit_tail().
parzen_fit <- function(model, input, threads, distribute, ...) {
  sums <- parzen_sums(model, NULL, threads, distribute)
  model$limits <- sums$limits
  model$balanced <- sums$balanced
  if (!is.null(model$counts)) {
    sums <- with_own_copies(sums, model)
  }
  model$top_score <- top_score(model, sums)
  score <- parzen_scores(model, sums)
  model$log_density <- restore_rows(sums$log_density, input$used, input$rows)
  rows <- repeated_rows(model$counts)
  kind <- take_rows(untied_counts(model$x, probe_summary(model$x)), rows)
  tail <- fit_tail(take_rows(score, rows), square_ruler(lone_score(model)), kind, ...)
  new_tail_fit("parzen", input, score, model, tail)
}

#' @rdname parzen
#' @export
parzen.formula <- function(x, data = NULL, ..., weights = NULL, by = NULL) {
  if (!inherits(x, "formula")) {
    piped <- x
    x <- data
    data <- piped
  }
  weights <- evaluate_in_data(substitute(weights), data, x, "weights")
  parzen.default(read_formula(x, data, by), ..., weights = weights)
}

metric_power <- function(metric, p) {
  if (!identical(p, Inf)) {
    p <- check_number(p, "p", 1, 20)
  }
  if (metric != "minkowski" && p != 2) {
    abort("`p` has no effect without `metric = \"minkowski\"`.")
  }
  switch(metric, manhattan = 1, maximum = Inf, p)
}
