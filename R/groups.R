# One fit for each group of rows, presented as a single fit.
#
# A grouped fit has the names `by`, a data frame of the groups' `keys`, each row's
# `group`, and a fit or NULL for each in `groups`. Scores and cutoffs are each
# group's own, so rows of different groups are compared by their `log_p`.

# In fewer rows, nothing can be told from chance.
least_group_rows <- 5

# The names of the grouping columns, from `by` and from dplyr's group_by().
group_names <- function(data, by = NULL) {
  by <- with_context(by, "`by` must be the names of columns, in quotes")
  if (!is.null(by) && (!is.character(by) || anyNA(by))) {
    abort("`by` must be the names of columns, not ", describe(by), ".")
  }
  union(if (inherits(data, "grouped_df")) setdiff(names(attr(data, "groups")), ".rows"), by)
}

key_columns <- function(data, by, name) {
  data <- as.data.frame(data)
  check_has_columns(data, by, name)
  keys <- .subset(data, match(by, distinct_names(names(data))))
  for (j in seq_along(keys)) {
    if (!is.null(dim(keys[[j]])) || !column_kind(keys[[j]]) %in% all_kinds) {
      abort("Column ", ticked(by[j]), " cannot define groups, as it is not a plain vector.")
    }
  }
  list2DF(stats::setNames(
    lapply(keys, function(key) if (is.character(key)) as_category(key) else key),
    by
  ))
}

# Numbers the rows of `keys`, in their sorted order. A gap is a value like any other.
number_groups <- function(keys) {
  ranks <- lapply(keys, function(key) as.double(match(key, sort(unique(key), na.last = TRUE))))
  cpp_row_groups(do.call(cbind, unname(ranks)), no_scaling(length(keys)))
}

# For each row of `keys`, its row in `known`.
match_groups <- function(keys, known) {
  comparable <- function(key, like) {
    if (is.numeric(key) && is.numeric(like)) as.double(key) else as.character(key)
  }
  codes <- function(table) {
    do.call(
      cbind,
      unname(Map(
        function(key, like, other) {
          as.double(match(comparable(key, other), comparable(like, other), 0))
        },
        table,
        known,
        keys
      ))
    )
  }
  match_rows(codes(keys), codes(known))
}

group_labels <- function(keys) do.call(paste, c(unname(lapply(keys, as.character)), sep = ", "))

# `fit_one(part, rows)` fits the input `part`, which holds these rows.
fit_groups <- function(method, input, fit_one) {
  keys <- key_columns(input$data, input$by, "data")
  group <- number_groups(keys)
  members <- unname(split(seq_along(group), group))
  keys <- keys[vapply(members, `[`, 1L, 1), , drop = FALSE]
  rownames(keys) <- NULL
  labels <- group_labels(keys)
  data <- group_data(input)
  groups <- lapply(members, function(rows) {
    if (length(rows) < least_group_rows) {
      return(paste("It has fewer than", least_group_rows, "rows."))
    }
    # What was left out has been said once, for all groups.
    tryCatch(
      suppressMessages(fit_one(read_part(input, data[rows, , drop = FALSE]), rows)),
      oddpoint_error = conditionMessage
    )
  })
  names(groups) <- labels
  is_judged <- vapply(groups, is.list, NA)
  left_out <- unlist(groups[!is_judged])
  if (!any(is_judged)) {
    largest <- which.max(lengths(members))
    abort(
      "No group could be judged. The largest is ",
      quoted(labels[largest]),
      ". ",
      groups[[largest]]
    )
  }
  if (length(left_out) > 0) {
    inform("Not judged: ", left_out_text(left_out))
  }
  groups[!is_judged] <- list(NULL)
  model <- list(
    by = input$by,
    keys = keys,
    group = group,
    groups = groups,
    left_out = left_out,
    table = input[c("values", "categories")]
  )
  gather <- function(part) {
    gather_groups(lapply(groups, function(fit) if (!is.null(fit)) part(fit)), members)
  }
  model$log_p <- gather(function(fit) log_p_value(fit, fit$score))
  input$rows <- length(group)
  fit <- new_fit(method, input, gather(function(fit) fit$score), group_cutoffs(groups), model)
  structure(fit, class = c("oddpoint_grouped", class(fit)))
}

# The columns that the groups' fits read.
group_data <- function(input) {
  data <- stats::setNames(input$data, distinct_names(names(input$data)))
  if (is.null(input$formula)) {
    data[c(input$recipe$names, names(input$recipe$levels), names(input$recipe$constants))]
  } else {
    data[setdiff(names(data), setdiff(input$by, all.vars(input$formula)))]
  }
}

read_part <- function(input, data) {
  if (is.null(input$formula)) {
    read_input(data, takes = input$takes)
  } else {
    read_formula(input$formula, data, takes = input$takes)
  }
}

# `reasons` is named by the groups or members that were left out.
left_out_text <- function(reasons, show = quoted) {
  names <- split(show(names(reasons)), factor(reasons, unique(reasons)))
  lines <- paste0(vapply(names, enumerate, ""), ": ", sub("\n.*", "", names(names)))
  paste(c(utils::head(lines, 5), if (length(lines) > 5) "..."), collapse = " ")
}

# One value for each row, from a vector or NULL for each group.
gather_groups <- function(parts, members, rows = sum(lengths(members))) {
  is_there <- !vapply(parts, is.null, NA)
  restore_rows(unlist(parts[is_there], use.names = FALSE), unlist(members[is_there]), rows)
}

group_cutoffs <- function(groups) vapply(groups, function(fit) fit$cutoff %||% NA_real_, 1)

judged_groups <- function(fit) which(!vapply(fit$groups, is.null, NA))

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

#' @export
result_columns.oddpoint_grouped <- function(fit, newdata = NULL, ...) {
  members <- group_members(fit, newdata)
  # The first group gives the columns their names and types, even if it has no rows.
  asked <- intersect(judged_groups(fit), c(judged_groups(fit)[1], which(lengths(members) > 0)))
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

# The fit as if its score were the evidence, which is on one scale for all groups.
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
    title = paste(overview(fit$groups[[judged_groups(fit)[1]]])$title, "by group"),
    facts = c(
      column_facts(fit, fit$table$values),
      Groups = paste(big_number(length(fit$groups)), "of", enumerate(fit$by)),
      `Not judged` = if (length(fit$left_out) > 0) left_out_text(fit$left_out)
    )
  )
}

#' @export
settings.oddpoint_grouped <- function(fit) {
  list(cutoff = NA_real_, groups = length(fit$groups), judged = length(judged_groups(fit)))
}

#' @export
parts.oddpoint_grouped <- function(fit) {
  found <- lapply(unname(fit$groups[judged_groups(fit)]), parts)
  keys <- fit$keys[rep(judged_groups(fit), vapply(found, nrow, 1L)), , drop = FALSE]
  `rownames<-`(add_columns(keys, do.call(rbind, found)), NULL)
}

#' @export
views.oddpoint_grouped <- function(fit) {
  own <- views(fit$groups[[judged_groups(fit)[1]]])
  c(list(data = plot_groups), lapply(own[names(own) != "data"], in_one_group))
}

# ransac() has no groups of its own, as a formula can say the same.
note_ignored_groups <- function(data, formula) {
  by <- setdiff(group_names(data), all.vars(formula))
  if (length(by) == 0) {
    return(invisible())
  }
  if (!inherits(formula, "formula") || length(formula) != 3) {
    formula <- y ~ x
  }
  right <- Reduce(
    function(left, name) call("*", left, call("factor", as.name(name))),
    by,
    call("(", formula[[3]])
  )
  inform(
    "The regression ignores the groups of ",
    enumerate(ticked(by)),
    ". For a fit within each, use ",
    deparse1(call("~", formula[[2]], right)),
    "."
  )
}
