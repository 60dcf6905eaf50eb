# Curves: formulas that are not linear in their parameters, as for nls().
#
# A `curve` is a list of the `formula`, the `start` that gives the parameters their names and
# lengths, any `constants` from the data, and the parameters of a rough `pilot` fit. The pilot's
# values are the one predictor by which the noise can grow.

# The self-starting function of a formula, or NULL.
self_starter <- function(formula) {
  model <- formula[[length(formula)]]
  found <- if (is.call(model)) {
    tryCatch(eval(model[[1]], environment(formula)), error = function(error) NULL)
  }
  if (inherits(found, "selfStart")) found
}

parameter_names <- function(formula, start) {
  if (is.null(start)) {
    starter <- self_starter(formula)
    call <- with_context(match.call(starter, formula[[length(formula)]]), "`formula` is not valid")
    return(unlist(lapply(as.list(call)[attr(starter, "pnames")], all.vars), use.names = FALSE))
  }
  if (!rlang::is_named(start) || !is.numeric(unlist(start)) || !all(is.finite(unlist(start)))) {
    abort("`start` must give each parameter a name and a number, as in `list(a = 1, b = 0.5)`.")
  }
  unused <- setdiff(names(start), all.vars(formula[[length(formula)]]))
  if (length(unused) > 0) {
    abort("`start` has ", enumerate(ticked(unused)), ", which the curve does not use.")
  }
  names(start)
}

# Names that are neither data nor parameters. In a formula with arithmetic, they may lack a start.
check_no_unknowns <- function(formula, data, parameters = NULL) {
  model <- formula[[length(formula)]]
  is_curved <- !is.null(parameters) || any(c("*", "/", "^", "exp") %in% all.names(model))
  if (!is_curved || any(c("$", "function") %in% all.names(model))) {
    return(invisible())
  }
  unknown <- setdiff(all.vars(model), c(".", names(data), parameters))
  unknown <- Filter(function(name) is_absent(name, formula), unknown)
  if (length(unknown) > 0) {
    example <- paste0("`start = list(", unknown[1], " = 1)`.")
    hint <- paste("A parameter of a curve needs a value in `start`, as in", example)
    refuse_missing_columns(unknown, data, "data", hint)
  }
}

# The rows are read as for a linear model of the curve's variables.
curve_problem <- function(formula, start, data, subset, weights, na_action) {
  parameters <- parameter_names(formula, start)
  check_no_unknowns(formula, data, parameters)
  if (length(formula) != 3) {
    abort("`formula` must have a response, as in `y ~ a * exp(b * x)`.")
  }
  rows <- NROW(evaluate_in_data(formula[[2]], data, formula, "formula"))
  names <- setdiff(all.vars(formula[[3]]), parameters)
  values <- lapply(lapply(names, as.name), evaluate_in_data, data, formula, "formula")
  is_per_row <- vapply(values, NROW, 1) == rows
  reading <- formula
  reading[[3]] <- sum_of(c(1, lapply(names[is_per_row], as.name)))
  problem <- formula_problem(reading, data, subset, weights, na_action)
  constants <- stats::setNames(values, names)[!is_per_row]
  formula <- without_other_variables(formula, c(names, parameters))
  problem$curve <- list(formula = formula, start = as.list(start), constants = constants)
  for (name in names(problem$recipe$levels)) {
    problem$frame[[name]] <- with_levels(problem$frame[[name]], problem$recipe$levels[[name]])
  }
  problem
}

# A function of the parameters that gives the curve on the `variables`, and with `gradient` its
# derivatives too, all in one vector.
curve_function <- function(curve, variables) {
  model <- curve$formula[[3]]
  scope <- list2env(c(curve$constants, variables), parent = environment(curve$formula))
  names <- names(curve$start)
  places <- split(seq_along(unlist(curve$start)), rep(factor(names, names), lengths(curve$start)))
  # A self-starting model usually brings its own derivatives.
  has_gradient <- !is.null(self_starter(curve$formula))
  function(parameters, gradient = FALSE) {
    for (name in names) {
      assign(name, parameters[places[[name]]], scope)
    }
    values <- if (has_gradient || !gradient) eval(model, scope)
    slopes <- if (gradient) attr(values, "gradient")
    if (gradient && !identical(dimnames(slopes)[[2]], names)) {
      values <- stats::numericDeriv(model, names, scope)
      slopes <- attr(values, "gradient")
    }
    as.double(c(values, slopes))
  }
}

# The curve and, with `gradient`, its derivatives as columns. An incomplete row gets NA.
curve_values <- function(curve, parameters, variables, gradient = FALSE) {
  known <- which(stats::complete.cases(variables))
  found <- if (length(known) > 0) {
    at <- curve_function(curve, take_rows(variables, known))
    with_context(
      suppressWarnings(at(unname(parameters), gradient)),
      "The curve could not be evaluated"
    )
  }
  values <- matrix(NA_real_, nrow(variables), 1 + gradient * length(parameters))
  values[known, ] <- found
  if (gradient) values[, -1, drop = FALSE] else values[, 1]
}

# The columns that the noise follows: the pilot's values and, where the band is centred on them,
# their distance from the fit. `model` has the `curve`, the `noise` and the `coefficients`.
curve_blocks <- function(model, variables) {
  values <- cbind(curve_values(model$curve, model$curve$pilot, variables))
  if (!is.null(model$noise[["centre"]])) {
    values <- cbind(values, values - curve_values(model$curve, model$coefficients, variables))
  }
  list(NULL, replace(values, !is.finite(values), 0))
}
