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
  unique(c(if (inherits(data, "grouped_df")) setdiff(names(attr(data, "groups")), ".rows"), by))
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
    lapply(keys, function(key) {
      if (is.character(key)) {
        as_category(key)
      } else if (inherits(key, "POSIXlt")) {
        as.POSIXct(key)
      } else {
        key
      }
    }),
    by
  ))
}

# Keys match by value: a time in any zone, and a 64-bit number in all of its digits.
key_values <- function(key) {
  if (is.factor(key) || inherits(key, "integer64")) as.character(key) else as_plain_numbers(key)
}

# Numbers the rows of `keys`, in their sorted order. A gap is a value like any other.
number_groups <- function(keys) {
  ranks <- lapply(keys, function(key) {
    values <- key_values(key)
    distinct <- !duplicated(values)
    # A 64-bit key loses digits as a double, and its text then breaks the ties.
    sizes <- if (is.factor(key)) {
      key[distinct]
    } else {
      suppressWarnings(as_plain_numbers(key[distinct]))
    }
    as.double(match(values, values[distinct][order(sizes, values[distinct])]))
  })
  cpp_row_groups(do.call(cbind, unname(ranks)), no_scaling(length(keys)))
}

# For each row of `keys`, its row in `known`.
match_groups <- function(keys, known) {
  comparable <- function(key, like) {
    if (column_kind(key) != column_kind(like)) {
      as.character(key)
    } else if (inherits(like, "integer64") && !inherits(key, "integer64")) {
      as.character(bit64::as.integer64(key))
    } else {
      key_values(key)
    }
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

# `fit_one(part, rows)` fits the `part` that `read(input, data)` makes of these rows.
fit_groups <- function(method, input, fit_one, read = read_part) {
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
      suppressMessages(fit_one(read(input, data[rows, , drop = FALSE]), rows)),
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
    table = input[intersect(c("values", "categories"), names(input))]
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
    data[c(
      input$recipe$names,
      names(input$recipe$levels),
      names(input$recipe$constants),
      input[["time"]]
    )]
  } else {
    data[setdiff(names(data), setdiff(input$by, all.vars(input$formula)))]
  }
}

# `aside` names columns that are not to be judged.
read_part <- function(input, data, aside = NULL) {
  if (is.null(input$formula)) {
    read_input(data, by = aside, takes = input$takes, is_quiet = TRUE)
  } else {
    read_formula(input$formula, data, aside, input$takes)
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

first_group <- function(fit) fit$groups[[judged_groups(fit)[1]]]

note_ignored_groups <- function(by) {
  if (length(by) > 0) inform("The model ignores the groups of ", enumerate(ticked(by)), ".")
}
