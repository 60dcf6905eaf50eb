# The member `ransac`: does the row break the relation that a two-sided formula states?
#
# It sees the screen's own table. Each variable of the formula, such as `log(x)`, is a column there.

ransac_member <- list(
  question = "row",
  fit = function(table, basis, threads) {
    if (!is.null(table$terms)) {
      data <- regression_data(table)
      unless_refused({
        suppressWarnings(suppressMessages(ransac(usable_formula(table$terms, names(data)), data)))
      })
    }
  },
  judge = function(model, table, basis, ...) {
    score <- judge(model, regression_data(table))$score
    structure(log_p_value(model, score), score = score)
  },
  cells = function(model, table, basis) {
    design <- new_design(model, regression_data(table), with_response = TRUE)
    found <- residual_cells(model, design, model$coefficients, is_inlier(model))
    found$expected[, 1] <- fitted_values(design, model$coefficients)
    columns <- match(column_names(table$values), colnames(found$blame))
    log_p <- log_p_value(model, judge(model, regression_data(table))$score)
    list(
      blame = -log_p * blame_shares(found$blame)[, columns, drop = FALSE],
      expected = found$expected[, columns, drop = FALSE]
    )
  }
)

# A variable such as poly(x, 2) has several columns.
regression_data <- function(table) {
  columns <- split(seq_len(ncol(table$values)), factor(table$variables, unique(table$variables)))
  data <- c(
    lapply(columns, function(j) unname(table$values[, j, drop = length(j) == 1])),
    table$categories
  )
  structure(data, row.names = .set_row_names(nrow(table$values)), class = "data.frame")
}

# The formula in the table's own names, without the terms whose variables the screen left out.
usable_formula <- function(terms, names) {
  variables <- names(attr(terms, "dataClasses"))
  if (!variables[1] %in% names) {
    abort("The response ", ticked(variables[1]), " was left out.")
  }
  uses <- lapply(seq_along(attr(terms, "term.labels")), function(j) {
    variables[attr(terms, "factors")[, j] > 0]
  })
  as_term <- function(used) {
    Reduce(function(left, right) call(":", left, right), lapply(used, as.name))
  }
  right <- c(
    lapply(Filter(function(used) all(used %in% names), uses), as_term),
    lapply(intersect(variables[attr(terms, "offset")], names), function(name) {
      call("offset", as.name(name))
    })
  )
  if (attr(terms, "intercept") == 0 || length(right) == 0) {
    right <- c(right, as.double(attr(terms, "intercept")))
  }
  stats::as.formula(call("~", as.name(variables[1]), sum_of(right)), asNamespace("stats"))
}
