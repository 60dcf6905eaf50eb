# The p-values of the screen's members, and how they are combined.

fit_log_p <- function(fits, scores = lapply(fits, `[[`, "score")) Map(log_p_value, fits, scores)

# Each member's log p-values for the fitted `rows`, or for all.
member_log_p <- function(screen, rows = NULL) {
  scores <- lapply(screen$fits, function(member) take_rows(member$score, rows))
  log_p <- c(fit_log_p(screen$fits, scores), lapply(screen[["checks"]], take_rows, rows))
  within_kinds(log_p, screen[["model"]], table_rows(screen[["table"]], rows))
}

# Allows for the rows that are a kind of their own: a level apart, or a column's minority.
within_kinds <- function(log_p, model, table) {
  with_minorities(without_levels_apart(log_p, model, table), model$minorities, table$values)
}

# The members that see only numbers have no say on a row in a level apart.
without_levels_apart <- function(log_p, model, table) {
  rows <- unlist(rows_apart(model, table), use.names = FALSE)
  if (length(rows) > 0) {
    silent <- setdiff(names(log_p), c("categories", "combinations", "ransac"))
    log_p[silent] <- lapply(log_p[silent], replace, rows, NA)
  }
  log_p
}

# The core ranks rows best, so it weighs twice as much as all other members together.
combined_log_p <- function(log_p) {
  harmonic_mean(log_p, ifelse(names(log_p) == "core", 2 * max(length(log_p) - 1, 1), 1))
}

# A detector shows its own score, and a check its p-value on the screen's scale.
member_columns <- function(screen, scores, log_p) {
  checks <- lapply(log_p[setdiff(names(log_p), names(scores))], `/`, log(default_alpha))
  flags <- c(Map(is_flagged, screen$fits, scores), lapply(checks, `>`, 1))
  has_say <- lapply(log_p[names(flags)], Negate(is.na))
  votes <- Reduce(`+`, Map(`&`, flags, has_say), 0L)
  c(scores, checks, list(votes = replace(votes, !Reduce(`|`, has_say), NA)))
}

# A list of the detectors' `scores` and all members' `log_p`, for new rows.
judge_members <- function(screen, newdata, table, threads = NULL, ...) {
  complete_rows(list(table$values))
  numbers <- structure(list(values = table$values), class = "oddpoint_table")
  densities <- screen$fits[names(screen$fits) != "ransac"]
  if (length(densities) > 0) {
    numbers$encoded <- encode(densities[[1]]$recipe, table, threads)
  }
  scores <- lapply(densities, function(member) judge(member, numbers, threads = threads, ...)$score)
  if (!is.null(screen$fits$ransac)) {
    scores$ransac <- judge(
      screen$fits$ransac,
      without_new_levels(screen$fits$ransac, newdata)
    )$score
  }
  checks <- c(
    corrected(screen$model, number_checks(screen$model, table$values, threads = threads)),
    category_checks(screen$model, table, within_log_p(screen$model, table, threads = threads))
  )
  list(
    scores = scores,
    log_p = within_kinds(c(fit_log_p(screen$fits, scores), checks), screen$model, table)
  )
}

# A regression refuses a new level, which the screen flags instead.
without_new_levels <- function(regression, newdata) {
  for (name in intersect(names(regression$recipe$levels), names(newdata))) {
    is.na(newdata[[name]]) <- !newdata[[name]] %in% regression$recipe$levels[[name]]
  }
  newdata
}
