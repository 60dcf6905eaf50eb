#' Angle-based outlier detection
#'
#' Finds rows that lie outside the rest, with no parameter to choose, even in data
#' with more columns than rows. From inside a cloud of points, the others lie in
#' all directions. From outside, they all lie the same way. The *angle-based
#' outlier factor* (ABOF) measures how much a row's angles vary.
#'
#' @section Reading the result:
#' A small ABOF marks an outlier. The score is `-log(abof)`, so higher means odder.
#' A row is flagged if its `p_value` is below 0.001; [set_cutoff()] changes that.
#' [outlier_reasons()] names the odd columns, and `plot(fit, type = "angles")` shows
#' the angles.
#'
#' Rows that lie together can hide each other. [screen_outliers()] finds those too.
#'
#' @section Definition:
#' Stand at a row A. Each other row B, at a distance `r`, gives an arrow `u` and a
#' weight `w`. Take the inner product of the arrows for every pair of rows. ABOF is
#' the variance of those products, in which a pair counts by its two weights multiplied.
#'
#' | `variant` | `u` | `w` | Agrees with |
#' |---|---|---|---|
#' | `"kriegel"` | `(B - A) / r^2` | `1 / r` | the 2008 paper, and ELKI |
#' | `"unweighted"` | `(B - A) / r^2` | 1 | PyOD |
#' | `"cosine"` | `(B - A) / r` | 1 | abodOutlier without ties, up to a constant |
#'
#' Copies of A are left out. A variance of exactly 0 is reported at the level of
#' rounding error, so every score is finite. Data that is nearly all copies of one
#' or two rows has no angles to compare. There the ABOF is taken as `1 / r^6`, where
#' `r` is the distance from the columns' medians in spreads, and at least 1.
#'
#' A factor or text column that a formula names becomes a column of 0 and 1 for
#' each level. With `scale`, rows of different levels are 4 spreads apart.
#'
#' @section Methods and their cost:
#' For `n` rows and `d` columns:
#'
#' * `"exact"` uses all pairs. It takes `n^2 d^2` time and `n d` memory. Wide
#'   data and kernels go through a table of distances instead, in
#'   `n^2 d + n^3` time and `n^2` memory. The faster way is chosen for you.
#' * `"knn"` uses the `k` nearest rows at a non-zero distance. It takes about
#'   `n log(n)` time in a few dimensions, rising to `n^2 d` in many, and `n d`
#'   memory. If a row's `k` neighbours are all copies of one point, it sees just one
#'   angle, which has no variance. More neighbours are then taken.
#' * `"sample"` adds a random sample of rows to those neighbours, weighted to
#'   stand for all the others. It estimates the exact value at little more than
#'   the cost of `"knn"`, and follows [set.seed()]. Where the data fills so many
#'   dimensions that the neighbours make no difference, it uses the sample alone,
#'   so its time stays close to linear in `n`.
#'
#' See [oddpoint_limits] for the largest sizes.
#'
#' @param x A data frame, numeric matrix, numeric vector, or one-sided formula
#'   such as `~ a + b`. See [oddpoint_input].
#' @param data A data frame with the formula's variables.
#' @param method A string: `"exact"`, `"knn"` or `"sample"`.
#' @param k A whole number from 3 to 1,000: the neighbours for `"knn"` and
#'   `"sample"`. `NULL` takes the square root of the number of rows, kept between
#'   10 and 50.
#' @param variant A string: `"kriegel"`, `"unweighted"` or `"cosine"`.
#' @param kernel A string: `"linear"`, `"polynomial"` for `<x, y>^degree`, or
#'   `"rbf"` for `exp(-gamma |x - y|^2)`. Angles, distances and neighbours are
#'   then those of the kernel's feature space. To the RBF kernel all far rows look
#'   alike, so it ranks them first but seldom flags them.
#' @param degree A whole number from 1 to 10, for the polynomial kernel.
#' @param scale A logical. `TRUE` divides each column by a robust spread, so
#'   units do not matter. The spread is like [mad()], but ignores values that tie
#'   with the median. `FALSE` gives the textbook value.
#' @param threads A whole number. `NULL` reads `options(oddpoint.threads)`, and
#'   otherwise uses [parallelly::availableCores()]. It never changes a result.
#' @param gamma A positive number, for the RBF kernel. `NULL` takes 1 over the
#'   sum of the columns' squared spreads, after any scaling.
#' @param sample_size A whole number up to 5,000: the rows that `"sample"` draws.
#' @param distribute A logical. `TRUE` splits the rows over the workers of the
#'   current [future::plan()]; see `vignette("large-data")`.
#' @param by A character vector that names grouping columns, or `NULL`. Each row
#'   is then judged within its group; see [oddpoint_groups].
#' @param ... For a formula, the other arguments. Anything else is an error.
#' @return A list of class `c("oddpoint_abod", "oddpoint")`. See
#'   [oddpoint_results] for what it answers; its table has the column `abof`.
#' @references Kriegel, H.-P., Schubert, M. and Zimek, A. (2008). Angle-based
#'   outlier detection in high-dimensional data. *Proceedings of KDD 2008*,
#'   444--452. \doi{10.1145/1401890.1401946}
#' @seealso `vignette("abod")`, [plot.oddpoint()], [predict.oddpoint()]
#' @examples
#' fit <- abod(state.x77)
#' fit
#' outlier_reasons(fit)
#' plot(fit)
#'
#' # Local angles only, for data with many rows
#' abod(quakes, method = "knn", k = 20)
#' @export
abod <- function(x, ...) UseMethod("abod", formula_or_first(x, ...))

#' @rdname abod
#' @export
abod.default <- function(
  x,
  method = c("exact", "knn", "sample"),
  k = NULL,
  variant = c("kriegel", "unweighted", "cosine"),
  kernel = c("linear", "polynomial", "rbf"),
  degree = 2,
  scale = TRUE,
  threads = NULL,
  gamma = NULL,
  sample_size = 500,
  distribute = FALSE,
  ...,
  by = NULL
) {
  check_no_dots(...)
  model <- list(
    method = check_choice(method, "method", c("exact", "knn", "sample")),
    variant = check_choice(variant, "variant", abod_variants),
    kernel = check_choice(kernel, "kernel", abod_kernels),
    degree = check_count(degree, "degree", high = 10),
    scale = check_flag(scale, "scale")
  )
  check_count(sample_size, "sample_size", 2, 5000)
  check_flag(distribute, "distribute")
  if (model$method == "exact" && length(group_names(x, by)) == 0) {
    check_exact_size(NROW(x), 1, model)
  }
  input <- read_input(x, by = by)
  fit_one <- function(input, rows = NULL) {
    measure_angles(model, input, k, gamma, sample_size, threads, distribute)
  }
  if (length(input$by) > 0) fit_groups("abod", input, fit_one) else fit_one(input)
}

# Two levels lie as far apart as the two ends of an ordinary scaled column.
level_distance <- 4

measure_angles <- function(model, input, k, gamma, sample_size, threads, distribute) {
  input <- complete_input(input, least = 4)
  model$x <- input$x
  rows <- nrow(input$x)
  if (model$method == "exact") {
    check_exact_size(rows, ncol(input$x), model)
  }

  model["k"] <- list(neighbour_count(k, rows, model$method))
  summary <- column_summary(model$x, threads)
  model[c("x", "fallback")] <- settle_copies(model$x, summary)
  kind <- untied_counts(model$x, summary)
  if (model$scale && length(input$recipe$levels) > 0) {
    dummy <- is_dummy(input$recipe, model$x)
    summary$centre[dummy] <- 0
    summary$spread[dummy] <- sqrt(2) / level_distance
  }
  model <- c(model, abod_geometry(model, summary, gamma))
  model$sample <- if (model$method == "sample") draw_sample(model, sample_size) else integer()
  model$sample_alone <- model$method == "sample" && sample_will_do(model, threads)
  score <- abod_scores(model, NULL, threads, distribute)
  model$log_abof <- restore_rows(-score, input$used, input$rows)
  new_tail_fit("abod", input, score, model, abod_tail(model, summary, score, kind))
}

#' @rdname abod
#' @export
abod.formula <- function(x, data = NULL, ..., by = NULL) {
  abod.default(read_formula(x, data, by), ...)
}

abod_variants <- c("kriegel", "unweighted", "cosine")
abod_kernels <- c("linear", "polynomial", "rbf")
max_exact_rows <- 2e6

check_exact_size <- function(rows, cols, model) {
  linear <- model$kernel == "linear"
  plan <- cpp_abod_plan(min(rows, max_rows), cols, 1, linear)
  if (is.finite(plan$cycles) && rows <= max_exact_rows) {
    return(invisible())
  }
  limit <- if (is.finite(plan$cycles)) {
    paste(big_number(max_exact_rows), "rows")
  } else {
    paste(
      big_number(plan$max_rows),
      "rows with",
      if (linear) paste("more than", counted(plan$max_cols, "column")) else "a kernel"
    )
  }
  abort(
    "`x` has ",
    counted(rows, "row"),
    ", and the limit of exact ABOD is ",
    limit,
    ".",
    hint = "Use `method = \"sample\"` to estimate the same value, or `method = \"knn\"`."
  )
}

neighbour_count <- function(k, rows, method) {
  if (method == "exact") {
    if (!is.null(k)) {
      abort("`k` has no effect on `method = \"exact\"`.", hint = "Add `method = \"knn\"`.")
    }
    return(NULL)
  }
  if (is.null(k)) {
    return(min(max(round(sqrt(rows)), 10), 50, rows - 1))
  }
  check_count(k, "k", 3, min(rows - 1, 1000))
}

# The core's `scaling`, the kernel's `gamma`, and `log_unit`, which takes a log
# ABOF from the core's units back to the user's.
abod_geometry <- function(model, summary, gamma) {
  x <- model$x
  scaling <- if (model$scale) robust_scaling(summary) else no_scaling(ncol(x))
  if (model$kernel == "rbf") {
    spread <- (summary$spread * scaling$factor)[summary$varies]
    gamma <- check_number(gamma %||% (1 / sum(spread^2)), "gamma", 0, open = c(TRUE, TRUE))
  } else if (!is.null(gamma)) {
    abort("`gamma` has no effect without `kernel = \"rbf\"`.")
  }

  # High powers of the distances stay in range if the data is near 1.
  unit <- 1
  if (model$kernel == "polynomial") {
    scaling$origin[] <- 0
    unit <- exact_unit(cpp_largest_magnitude(apply_scaling(x, scaling)))
  } else if (!model$scale) {
    unit <- exact_unit(max(-min(summary$low), summary$high))
  }
  scaling$factor <- scaling$factor * unit
  power <- switch(model$kernel, linear = 4, polynomial = 4 * model$degree, rbf = 0)
  list(
    scaling = scaling,
    gamma = gamma,
    unit = unit,
    log_unit = if (model$variant == "cosine") 0 else power * log(unit)
  )
}

# Scores for `queries`, or for the training rows if that is NULL.
abod_scores <- function(model, queries, threads, distribute, gram = NULL) {
  if (!is.null(model[["fallback"]])) {
    return(distance_scores(queries %||% model$x, model$fallback))
  }
  if (isTRUE(model[["sample_alone"]])) {
    queries <- queries %||% model$x
    model[c("x", "method", "k")] <- list(model$x[model$sample, , drop = FALSE], "exact", NULL)
  }
  x <- model$x
  if (model$method == "exact" && is.null(gram)) {
    plan <- cpp_abod_plan(nrow(x), ncol(x), nrow(queries %||% x), model$kernel == "linear")
    gram <- plan$gram
    if (!distribute) announce_long_run(plan$cycles, threads)
  }
  job <- list(
    x = x,
    queries = queries,
    scaling = model$scaling,
    gram = gram,
    variant = model$variant,
    kernel = model$kernel,
    degree = model$degree,
    gamma = (model$gamma %||% 1) / model$unit / model$unit,
    k = model[["k"]],
    sample = model[["sample"]]
  )
  shares <- run_shares(cpp_abod, job, threads, "Measuring angles", distribute)
  -model$log_unit - merge_shares(shares)
}

announce_long_run <- function(cycles, threads) {
  minutes <- expected_minutes(cycles, threads)
  if (minutes >= 1) {
    inform(
      "Exact ABOD will take about ",
      counted(round(minutes), "minute"),
      " here. ",
      "`method = \"sample\"` estimates the same value far sooner, and ",
      "`method = \"knn\"` is faster still."
    )
  }
}
