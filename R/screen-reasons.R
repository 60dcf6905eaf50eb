# Why the screen flags a row: the fewest cells whose removal makes it ordinary.
#
# The screen can judge a row with gaps, so it empties cells and asks again (compare Raymaekers and
# Rousseeuw, 2021). The members' blame only says which cells are worth a try.

# So many cells are tried in each step. A row that needs more steps than this is odd as a whole.
tried_cells <- 5

#' @export
reasons.oddpoint_screen <- function(fit, rows, least, newdata) {
  whole <- screen_rows(fit, newdata)
  table <- table_rows(whole, rows)
  value <- `colnames<-`(as_cells(table), fit$variables)
  # A stray word or a new level is a reason in itself.
  known <- is.na(as_cells(as_judged(fit, table))) & !is.na(value)
  known[cbind(table$strays$row, table$strays$column)] <- TRUE
  rest <- replace(value, known, NA)
  blame <- find_culprits(fit, rest, rowSums(known) > 0 | has_departed(whole, rows)) + known
  cells <- list(
    blame = replace(blame, is.na(value) & !known, NA),
    value = value,
    expected = expected_values(fit, rest, blame > 0),
    levels = lapply(table$categories, levels),
    strays = table$strays
  )
  if (!is.null(whole$series)) {
    numbers <- seq_len(ncol(table$values))
    cells$value[, numbers] <- whole$series$values[rows, ]
    cells$expected[, numbers] <- whole$series$expected[rows, ]
  }
  cells <- with_whole_rows(with_departures(cells, whole, rows))
  reason_table(fit, cells, rows, min(least, tie_width))
}

# A row without cells is not odd.
cell_scores <- function(screen, cells) {
  table <- as_table_of(screen$recipe, cells)
  pmax(if (nrow(cells) > 0) judge_table(screen, table, threads = 1)$score, 0, na.rm = TRUE)
}

# What each member says about the cells, in matrices as wide as `cells`.
member_cells <- function(screen, cells) {
  table <- as_judged(screen, as_table_of(screen$recipe, cells))
  models <- member_models(screen)
  members <- Filter(function(member) !is.null(member$cells), screen_members()[names(models)])
  widen <- function(part) cbind(part, matrix(NA, nrow(cells), ncol(cells) - ncol(part)))
  ask <- function(member, model) lapply(member$cells(model, table, screen$basis), widen)
  Map(ask, members, models[names(members)])
}

# What a number says against its row on the screen's scale, by the `size` of its normal score alone.
cell_evidence <- function(screen, size) {
  member <- intersect(c("values", "time"), names(screen$members))
  weight <- member_weights(names(member_models(screen)))[[member]]
  log_p <- stats::pnorm(-size, log.p = TRUE) + log(2 * number_count(screen))
  (log_p / screen$inflation[[member]] - log(weight)) / log(default_alpha)
}

# A cell that is so far out for its column that it flags the row by itself has to go. This gives
# its score, and 0 for the other cells.
wrong_cells <- function(screen, cells) {
  numbers <- seq_len(number_count(screen))
  scores <- array(0, dim(cells), dimnames(cells))
  if (length(numbers) > 0) {
    sizes <- abs(normal_scores(cells[, numbers, drop = FALSE], screen$basis))
    scores[, numbers] <- cell_evidence(screen, sizes)
  }
  replace(scores, is.na(scores) | scores <= max(screen$cutoff, 1), 0)
}

# A matrix of how much each culprit adds to its row's score, with 0 for the other cells. A row that
# `has_reason` needs no more once it is ordinary. Any other gets at least one.
find_culprits <- function(screen, cells, has_reason) {
  certain <- wrong_cells(screen, cells)
  cells[certain > 0] <- NA
  score <- cell_scores(screen, cells)
  # They rank above whatever else is found.
  culprits <- certain <- certain + score * (certain > 0)
  open <- which(score > screen$cutoff | !(has_reason | rowSums(culprits) > 0))
  for (step in seq_len(tried_cells)) {
    if (length(open) == 0) {
      return(culprits)
    }
    best <- best_removals(screen, cells[open, , drop = FALSE])
    at <- cbind(open[best$row], best$column)
    culprits[at] <- pmax(score[at[, 1]] - best$score, default_alpha)
    cells[at] <- NA
    score[open] <- cell_scores(screen, cells[open, , drop = FALSE])
    open <- open[score[open] > screen$cutoff]
  }
  culprits[open, ] <- certain[open, ]
  culprits
}

# For each row, the cell without which it is least odd. Emptying any label would silence the
# members that use it, so a label is tried with its expected level instead.
best_removals <- function(screen, cells) {
  said <- member_cells(screen, cells)
  blame <- do.call(pmax, c(lapply(said, `[[`, "blame"), na.rm = TRUE))
  is_label <- col(cells) > number_count(screen)
  as_trials <- function(is_tried, value) cbind(which(is_tried, TRUE), value[which(is_tried)])
  trials <- lapply(said, function(member) {
    as_trials(is_label & member$expected != cells & member$blame > 0, member$expected)
  })
  trials <- do.call(rbind, c(trials, list(as_trials(!is_label & !is.na(cells), cells * NA))))
  trials <- trials[order(trials[, 1], -blame[trials[, 1:2, drop = FALSE]]), , drop = FALSE]
  trials <- trials[sequence(rle(trials[, 1])$lengths) <= tried_cells, , drop = FALSE]
  changed <- cells[trials[, 1], , drop = FALSE]
  changed[cbind(seq_len(nrow(trials)), trials[, 2])] <- trials[, 3]
  # Among many levels, one suits the row by chance. So a new label has a price for their number.
  log_levels <- c(double(number_count(screen)), log(lengths(screen$recipe$levels)))
  score <- cell_scores(screen, changed) - 2 * log_levels[trials[, 2]] / log(default_alpha)
  best <- order(trials[, 1], score)
  best <- best[!duplicated(trials[best, 1])]
  list(row = trials[best, 1], column = trials[best, 2], score = score[best])
}

# What the rest of the row leads one to expect of each cell, without the culprits. The first
# member whose values make the row ordinary is believed, or else the first with any.
expected_values <- function(screen, cells, is_culprit) {
  is_label <- col(cells) > number_count(screen)
  ask <- function(aside) {
    lapply(rev(member_cells(screen, replace(cells, aside, NA))), `[[`, "expected")
  }
  # A member needs a label to say which other level would suit the row.
  levels <- lapply(ask(is_culprit & !is_label), function(expected) {
    replace(expected, !is_label | (expected == cells & is_culprit), NA)
  })
  said <- c(levels, lapply(ask(is_culprit), within_range, screen))
  fill <- function(first, second) ifelse(is.na(first), second, first)
  is_odd <- function(values) cell_scores(screen, ifelse(is_culprit, values, cells)) > screen$cutoff
  expected <- Reduce(fill, said)
  for (other in if (any(is_odd(expected))) lapply(said[-1], fill, expected)) {
    rows <- is_odd(expected) & !is_odd(other)
    expected[rows, ] <- other[rows, ]
  }
  expected
}

# A straight line can run past what a column allows, such as a price below 0.
within_range <- function(expected, screen) {
  numbers <- seq_len(number_count(screen))
  ends <- function(side) rep(screen$basis$ranges[side, ], each = nrow(expected))
  expected[, numbers] <- pmin(pmax(expected[, numbers], ends(1)), ends(2))
  expected
}
