# Numbers that act as levels: a rare 1 among 0s, one dose of five, or a payment that few make.
#
# The rows with such a value are a *minority*. They lie apart from the rest, so a member may find
# all of them odd. But an ordinary row is in the minority as often as its share says. So the chance
# of a score is at least that share times the chance of the score within the minority.

# A column with more values than this is a measurement, whose ties come from rounding.
max_numeric_levels <- 10

# These members judge a cell by its own column, or have their own model of the levels.
unswayed_members <- c("values", "combinations", "ransac")

# A list of minorities, each with its `column`, its `value`, its `share` of the rows, and a `tail`
# for each member that finds it odd. If it `is_rest`, it has the rows with any other value.
fit_minorities <- function(x, model, log_p) {
  swayed <- log_p[setdiff(names(log_p), unswayed_members)]
  column_values <- lapply(seq_len(ncol(x)), function(column) {
    if (column %in% model$mostly_tied) model$scaling$origin[column] else numeric_levels(x, column)
  })
  columns <- which(lengths(column_values) > 0)
  if (length(columns) == 0) {
    return(NULL)
  }
  odd_rows <- lapply(swayed, function(member) which(member < log(apart_alpha)))
  wrong_rows <- which(log_p$values < log(default_alpha))
  in_column <- function(column) {
    is_rest <- column %in% model$mostly_tied
    values <- column_values[[column]]
    kind <- if (is_rest) as.integer(x[, column] != values) else match(x[, column], values)
    sizes <- tabulate(kind, length(values))
    # Fewer odd rows than this would be a minority's own outliers.
    has_many <- function(rows) tabulate(kind[rows], length(values)) > (1 - trusted_share) * sizes
    is_odd <- matrix(vapply(odd_rows, has_many, logical(length(values))), length(values))
    # A value that is far out for its own column, such as a code for "missing", is no level.
    found <- which(sizes >= least_level_rows & rowSums(is_odd) > 0 & !has_many(wrong_rows))
    lapply(found, function(i) {
      tails <- lapply(swayed[is_odd[i, ]], function(member) fit_tail(-member[which(kind == i)]))
      list(
        column = column,
        value = values[i],
        is_rest = is_rest,
        share = sizes[i] / nrow(x),
        tails = tails
      )
    })
  }
  unlist(lapply(columns, in_column), recursive = FALSE)
}

# The values of a column, or NULL if they are too many to be levels. Most columns show
# that in their first rows.
numeric_levels <- function(x, column) {
  for (count in unique(c(min(10 * max_numeric_levels, nrow(x)), nrow(x)))) {
    values <- setdiff(x[seq_len(count), column], c(NA, NaN))
    if (length(values) > max_numeric_levels) {
      return(NULL)
    }
  }
  values
}

# Raises the members' `log_p` for the rows of `x` that are in a minority.
with_minorities <- function(log_p, minorities, x) {
  raised <- log_p
  for (minority in minorities) {
    rows <- which((x[, minority$column] == minority$value) != minority$is_rest)
    for (name in names(minority$tails)) {
      within <- tail_log_p(minority$tails[[name]], -log_p[[name]][rows])
      raised[[name]][rows] <- pmax(raised[[name]][rows], log(minority$share) + within)
    }
  }
  raised
}

minorities_text <- function(screen) {
  columns <- unique(vapply(screen[["model"]]$minorities, `[[`, 1, "column"))
  if (length(columns) > 0) {
    paste0(
      "a less common value of ",
      enumerate(column_names(screen$table$values, columns), "or"),
      " is not odd in itself"
    )
  }
}
