# The member `parzen`: is the row alone, for example in a hole or off a curve?
#
# It is a Parzen density of the sample's numbers, after asinh() has drawn their long tails in. The
# rows in its tail are played down, so that they neither widen the kernel nor vouch for each other.

# The kernel is wider than that of parzen(), so that a loose group cannot support itself.
kernel_widening <- 1.5

# The rows in the tail still count a little, or a rare 0 or 1 would lose all its support.
fringe_weight <- 0.1

# The tail is found this many times, since a group that hid in one fit shows in the next.
fringe_rounds <- 2

# In a dozen rows, a long tail and an error look the same. So asinh() starts to bend at one spread,
# plus this over the number of rows.
straight_rows <- 100

# A gap is filled from the most similar of this many rows. More would hardly find a nearer one.
max_donors <- 256

parzen_member <- list(
  question = "alone",
  fit = function(table, basis, threads) {
    if (ncol(table$values) > 0) unless_refused(fit_compressed(table, basis, threads))
  },
  judge = function(model, table, basis, threads = NULL, distribute = FALSE, ...) {
    fitted <- model$score[model$used]
    own <- which(!is.na(table$own))
    if (length(own) == length(table$own)) {
      score <- double(length(own))
    } else {
      # A flagged row must not vouch for its look-alikes.
      ordinary <- without_rows(model, fitted > model$cutoff)
      queries <- compress(model, table$values, threads)
      score <- -parzen_sums(ordinary, queries, threads, distribute)$log_density
    }
    score[own] <- fitted[table$own[own]]
    score[empty_rows(table$values)] <- NA
    `attr<-`(log_p_value(model, score), "score", score)
  },
  cells = function(model, table, basis) {
    filled <- undo_scaling(sinh(compress(model, table$values, 1)), model$compression)
    list(blame = array(0, dim(filled)), expected = replace(filled, !is.na(table$values), NA))
  }
)

# asinh() of the scaled values. Each gap takes its value from the most similar of some rows with
# full weight. That keeps the row among real ones, where a mean would put it between clusters.
compress <- function(model, values, threads) {
  donors <- if (anyNA(values)) {
    full <- which(row_weights(model) == 1)
    take_rows(model$x, thin_out(full, max_donors))
  }
  run_core(cpp_compress, values, model$compression, donors, threads = threads)
}

fit_compressed <- function(table, basis, threads) {
  values <- table$values[basis$sample, , drop = FALSE]
  bend <- 1 + straight_rows / nrow(values)
  compression <- list(origin = basis$scaling$origin, factor = basis$scaling$factor / bend)
  donors <- if (anyNA(values)) {
    take_rows(asinh(clean_sample(table, basis) / bend), thin_out(seq_len(nrow(values)), max_donors))
  }
  model <- list(
    x = run_core(cpp_compress, values, compression, donors, threads = threads),
    kernel = "gaussian",
    metric = "euclidean",
    rule = "auto",
    power = 2,
    tolerance = default_alpha,
    compression = compression
  )
  steps <- asinh(basis$steps / bend)
  model <- with_bandwidth(model, model$x, steps, threads)
  # At least two rows keep their full weight, however few there are.
  shares <- c(1 - 1 / (nrow(values) - 1), tail_share)
  for (round in seq_len(fringe_rounds)) {
    log_density <- parzen_sums(model, NULL, threads, FALSE)$log_density
    is_dense <- log_density >= min(cpp_quantiles(log_density, shares)) - tie_width
    model$weights <- replace(rep(fringe_weight, nrow(values)), is_dense, 1)
    model <- with_bandwidth(model, model$x[is_dense, , drop = FALSE], steps, threads)
  }
  if (nrow(table$values) > nrow(values) && ncol(values) > max_grid_cols) {
    model$sample <- seq_len(nrow(values))
  }
  input <- list(
    data = table$values[, 0, drop = FALSE],
    rows = nrow(table$values),
    used = basis$sample,
    recipe = list(names = colnames(values), width = ncol(values))
  )
  # The lower weight of the fringe raises its scores by up to -log(fringe_weight). This floor on the
  # tail's scale keeps that rise alone from making a row look extreme.
  least <- log(fringe_weight) / log(ignored_share / tail_share)
  fit <- parzen_fit(model, input, threads, FALSE, least = least, doubt = default_alpha)
  # asinh() has already allowed for a long tail.
  fit$tail$far_shape <- fit$tail$shape
  structure(fit, class = c("oddpoint_compressed", class(fit)))
}

# The model with the bandwidth that suits the rows `x`, which were recorded in these `steps`.
with_bandwidth <- function(model, x, steps, threads) {
  summary <- column_summary(x, threads)
  summary$step <- steps
  summary$varies <- summary$varies | !any(summary$varies)
  model$bandwidth <- kernel_widening * rule_bandwidth(model, x, NULL, summary, threads)
  model$geometry <- parzen_geometry(model)
  model
}

# The member is also a fit of its own, which takes new rows in the user's units.
#' @export
judge.oddpoint_compressed <- function(fit, newdata, threads = NULL, ...) {
  table <- read_new_table(fit$recipe, newdata)
  table$values <- compress(fit, table$values, threads)
  judge(structure(fit, class = class(fit)[-1]), table, threads, ...)
}

#' @export
reasons.oddpoint_compressed <- function(fit, rows, least, newdata) {
  abort("This density is of rescaled columns.", hint = "Ask the screen itself for the reasons.")
}
