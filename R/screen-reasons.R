# Why the screen flags a row. The member with the strongest evidence answers.

# A cell is wrong by itself if its normal score is beyond this, which has a chance
# of 1 in 10,000. Other cells are then judged without it.
wrong_score <- 3.9

# A category can take blame once its own p-value is below this.
blamed_alpha <- 0.05

# A cell is suspected if it misses its expected value by this normal score.
odd_score <- 3

# Two cells are both possible culprits if neither is 100 times likelier than the other.
rival_margin <- 2 * log(100)

#' @export
reasons.oddpoint_screen <- function(fit, rows, least, newdata) {
  screen <- current_screen(fit)
  table <- if (is.null(newdata)) screen$table else read_new_table(screen$recipe, newdata)
  log_p <- if (is.null(newdata)) {
    member_log_p(screen, rows)
  } else {
    lapply(judge_members(screen, newdata, table)$log_p, `[`, rows)
  }
  evidence <- do.call(cbind, log_p)
  strongest <- names(log_p)[max.col(replace(-evidence, is.na(evidence), -1), "first")]
  # A check names a cell and its expected value more surely than neighbours do.
  checks <- evidence[, !names(log_p) %in% names(screen$fits), drop = FALSE]
  is_checked <- rowSums(checks < log(default_alpha), na.rm = TRUE) > 0 & strongest != "ransac"
  strongest[is_checked | !strongest %in% names(screen$fits) | has_departed(table, rows)] <- "checks"
  found <- lapply(unique(strongest), function(name) {
    own <- rows[strongest == name]
    if (name == "checks") {
      return(reason_table(
        screen,
        with_departures(check_cells(screen, table, own), table, own),
        own,
        least
      ))
    }
    if (name == "ransac") {
      return(reasons(screen$fits$ransac, own, least, newdata))
    }
    member <- screen$fits[[name]]
    values <- table$values[own, , drop = FALSE]
    cells <- neighbour_cells(member, encode(member$recipe, list(values = values)), values, least)
    reason_table(screen, cells, own, least)
  })
  in_row_order(do.call(rbind, found), rows)
}

# The `blame`, `value` and `expected` value of each cell in these rows. Blame is a
# negative log chance, so numbers and categories can be compared.
check_cells <- function(screen, table, rows) {
  part <- table_rows(table, rows)
  cells <- list(value = as_cells(part), levels = lapply(part$categories, levels))
  cells$blame <- cells$expected <- array(0, dim(cells$value), dimnames(cells$value))
  numbers <- seq_len(ncol(part$values))
  model <- screen$model
  categories <- length(numbers) + seq_along(part$categories)
  if (!is.null(model$combinations)) {
    cells$blame[, categories] <- combination_blame(model$combinations, part$categories)
  }
  for (j in seq_along(categories)) {
    sizes <- tabulate(screen$table$categories[[j]])
    cells$expected[, categories[j]] <- likeliest_levels(
      model$combinations,
      part$categories,
      j,
      sizes
    )
  }
  if (length(numbers) == 0) {
    return(cells)
  }

  z <- apply_scaling(part$values, model$scaling)
  alone <- cpp_normal_scores(z, model$margins)
  if (is.null(model$relations)) {
    # Each cell is judged against its own column alone.
    cells$blame[, numbers] <- replace(alone^2 / 2, is.na(z), NA)
    cells$expected[, numbers] <- rep(model$scaling$origin, each = nrow(z))
    return(cells)
  }
  apart <- rows_apart(model, part)
  alone[unlist(apart), ] <- 0
  judged <- judge_categories(model, part)
  for (i in seq_along(judged)) {
    judged[[i]]$log_p[setdiff(unlist(apart), apart[[i]])] <- NA
  }
  has_wrong_cell <- rowSums(alone > wrong_score, na.rm = TRUE) > 0
  view <- best_views(model, judged, has_wrong_cell)
  for (i in unique(view)) {
    own <- which(view == i)
    ellipsoid <- model$relations
    levels <- NULL
    if (i > 0) {
      ellipsoid <- model$categories[[i]]
      seen <- lapply(judged[[i]], `[`, own)
      is_relabelled <- has_wrong_level(ellipsoid, seen) & !has_wrong_cell[own]
      levels <- ifelse(is_relabelled, seen$best_level, seen$levels)
      column <- categories[match(names(judged)[i], names(part$categories))]
      at <- cbind(own, column)[is_relabelled, , drop = FALSE]
      cells$blame[at] <- cells$blame[at] - seen$log_p[is_relabelled]
      cells$expected[at] <- match(levels[is_relabelled], ellipsoid$kept)
    }
    found <- number_cells(
      ellipsoid,
      z[own, , drop = FALSE],
      levels,
      alone[own, , drop = FALSE],
      model
    )
    cells$blame[own, numbers] <- found$blame
    cells$expected[own, numbers] <- found$expected
  }
  cells$expected[, numbers] <- within_columns(
    undo_scaling(cells$expected[, numbers, drop = FALSE], model$scaling),
    screen$table$values
  )
  cells
}

# The label is at fault if another level makes an odd row ordinary.
has_wrong_level <- function(ellipsoid, seen) {
  seen$best_level != seen$levels &
    seen$log_p < log(blamed_alpha) &
    distance_log_p(ellipsoid, seen$best_distance, seen$best_level) > log(default_alpha)
}

# For each row, the category whose ellipsoid explains it, or 0 for none. That is the
# one that finds it oddest or, if a cell is wrong by itself, the one that predicts best.
best_views <- function(model, judged, has_wrong_cell) {
  if (length(judged) == 0) {
    return(integer(length(has_wrong_cell)))
  }
  log_p <- do.call(cbind, lapply(judged, `[[`, "log_p"))
  volumes <- vapply(model$categories, `[[`, 1, "log_volume")
  merit <- matrix(model$ellipsoid$log_volume - volumes, nrow(log_p), ncol(log_p), byrow = TRUE)
  is_odd <- !has_wrong_cell & rowSums(log_p < log(blamed_alpha), na.rm = TRUE) > 0
  merit[is_odd, ] <- -log_p[is_odd, ]
  max.col(cbind(0, replace(merit, is.na(log_p), -1)), "first") - 1L
}

# A list of each cell's `blame` and `expected` value. One wrong cell spoils what the
# others are expected to be. So those that are wrong `alone` are set aside first, and
# then the culprit: the cell without which the row is least odd.
number_cells <- function(ellipsoid, z, levels, alone, model) {
  is_gap <- is.na(z)
  given <- function(aside) {
    placed <- place_rows(
      ellipsoid,
      replace(z, aside, NA),
      c("expected", "deviation"),
      levels,
      threads = 1
    )
    miss <- replace((z - placed$expected) / placed$deviation, is_gap, 0)
    residual <- replace(cpp_unstretch(miss, z, placed$expected, model$margins), is_gap, 0)
    score <- cpp_normal_scores(residual, model$relations$margins)
    list(
      expected = placed$expected,
      miss = miss^2 * !aside,
      blame = residual^2 / 2,
      is_odd = score > odd_score & !aside & !is_gap,
      left = rowSums((score^2 + alone^2) * !(aside | is_gap))
    )
  }
  is_wrong <- alone > wrong_score
  first <- given(is_wrong)
  # The suspects are the cell that misses most, and the odd cell that does.
  largest <- function(miss) miss == row_norms(miss, Inf) & miss > 0
  suspects <- list(largest(first$miss), largest(first$miss * first$is_odd))
  left <- lapply(suspects, function(suspect) given(is_wrong | suspect)$left)
  is_first <- left[[1]] < left[[2]] | rowSums(first$is_odd) == 0
  culprit <- (suspects[[1]] & is_first) | (suspects[[2]] & !is_first)
  second <- given(is_wrong | culprit)
  top <- row_norms(first$miss * culprit, Inf)
  is_rival <- first$is_odd & !culprit & abs(first$miss - top) <= rival_margin
  share <- pmin(first$miss, top) / pmax(first$miss, top)
  list(
    blame = replace(
      ifelse(is_rival, share * row_norms(second$blame * culprit, Inf), second$blame),
      is_gap,
      NA
    ),
    expected = ifelse(is_rival, first$expected, second$expected)
  )
}

# A straight line can run past what a column allows, such as a price below 0.
within_columns <- function(expected, x) {
  for (j in seq_len(ncol(x))) {
    expected[, j] <- pmin(pmax(expected[, j], min(x[, j], na.rm = TRUE)), max(x[, j], na.rm = TRUE))
  }
  expected
}
