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

# The screen's p-values need no more digits of a density than this.
screen_tolerance <- 1e-3

# A list of fits, and of the reasons why others could not run. `sample` holds
# representative rows, from the centre outwards.
density_members <- function(input, model, sample, threads, distribute) {
  z <- apply_scaling(input$values[thin_out(sample, donor_count), , drop = FALSE], model$scaling)
  z[cpp_normal_scores(z, model$margins) > donated_score] <- NA
  input$recipe$compression <- c(model$scaling, list(donors = asinh(z)))
  input$recipe$levels <- NULL
  input <- complete_input(input, least = 2, threads = threads)

  is_small <- nrow(input$x) <= exact_rows
  density <- list(x = input$x, kernel = "gaussian", metric = "euclidean", rule = "auto", power = 2)
  density$tolerance <- if (is_small) 1e-6 else screen_tolerance
  # In large data the bandwidths and the core's fringe are learnt from a pilot of some rows.
  pilot <- density
  if (!is_small) {
    sample <- used_position(input, sample)
    density$sample <- if (gains_from_sample(input$x)) sample
    pilot$x <- input$x[thin_out(sample, exact_rows), , drop = FALSE]
    pilot$sample <- if (ncol(input$x) > max_grid_cols) seq_len(exact_rows)
    # The first stage is enough to tell the fringe.
    pilot$stages <- 1
  }
  or_reason <- function(member) tryCatch(member, oddpoint_error = conditionMessage)
  width <- or_reason(rule_bandwidth(
    pilot,
    pilot$x,
    NULL,
    column_summary(pilot$x, threads),
    threads
  ))
  list(
    abod = if (is_small) {
      or_reason(abod(input, threads = threads, distribute = distribute))
    } else {
      paste("It takes at most", big_number(exact_rows), "rows.")
    },
    parzen = if (is.character(width)) {
      width
    } else {
      parzen_fit(with_width(density, width), input, threads, distribute)
    },
    core = if (is.character(width)) {
      width
    } else {
      core_density(density, with_width(pilot, core_widening * width), input, threads, distribute)
    }
  )
}

with_width <- function(density, bandwidth) {
  density$bandwidth <- bandwidth
  density$geometry <- parzen_geometry(density)
  density
}

# A Parzen estimate that is refitted with the rows in its own tail played down, so
# that they neither widen the kernel nor vouch for each other.
core_density <- function(density, pilot, input, threads, distribute) {
  weigh <- function(is_core) fringe_weight + (1 - fringe_weight) * is_core
  for (refit in seq_len(core_refits)) {
    sums <- parzen_sums(pilot, NULL, threads, FALSE)
    judge <- c(pilot, list(balanced = sums$balanced))
    # At least two rows keep their full weight.
    shares <- c(1 - 1 / (nrow(pilot$x) - 1), tail_share)
    edge <- min(cpp_quantiles(sums$log_density, shares)) - tie_width
    pilot$weights <- weigh(sums$log_density >= edge)
    x <- pilot$x[sums$log_density >= edge, , drop = FALSE]
    summary <- column_summary(x, threads)
    if (any(summary$varies)) {
      pilot <- with_width(pilot, core_widening * rule_bandwidth(pilot, x, NULL, summary, threads))
    }
  }
  density[c("bandwidth", "geometry", "weights")] <- pilot[c("bandwidth", "geometry", "weights")]
  if (nrow(pilot$x) < nrow(density$x)) {
    # Rows that no sum will meet need no weight.
    rows <- density[["sample"]]
    is_core <- parzen_sums(judge, take_rows(density$x, rows), threads, FALSE)$log_density >= edge
    density$weights <- replace(rep(1, nrow(density$x)), rows %||% TRUE, weigh(is_core))
  }
  # With this floor, the step in weight cannot by itself take a row from the
  # tail's start into its very top.
  least <- log(fringe_weight) / log(ignored_share / tail_share)
  parzen_fit(density, input, threads, distribute, least = least, doubt = default_alpha)
}
