# Formulas, for all detectors.

# A model frame with every row of `data`, missing values included.
model_frame <- function(formula, data, name = "data") {
  if (!is.null(data) && !is.environment(data)) {
    data <- plain_columns(data)
  }
  if (!inherits(formula, "terms") && !is.environment(data)) {
    formula <- without_other_variables(formula, names(data))
  }
  if ("." %in% names(data) && "." %in% all.vars(formula)) {
    abort("Column `.` cannot be told from the dot in the formula.", hint = "Rename it.")
  }
  frame <- withCallingHandlers(
    stats::model.frame(formula, data, na.action = NULL),
    error = function(error) {
      # log() of numbers that were read as text fails with a poor message.
      for (column in intersect(all.vars(formula), names(data))) {
        if (is.character(data[[column]])) check_not_numbers(data[[column]], column)
      }
      missing <- Filter(
        function(name) is_absent(name, formula),
        setdiff(all.vars(formula), c(".", names(data)))
      )
      if (is.list(data) && length(missing) > 0) {
        refuse_missing_columns(missing, data, name)
      }
      abort("The formula could not be evaluated in `", name, "`: ", conditionMessage(error))
    }
  )
  if (is.data.frame(data) && length(frame) > 0 && NROW(.subset2(frame, 1)) != nrow(data)) {
    abort(
      "The formula's variables have ",
      counted(NROW(frame[[1]]), "row"),
      ", but `",
      name,
      "` has ",
      big_number(nrow(data)),
      "."
    )
  }
  frame
}

# A name such as `time` or `length` finds a function, which is no variable.
is_absent <- function(name, formula) {
  value <- get0(name, environment(formula) %||% baseenv())
  is.null(value) || is.function(value)
}

# Says so if the formula's variables end in a row of totals.
note_total_row <- function(formula, data) {
  names <- if ("." %in% all.vars(formula)) {
    names(data)
  } else {
    intersect(all.vars(formula), names(data))
  }
  doubt <- if (is.data.frame(data)) doubt_about_total(.subset(data, names))
  if (!is.null(doubt)) inform(doubt)
}

# The argument that decides the method: the formula, if a pipe has put the data before it.
formula_or_first <- function(x, ...) {
  unnamed <- match("", c(...names() %||% character(...length()), ""))
  is_table <- is.list(x) || is.matrix(x)
  if (is_table && unnamed <= ...length() && inherits(...elt(unnamed), "formula")) {
    ...elt(unnamed)
  } else {
    x
  }
}

# Arithmetic on these classes would round or refuse, so they go in as doubles.
plain_columns <- function(data) {
  for (j in seq_along(data)) {
    column <- .subset2(data, j)
    if (
      inherits(column, c("integer64", "haven_labelled", "labelled")) &&
        column_kind(column) == "number"
    ) {
      data[[j]] <- as_plain_numbers(column)
    } else if (isS4(column) && column_kind(column) == "duration") {
      data[[j]] <- .difftime(as_plain_numbers(column), "secs")
    }
  }
  names <- distinct_names(names(data))
  if (identical(names, names(data))) data else stats::setNames(data, names)
}

formula_data <- function(data, name = "data") {
  if (is.null(data) || is.environment(data) || (is.list(data) && !is.object(data))) {
    return(data)
  }
  data <- as_table(data, name)
  if (is.data.frame(data)) data else as.data.frame(data)
}

# The frame's columns that some term uses: not `id` in `~ . - id`.
used_variables <- function(frame) {
  terms <- attr(frame, "terms")
  factors <- attr(terms, "factors")
  used <- if (length(factors) > 0) rowSums(factors) > 0 else logical(ncol(frame))
  used[c(attr(terms, "response"), attr(terms, "offset"))] <- TRUE
  which(used)
}

sum_of <- function(terms) Reduce(function(left, right) call("+", left, right), terms)

# Terms that ask `newdata` for these variables alone.
terms_for <- function(terms, which) {
  variables <- as.list(attr(terms, "variables"))[-1][which]
  # A response such as `a / b` would mean something else on the right.
  is_response <- which == attr(terms, "response")
  sides <- c(variables[is_response], sum_of(c(1, variables[!is_response])))
  narrowed <- stats::terms(stats::as.formula(as.call(c(quote(`~`), sides)), environment(terms)))
  attr(narrowed, "predvars") <- attr(terms, "predvars")[c(1, which + 1)]
  narrowed
}

# The formula's counterpart to read_input(). A dot brings in the kinds of column that
# the reader `takes`. Only a reader of whole tables accepts a response.
read_formula <- function(formula, data, by = NULL, takes = quantity_kinds) {
  # A pipe puts the data first.
  if (!inherits(formula, "formula")) {
    return(read_formula(data, formula, by, takes))
  }
  is_whole <- "factor" %in% takes
  if (length(formula) == 3 && !is_whole) {
    abort(
      "The formula must be one-sided, like `~ a + b`.",
      hint = "To model a response, use ransac() or screen_outliers()."
    )
  }
  by <- group_names(data, by)
  data <- formula_data(data)
  if (length(by) > 0) {
    if (!is.data.frame(data)) {
      abort("`by` needs a data frame as `data`.")
    }
    check_has_columns(data, by, "data")
  }
  frame <- model_frame(formula, data)
  columns <- as.list(frame)[used_variables(frame)]
  columns <- columns[!names(columns) %in% by]
  if (length(columns) == 0) {
    abort("The formula names no column.")
  }
  if (nrow(frame) == 0) {
    abort("`data` has no rows.")
  }
  # With a dot, R's terms list every column, so the named ones come from the formula itself.
  is_dotted <- "." %in%
    all.vars(formula) &
    names(columns) %in% setdiff(names(data), all.vars(formula))
  named <- names(columns)[!is_dotted]
  is_label <- vapply(
    columns,
    function(column) is_category(column_kind(column)) && NCOL(column) == 1,
    NA
  )
  if (is_whole) {
    columns <- usable_columns(columns, "data", takes, named)
  } else if ("." %in% all.vars(formula)) {
    labels <- columns[is_label & !is_dotted]
    columns <- usable_columns(columns[!is_label | is_dotted], "data", takes)
    columns[names(labels)] <- labels
  } else {
    note_total_row(formula, data)
  }
  for (name in if (!is_whole) intersect(named, names(columns))) {
    if (!is_label[[name]]) {
      check_quantity(columns[[name]], name)
    } else if (name %in% names(data)) {
      check_not_numbers(columns[[name]], name, may_be_levels = TRUE)
    }
  }
  input <- input_from_columns(columns, own_data(data, frame), by, takes)
  input$formula <- formula
  input$regression <- if (length(formula) == 3) attr(frame, "terms")
  input$recipe$terms <- terms_for(attr(frame, "terms"), match(names(columns), names(frame)))
  input$recipe$variables <- row_variables(input$recipe$terms, data, nrow(frame))
  input
}

check_quantity <- function(column, name) {
  kind <- column_kind(column)
  if (is_category(kind)) {
    check_not_numbers(column, name)
  }
  if (!is_quantity(kind)) {
    abort(
      "Column ",
      ticked(name),
      " must hold numbers or dates, but its type is ",
      kind,
      ".",
      hint = "Convert it, or leave it out."
    )
  }
}

own_data <- function(data, frame) {
  if (is.data.frame(data)) data else `attr<-`(frame, "terms", NULL)
}

# The names in a formula that have a value per row, unlike `k` in poly(x, k).
# New data must supply them, or a stale copy in the workspace would be used.
row_variables <- function(terms, data, rows) {
  names <- all.vars(attr(terms, "variables"))
  is_inside <- names %in% names(data)
  if (all(is_inside)) {
    names
  } else {
    names[is_inside | names %in% names(outside_variables(names[!is_inside], terms, rows))]
  }
}

# The variables of these `names` in the environment of the `formula`, if they have a value per row.
outside_variables <- function(names, formula, rows) {
  values <- lapply(stats::setNames(nm = names), get0, environment(formula))
  Filter(function(value) NROW(value) == rows, values)
}

# Arguments such as `weights = w` are looked up as the formula's variables are.
evaluate_in_data <- function(expression, data, formula, name) {
  if (!is.language(expression)) {
    return(expression)
  }
  with_context(
    eval(expression, formula_data(data), environment(formula)),
    paste0("`", name, "` could not be evaluated")
  )
}
