# The user's settings for a search, and the defaults that complete them.

max_kept_trials <- 1e5

noise_kinds <- c("auto", "normal")

ransac_settings <- function(
  threshold = NULL,
  sample_size = NULL,
  max_trials = NULL,
  outlier_fraction = NULL,
  probability = 0.9999,
  keep_trials = FALSE,
  refine = TRUE,
  noise = noise_kinds
) {
  if (!check_flag(refine, "refine") && is.null(threshold)) {
    abort("`refine = FALSE` needs a `threshold`: the textbook algorithm does not learn one.")
  }
  if (!is.null(max_trials)) {
    check_count(max_trials, "max_trials", high = 1e12)
  }
  if (check_flag(keep_trials, "keep_trials") && (max_trials %||% 0) > max_kept_trials) {
    abort(
      "`keep_trials` has a limit of ",
      big_number(max_kept_trials),
      " trials.",
      hint = "Lower `max_trials`."
    )
  }
  list(
    threshold = if (!is.null(threshold)) {
      check_number(threshold, "threshold", 0, open = c(FALSE, TRUE))
    },
    sample_size = if (is.null(sample_size)) 0 else check_count(sample_size, "sample_size"),
    max_trials = max_trials,
    outlier_fraction = if (!is.null(outlier_fraction)) {
      check_number(outlier_fraction, "outlier_fraction", 0, 1, open = c(FALSE, TRUE))
    },
    probability = check_chance(probability, "probability"),
    keep_trials = keep_trials,
    refine = refine,
    noise = check_choice(noise, "noise", noise_kinds),
    may_stop_short = is.null(max_trials),
    # A bold search asks no margin of a minority. Its caller has to test what it finds.
    is_bold = FALSE
  )
}

# Calls `search` with complete settings for a model of `p` parameters. Its seed is fixed, so that
# the same data gets the same answer. With a `threshold` or `max_trials`, it follows set.seed().
with_search_seed <- function(settings, p, search) {
  generator <- generator_state()
  is_own_search <- !is.null(settings$threshold) || !is.null(settings$max_trials)
  settings$seed <- if (is_own_search) draw_seed() else 0
  settings$max_trials <- settings$max_trials %||% default_trials(settings, p)
  found <- search(settings)
  # A search that tried every sample drew nothing.
  if (identical(found$effort$stop, "exhaustive")) {
    restore_generator(generator)
  }
  found
}

# A trial takes time in the cube of the `p` coefficients. The textbook algorithm
# runs the k of its formula, for half the rows as outliers unless told otherwise.
default_trials <- function(settings, p) {
  limit <- max(16, min(1e5, round(4e9 / p^3)))
  if (settings$refine) {
    return(limit)
  }
  share <- 1 - (settings$outlier_fraction %||% 0.5)
  min(limit, cpp_trials_needed(max(settings$sample_size, p), share, settings$probability))
}
