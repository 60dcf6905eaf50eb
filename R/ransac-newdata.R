# New rows, for a regression.

# A list of the model matrix `x`, the `offset` and, if asked for, the `response`
# of all rows of `newdata`.
new_design <- function(fit, newdata, with_response = FALSE) {
  recipe <- fit$recipe
  newdata <- in_fitted_units(recipe, newdata)
  if (is.null(fit$terms)) {
    return(new_xy_design(fit, newdata, with_response))
  }
  terms <- terms_for(fit$terms, if (with_response) recipe$in_frame else recipe$in_frame[-1])
  found <- new_frame(terms, intersect(recipe$variables, all.vars(terms)), newdata)
  rows <- nrow(found)
  trials <- NULL
  if (with_response && !is.null(fit[["family"]])) {
    response <- new_response(fit, found[[1]])
    found[[1]] <- response$values
    trials <- response$trials
  }
  Map(check_same_kind, found, names(found), recipe$kinds[names(found)])
  found[names(recipe$levels)] <- Map(
    known_levels,
    found[names(recipe$levels)],
    recipe$levels,
    names(recipe$levels)
  )
  complete_rows(as.list(found))
  if (!is.null(fit[["curve"]])) {
    return(list(
      x = block_matrix(curve_blocks(fit, found), rows),
      response = if (with_response) as.vector(as_plain_numbers(found[[1]])),
      variables = found
    ))
  }

  # Variables that no term uses, and an absent response, get stand-ins.
  names <- names(attr(fit$terms, "dataClasses"))
  columns <- lapply(stats::setNames(names, names), function(name) {
    column <- found[[name]] %||% double(rows)
    was_number <- identical(attr(fit$terms, "dataClasses")[[name]], "numeric")
    if (was_number && all(is.na(column))) rep(NA_real_, rows) else column
  })
  frame <- structure(columns, row.names = seq_len(rows), class = "data.frame", terms = fit$terms)
  design <- design_blocks(fit$terms, frame, seq_along(frame), recipe$contrasts)
  if (!identical(design$names, fit$names)) {
    abort("`newdata` gives other terms than the fit's: ", enumerate(ticked(design$names)), ".")
  }
  list(
    x = block_matrix(design$blocks, rows),
    offset = as.vector(stats::model.offset(frame)),
    response = as.vector(as_plain_numbers(frame[[1]])),
    trials = trials
  )
}

new_response <- function(fit, response) {
  name <- response_name(fit)
  levels <- fit$recipe[["response_levels"]]
  if (!is.null(levels)) {
    return(list(values = as.double(known_levels(response, levels, name) != levels[1])))
  }
  found <- read_response(response, name, fit$family)
  if (is.numeric(found$values)) {
    check_response(found$values, name, fit$family, NULL)
  }
  found
}

# The expression for the weights, if it is made of the data's columns alone.
weights_recipe <- function(expression, data) {
  names <- all.vars(expression)
  if (length(names) > 0 && all(names %in% names(data))) expression
}

# The weights of new rows, or NULL if `newdata` lacks their columns.
new_weights <- function(fit, newdata) {
  expression <- fit$recipe[["weights"]]
  if (is.null(expression) || !all(all.vars(expression) %in% colnames(newdata))) {
    return(NULL)
  }
  weights <- evaluate_in_data(expression, formula_data(newdata), fit$terms, "weights")
  if (!is.null(weights)) check_weights(weights, NROW(weights))
}

# Without a formula, the response of new rows is their column `y`.
new_xy_design <- function(fit, newdata, with_response) {
  response <- response_name(fit)
  has_response <- response %in% colnames(newdata)
  if (with_response) {
    check_has_columns(newdata, response)
  }
  predictors <- if (has_response) {
    newdata[, colnames(newdata) != response, drop = FALSE]
  } else {
    newdata
  }
  x <- read_new_numbers(fit$recipe, predictors)
  complete_rows(list(x))
  list(
    x = block_matrix(list(NULL, x), nrow(x)),
    response = if (with_response) drop(read_new_numbers(list(names = response, width = 1), newdata))
  )
}

response_name <- function(fit) {
  if (is.null(fit$terms)) free_name("y", fit$names) else names(fit$recipe$kinds)[1]
}

known_levels <- function(column, levels, name) {
  new <- setdiff(as.character(column), c(levels, NA))
  if (length(new) > 0) {
    abort(
      "Column ",
      ticked(name),
      " of `newdata` has a level that the fit has not seen: ",
      enumerate(quoted(new)),
      "."
    )
  }
  factor(as.character(column), levels, exclude = if (!anyNA(levels)) NA)
}
