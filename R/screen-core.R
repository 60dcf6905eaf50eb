# The screen's density of the core: a Parzen estimate in which far rows neither
# dominate the distances nor vouch for each other.

# The fringe still counts a little, or a rare category would lose all its support.
fringe_weight <- 0.1

# It plays down the rows in the tail of the `plain` Parzen fit, and takes asinh()
# of the robustly scaled columns, which is linear near 0 and a logarithm far out.
core_density <- function(input, plain, summary, threads) {
  compression <- robust_scaling(summary)
  model <- plain[c("kernel", "metric", "tolerance", "rule", "power")]
  model$x <- compress(input$x, compression)
  model$bandwidth <- rule_bandwidth(model, model$x, NULL, column_summary(model$x, threads), threads)
  model$geometry <- c(parzen_geometry(model), list(compression = compression))
  model$x <- input$x
  score <- take_rows(plain$score, plain$used)
  # At least two rows keep their full weight.
  edge <- max(cpp_quantiles(score, c(1 / (length(score) - 1), 1 - tail_share)))
  model$weights <- ifelse(score <= edge + tie_width, 1, fringe_weight)
  # With this floor, the step in weight cannot by itself take a row from the
  # tail's start into its very top.
  least <- log(fringe_weight) / log(ignored_share / tail_share)
  parzen_fit(model, input, threads, FALSE, least = least, doubt = default_alpha)
}
