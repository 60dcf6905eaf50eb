# The screen's members that look at a row's neighbours. They see asinh() of the
# robustly scaled columns, so that a long tail does not leave its rows alone.

# A gap is filled from the most similar of this many rows. That keeps the row among
# real ones, where a mean would put it between clusters.
donor_count <- 512

# A value farther out than this is not passed on, so no row is flagged for it.
donated_score <- 3

# The core's kernel is wider than Parzen's, so that a loose group cannot support itself.
core_widening <- 1.5

# A group that hid in the first fit shows in the second.
core_refits <- 2

# The fringe still counts a little, or a rare 0 or 1 would lose all its support.
fringe_weight <- 0.1

# A list of fits, and of the reasons why others could not run.
density_members <- function(input, model, threads) {
  rows <- cpp_representative_rows(input$values, model$scaling, donor_count)
  z <- apply_scaling(input$values[rows, , drop = FALSE], model$scaling)
  z[which(abs(cpp_normal_scores(z, model$margins)) > donated_score)] <- NA
  input$recipe$compression <- c(model$scaling, list(donors = asinh(z)))
  input$recipe$levels <- NULL
  input <- complete_input(input, least = 2, threads = threads)

  is_quick <- cpp_abod_plan(nrow(input$x), ncol(input$x), nrow(input$x), TRUE)$cycles < 2e10
  or_reason <- function(member) tryCatch(member, oddpoint_error = conditionMessage)
  plain <- or_reason(parzen(input, threads = threads))
  list(
    abod = or_reason(abod(input, method = if (is_quick) "exact" else "knn", threads = threads)),
    parzen = plain,
    core = if (is.list(plain)) core_density(input, plain, threads) else plain
  )
}

# A Parzen estimate that is refitted with the rows in its own tail played down, so
# that they neither widen the kernel nor vouch for each other.
core_density <- function(input, plain, threads) {
  model <- plain[c("x", "kernel", "metric", "tolerance", "rule", "power")]
  widen <- function(model, bandwidth) {
    model$bandwidth <- core_widening * bandwidth
    model$geometry <- parzen_geometry(model)
    model
  }
  model <- widen(model, plain$bandwidth)
  for (refit in seq_len(core_refits)) {
    score <- -parzen_sums(model, NULL, threads, FALSE)$log_density
    # At least two rows keep their full weight.
    is_core <- score <=
      max(cpp_quantiles(score, c(1 / (length(score) - 1), 1 - tail_share))) + tie_width
    model$weights <- ifelse(is_core, 1, fringe_weight)
    x <- model$x[is_core, , drop = FALSE]
    summary <- column_summary(x, threads)
    if (any(summary$varies)) {
      model <- widen(model, rule_bandwidth(model, x, NULL, summary, threads))
    }
  }
  # With this floor, the step in weight cannot by itself take a row from the
  # tail's start into its very top.
  least <- log(fringe_weight) / log(ignored_share / tail_share)
  parzen_fit(model, input, threads, FALSE, least = least, doubt = default_alpha)
}
