# What a grouped fit supplies to the methods that all fits share.

#' @export
result_columns.oddpoint_grouped <- function(fit, newdata = NULL, ...) {
  members <- group_members(fit, newdata)
  asked <- groups_to_ask(fit, members)
  parts <- lapply(asked, function(i) {
    result_columns(fit$groups[[i]], new_part(fit, newdata, members[[i]]), ...)
  })
  names <- unique(unlist(lapply(parts[order(-lengths(parts))], names)))
  lapply(stats::setNames(names, names), function(name) {
    gather_groups(lapply(parts, `[[`, name), members[asked], NROW(newdata %||% fit$group))
  })
}

#' @export
reasons.oddpoint_grouped <- function(fit, rows, least, newdata) {
  members <- suppressMessages(group_members(fit, newdata))
  group <- gather_groups(
    Map(rep, seq_along(members), lengths(members)),
    members,
    NROW(newdata %||% fit$group)
  )[rows]
  found <- lapply(unique(group), function(i) {
    own <- members[[i]]
    part <- reasons(
      fit$groups[[i]],
      match(rows[group == i], own),
      least,
      new_part(fit, newdata, own)
    )
    part$row <- own[part$row]
    part
  })
  in_row_order(do.call(rbind, found), rows)
}

# The groups' scores cannot be compared. So this gives the fit a screen's scores,
# which follow from the p-values.
pooled <- function(fit) {
  level <- fit$cutoff_rule$level %||% default_alpha
  fit[c("score", "cutoff", "group")] <- list(
    fit$log_p / log(default_alpha),
    log(level) / log(default_alpha),
    NULL
  )
  structure(fit, class = c("oddpoint_screen", "oddpoint"))
}

# A rule on scores holds in each group. Any other is one p-value for all groups.
set_group_cutoffs <- function(fit, given) {
  rule <- list(by = names(given))
  if (!rule$by %in% c("score", "density")) {
    common <- do.call(set_cutoff, c(list(pooled(fit)), given))
    rule <- common$cutoff_rule
    rule$level <- default_alpha^common$cutoff
  }
  if (!is.null(rule$level)) {
    given <- if (rule$level >= 1) list(score = -Inf) else list(alpha = max(rule$level, 1e-300))
  }
  for (i in judged_groups(fit)) {
    fit$groups[[i]] <- do.call(set_cutoff, c(list(fit$groups[[i]]), given))
  }
  fit$cutoff <- group_cutoffs(fit$groups)
  fit$cutoff_rule <- rule
  fit
}

#' @export
overview.oddpoint_grouped <- function(fit) {
  list(
    title = paste(overview(first_group(fit))$title, "by group"),
    facts = c(column_facts(fit, fit$table$values), group_facts(fit))
  )
}

group_facts <- function(fit) {
  c(
    Groups = paste(big_number(length(fit$groups)), "of", enumerate(fit$by)),
    `Not judged` = if (length(fit$left_out) > 0) left_out_text(fit$left_out)
  )
}

#' @export
settings.oddpoint_grouped <- function(fit) {
  list(cutoff = NA_real_, groups = length(fit$groups), judged = length(judged_groups(fit)))
}

#' @export
parts.oddpoint_grouped <- function(fit) group_table(fit, parts)

# The tables that `describe` makes of the groups' fits, below each other and beside their keys.
group_table <- function(fit, describe) {
  found <- lapply(unname(fit$groups[judged_groups(fit)]), describe)
  keys <- fit$keys[rep(judged_groups(fit), vapply(found, nrow, 1L)), , drop = FALSE]
  `rownames<-`(add_columns(keys, do.call(rbind, found)), NULL)
}

#' @export
views.oddpoint_grouped <- function(fit) {
  own <- views(first_group(fit))
  views <- c(list(data = plot_groups), lapply(own[names(own) != "data"], in_one_group))
  # These views show all groups in one picture.
  shared <- intersect(names(own), c("series", "cells"))
  c(own[shared], views[!names(views) %in% shared])
}

# The rows of each group, among the fitted rows or in `newdata`.
group_members <- function(fit, newdata = NULL) {
  group <- fit$group
  if (!is.null(newdata)) {
    keys <- key_columns(as_table(newdata, "newdata"), fit$by, "newdata")
    group <- match_groups(keys, fit$keys)
    if (anyNA(group)) {
      inform(
        "Not judged, as the fit has no such group: ",
        enumerate(quoted(unique(group_labels(keys[is.na(group), , drop = FALSE])))),
        "."
      )
    }
  }
  unname(split(seq_along(group), factor(group, seq_along(fit$groups))))
}

new_part <- function(fit, newdata, rows) {
  if (!is.null(newdata)) take_rows(as_table(newdata, "newdata"), rows)
}

# The judged groups that have `members`. The first is always asked, as it gives the results their
# names and types even where there are no rows.
groups_to_ask <- function(fit, members) {
  judged <- judged_groups(fit)
  intersect(judged, c(judged[1], which(lengths(members) > 0)))
}
