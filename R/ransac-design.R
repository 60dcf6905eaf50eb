# From a formula or from `x` and `y` to the numbers that a regression needs.
#
# A problem is a list of `blocks` (the predictors as vectors or matrices, with
# NULL for the intercept), their column `names`, the `response`, `offset` and
# `weights` of the `used` rows, and a `recipe` for new rows.

max_coefficients <- 2000

formula_problem <- function(formula, data, subset, weights, na_action, family = NULL) {
  if (length(formula) != 3) {
    abort("`formula` must have a response, as in `y ~ x`.")
  }
  frame <- model_frame(formula, data)
  frame <- without_empty_columns(frame, formula, data)
  note_total_row(formula, data)
  terms <- attr(frame, "terms")
  rows <- nrow(frame)
  check_size(rows, ncol(frame), "data")
  problem <- list(rows = rows, data = own_data(data, frame))
  frame <- filled_in(frame, subset, na_action)
  variables <- used_variables(frame)
  columns <- .subset(frame, variables)
  response <- read_response(columns[[1]], names(columns)[1], family)
  columns[[1]] <- response$values
  kinds <- vapply(columns, column_kind, "")
  check_regression_columns(columns, kinds, attr(terms, "variables")[variables + 1])
  if (!is.null(weights)) {
    weights <- check_weights(weights, rows)
  }
  if (!is.null(response$trials)) {
    weights <- (weights %||% 1) * response$trials
  }
  problem <- c(problem, choose_rows(c(columns, list(weights)), frame, subset, na_action))
  frame <- take_rows(frame, problem$used)
  problem$frame <- frame
  check_enough_rows(nrow(frame), 2, problem$data[intersect(names(problem$data), all.vars(terms))])
  levels <- factor_levels(.subset(frame, variables[is_category(kinds)]))
  for (name in names(levels)) {
    frame[[name]] <- with_levels(frame[[name]], levels[[name]])
  }
  design <- design_blocks(terms, frame, variables)
  c(
    problem,
    list(
      blocks = design$blocks,
      names = design$names,
      assign = design$assign,
      response = as.vector(as_plain_numbers(take_rows(response$values, problem$used))),
      binomial_trials = take_rows(response$trials, problem$used),
      offset = as.vector(stats::model.offset(frame)),
      weights = take_rows(weights, problem$used),
      terms = terms,
      recipe = list(
        in_frame = variables,
        variables = row_variables(terms, data, rows),
        levels = levels,
        contrasts = design$contrasts,
        kinds = kinds,
        response_levels = response$levels
      )
    )
  )
}

# A dot should not bring in a column that would wipe out every row.
without_empty_columns <- function(frame, formula, data) {
  if (!"." %in% all.vars(formula)) {
    return(frame)
  }
  is_empty <- vapply(unclass(frame), function(column) is.na(column[1]) && all(is.na(column)), NA)
  empty <- names(frame)[is_empty & !names(frame) %in% all.vars(formula)]
  if (length(empty) == 0 || nrow(frame) == 0) {
    return(frame)
  }
  inform("Left out ", enumerate(paste(ticked(empty), "(all missing)")), ".")
  model_frame(formula, plain_columns(data)[!distinct_names(names(data)) %in% empty])
}

# The response comes first. Text inside a call such as factor() is meant as it is.
check_regression_columns <- function(columns, kinds, expressions) {
  if (NCOL(columns[[1]]) != 1) {
    abort(
      "The response ",
      ticked(names(columns)[1]),
      " must be a single column.",
      hint = "For successes and failures, set `family = binomial()`."
    )
  }
  if (is_category(kinds[1]) && nlevels(factor(columns[[1]])) == 2) {
    abort(
      "The response ",
      ticked(names(columns)[1]),
      " must hold numbers, but it has two labels.",
      hint = "For a logistic regression, set `family = binomial()`."
    )
  }
  for (j in which(!is_quantity(kinds))) {
    if (j == 1 || !is_category(kinds[j])) {
      check_quantity(columns[[j]], names(columns)[j])
    } else if (is.name(expressions[[j]])) {
      check_not_numbers(columns[[j]], names(columns)[j], may_be_levels = TRUE)
    }
  }
}

factor_levels <- function(columns) {
  levels <- lapply(columns, function(column) levels(factor(column, exclude = NULL)))
  if (any(lengths(levels) < 2)) {
    abort(
      "Column ",
      ticked(names(levels)[lengths(levels) < 2][1]),
      " has only one level, so it cannot be a predictor."
    )
  }
  levels
}

with_levels <- function(column, levels) {
  if (identical(levels(column), levels)) column else factor(column, levels, exclude = NULL)
}

design_blocks <- function(terms, frame, variables, contrasts = NULL) {
  labels <- attr(terms, "term.labels")
  intercept <- attr(terms, "intercept") == 1
  factors <- attr(terms, "factors")
  columns <- unclass(frame)
  # Plain numeric terms go to the core as they are, which saves a copy.
  is_plain <- function(column) is.numeric(column) && is.null(attributes(column))
  if (all(attr(terms, "order") == 1)) {
    plain <- columns[match(labels, rownames(factors))]
    if (all(vapply(plain, is_plain, NA))) {
      return(list(
        blocks = c(if (intercept) list(NULL), unname(lapply(plain, as.double))),
        names = c(if (intercept) "(Intercept)", labels),
        assign = c(if (intercept) 0L, seq_along(labels))
      ))
    }
  }

  widths <- vapply(columns, function(column) max(nlevels(column) - 1, NCOL(column)), 1)
  check_coefficients(sum(apply(factors > 0, 2, function(uses) prod(widths[uses]))), nrow(frame))
  # model.matrix() would look at variables that no term uses.
  frame[setdiff(seq_along(frame), variables)] <- list(double(nrow(frame)))
  matrix <- with_context(
    stats::model.matrix(terms, frame, contrasts),
    "The model could not be set up"
  )
  complete_rows(list(matrix))
  list(
    blocks = if (intercept) list(NULL, matrix[, -1, drop = FALSE]) else list(matrix),
    names = colnames(matrix),
    assign = attr(matrix, "assign"),
    contrasts = attr(matrix, "contrasts")
  )
}

check_coefficients <- function(count, rows) {
  if (count > max_coefficients) {
    abort(
      "The model has ",
      counted(count, "coefficient"),
      ", and the limit is ",
      big_number(max_coefficients),
      ".",
      hint = "Leave out identifiers and other factors with very many levels."
    )
  }
  check_size(rows, count, "data")
}

xy_problem <- function(x, y, subset, weights, na_action, family = NULL) {
  input <- read_input(x)
  rows <- nrow(input$values)
  if (is.null(y)) {
    abort("`y` is missing.", hint = "Call `ransac(x, y)` or `ransac(y ~ x, data)`.")
  }
  y <- as_table(if (is.null(dim(y))) read_response(y, "y", family)$values else y, "y")
  if (is.data.frame(y)) {
    y <- read_input(y, "y")$values
  }
  if (nrow(y) != rows || ncol(y) != 1) {
    abort(
      "`y` must have one value for each of the ",
      counted(rows, "row"),
      " of `x`, not ",
      length(y),
      "."
    )
  }
  y <- outcome <- as.vector(y)
  if (may_fill_in(na_action) && (anyNA(y) || anyNA(input$values))) {
    table <- data.frame(y, input$values, row.names = own_row_names(input$data))
    table <- filled_in(table, subset, na_action)
    y <- table[[1]]
    input$values[] <- as.matrix(table[-1])
  }
  check_coefficients(ncol(input$values) + 1, rows)
  if (!is.null(weights)) {
    weights <- check_weights(weights, rows)
  }
  problem <- choose_rows(list(input$values, y = y, weights), input$data, subset, na_action)
  x <- take_rows(input$values, problem$used)
  check_enough_rows(nrow(x), 2, cbind(input$values, y = y))
  c(
    problem,
    list(
      rows = rows,
      data = input$data,
      outcome = outcome,
      recipe = input$recipe,
      blocks = list(NULL, x),
      names = c("(Intercept)", column_names(x)),
      assign = 0:ncol(x),
      response = take_rows(y, problem$used),
      weights = take_rows(weights, problem$used)
    )
  )
}

block_matrix <- function(blocks, rows) {
  blocks <- lapply(blocks, function(block) block %||% rep(1, rows))
  matrix(unlist(blocks, use.names = FALSE), rows, sum(vapply(blocks, NCOL, 1L)))
}

# The model matrix `x`, `offset` and `response` at some `positions` among the used rows, or at all.
# A curve also has its `variables`.
fitted_design <- function(fit, positions = NULL) {
  response <- take_rows(fit$response, positions)
  list(
    x = block_matrix(lapply(fit$blocks, take_rows, positions), length(response)),
    offset = take_rows(fit[["offset"]], positions),
    response = response,
    variables = if (!is.null(fit[["curve"]])) take_rows(fit$frame, positions)
  )
}
