# Scoring new rows so that they get the verdicts that the fitted rows got.

# `score(queries, kept)` gives a list of the score and the method's own columns,
# from the training rows `kept`, or from all. Incomplete rows get NA. Unless a
# `verdict` is wanted, only the own columns are to be used.
score_new_rows <- function(fit, newdata, score, threads = NULL, verdict = TRUE, ...) {
  table <- read_new_table(fit$recipe, newdata)
  values <- encode(fit$recipe, table)
  used <- complete_rows(list(values))
  queries <- take_rows(values, used)
  if (nrow(queries) == 0) {
    return(lapply(c(list(score = NULL), own_columns(fit)), function(column) {
      rep(NA_real_, nrow(values))
    }))
  }
  largest <- cpp_largest_magnitude(queries)
  columns <- if (largest < 1e60 || largest / 1e60 <= cpp_largest_magnitude(fit$x)) score(queries)
  if (is.null(columns) || anyNA(columns$score)) {
    refuse_largest_value(fit, values)
  }
  if (verdict) {
    columns$score <- consistent_scores(fit, queries, columns$score, score, threads)
    # Such a row has left the space that the fit describes, so its density is 0.
    departed <- take_rows(has_departed(table), used)
    columns$score[departed] <- .Machine$double.xmax
  }
  lapply(columns, restore_rows, used, nrow(values))
}

# A row must not vouch for itself, nor a flagged row for its look-alikes. So a
# copy of a training row gets that row's score, and a row whose nearest training
# row is flagged by default is scored without the flagged rows.
consistent_scores <- function(fit, queries, scores, score, threads) {
  fitted <- take_rows(fit$score, fit$used)
  original <- match_rows(queries, fit$x)
  ordinary <- fitted <= alpha_cutoff(fit, default_alpha)
  fresh <- which(is.na(original))
  suspects <- fresh[next_to_flagged(fit, queries[fresh, , drop = FALSE], ordinary, threads)]
  if (length(suspects) > 0) {
    scores[suspects] <- score(queries[suspects, , drop = FALSE], which(ordinary))$score
  }
  ifelse(is.na(original), scores, fitted[original])
}

# Which `queries` have a flagged row as their nearest. Some of the ordinary rows are
# enough to clear most queries, which spares them the search among all rows.
next_to_flagged <- function(fit, queries, ordinary, threads) {
  # Only sampled rows enter an estimate.
  rows <- (if (inherits(fit, "oddpoint_parzen")) fit[["sample"]]) %||% seq_along(ordinary)
  flagged <- rows[!ordinary[rows]]
  left <- if (length(flagged) > 0) seq_len(nrow(queries))
  for (count in unique(pmin(c(4 * length(flagged) + 256, Inf), length(rows)))) {
    if (length(left) > 0) {
      among <- if (count < length(rows)) {
        union(thin_out(rows, count), flagged)
      } else if (count < length(ordinary)) {
        rows
      }
      nearest <- run_core(
        cpp_nearest_rows,
        take_rows(fit$x, among),
        queries[left, , drop = FALSE],
        nearness(fit),
        2,
        1,
        threads = threads
      )
      left <- left[which(!take_rows(ordinary, among)[nearest])]
    }
  }
  left
}

# As match(), for the rows of two matrices. Most rows differ in their first column.
match_rows <- function(queries, x) {
  rows <- which(x[, 1] %in% queries[, 1])
  both <- rbind(queries, x[rows, , drop = FALSE])
  group <- cpp_row_groups(replace(both, is.na(both), Inf), no_scaling(ncol(x)))
  asked <- seq_len(nrow(queries))
  rows[match(group[asked], group[-asked])]
}

refuse_largest_value <- function(fit, values) {
  cell <- arrayInd(which.max(abs(values)), dim(values))
  abort(
    "Column ",
    ticked(column_names(fit$x, cell[2])),
    " of `newdata` has a value too large to compute with: row ",
    cell[1],
    " is ",
    format(values[cell]),
    ".",
    hint = "Set it to NA if it stands for a missing value."
  )
}

# So many new rows are a batch, and are enough to see what flags them.
batch_rows <- 10

# As result_columns(). If one column alone flags most of a batch, the fit is probably out of date.
judge_batch <- function(fit, newdata, ..., verdict = TRUE) {
  columns <- result_columns(fit, newdata, ..., verdict = verdict)
  flagged <- which(columns$outlier)
  count <- length(columns$outlier)
  is_detector <- inherits(fit, c("oddpoint_screen", "oddpoint_abod", "oddpoint_parzen"))
  if (
    is.null(newdata) ||
      !verdict ||
      !is_detector ||
      count < batch_rows ||
      2 * length(flagged) <= count
  ) {
    return(columns)
  }
  rows <- thin_out(flagged, 2 * batch_rows)
  found <- suppressMessages(reasons(fit, rows, 1 / 3, newdata))
  shares <- table(found$column[found$column != whole_row]) / length(rows) * length(flagged) / count
  if (any(shares > 0.5)) {
    warn(
      "Most of the new rows are flagged because of ",
      enumerate(ticked(names(shares)[shares > 0.5])),
      ".",
      hint = "If such values are now ordinary, leave that column out, or fit again on newer rows."
    )
  }
  columns
}
