# Missing and impossible values, and the complete rows that are left.

# The rows without a missing value, or NULL if that is all of them. `blocks`
# is a named list of vectors and matrices.
complete_rows <- function(blocks) {
  incomplete <- FALSE
  for (i in seq_along(blocks)) {
    block <- blocks[[i]]
    if (is.double(block)) {
      largest <- cpp_largest_magnitude(block)
      if (!is.na(largest) && largest < 1e60) {
        next
      }
      check_range(block, names(blocks)[i])
    }
    if (anyNA(block)) incomplete <- incomplete | !stats::complete.cases(block)
  }
  if (any(incomplete)) which(!incomplete)
}

check_range <- function(block, name) {
  values <- as.matrix(unclass(block))
  if (nzchar(name %||% "")) {
    colnames(values) <- rep(name, ncol(values))
  }
  for (j in which(colSums(abs(values) >= 1e60, na.rm = TRUE) > 0)) {
    column <- values[, j]
    row <- which.max(abs(column))
    size <- abs(column[row])
    if (size > 1e300 || size > 1e100 * typical_size(column)) {
      abort(
        "Column ",
        ticked(column_names(values, j)),
        " has ",
        if (is.finite(size)) "a value too large to compute with" else "an infinite value",
        ": row ",
        row,
        " is ",
        format(column[row]),
        ".",
        hint = "Set it to NA if it stands for a missing value."
      )
    }
  }
}

typical_size <- function(column) stats::median(abs(column[column != 0]), na.rm = TRUE)

# Losing more than this share of the rows to gaps is worth a message.
notable_loss <- 0.1

# Adds `x`, a detector's matrix of the complete rows, and `used`, their row numbers.
complete_input <- function(input, least, weights = NULL) {
  x <- encode(input$recipe, input)
  input$rows <- nrow(x)
  input$used <- complete_rows(list(x, weights))
  input$x <- take_rows(x, input$used)
  check_enough_rows(nrow(input$x), least, x)
  if (!is.null(input$used) && anyNA(x)) {
    input$gaps <- costliest_column(x)
    if (nrow(input$x) < (1 - notable_loss) * input$rows) {
      inform(
        counted(input$rows - nrow(input$x), "incomplete row"),
        " cannot be scored. ",
        gaps_text(input$gaps),
        " screen_outliers() scores them on their other columns."
      )
    }
  }
  input
}

costliest_column <- function(columns) {
  gaps <- colSums(is.na(columns))
  list(
    name = names(gaps)[which.max(gaps)] %||% column_names(columns, which.max(gaps)),
    count = max(gaps, 0)
  )
}

gaps_text <- function(gaps) {
  paste0("Column ", ticked(gaps$name), " has ", counted(gaps$count, "missing value"), ".")
}

check_enough_rows <- function(complete, least, columns) {
  if (complete < least) {
    abort(
      "At least ",
      counted(least, "complete row"),
      " are needed, but the data has ",
      complete,
      ".",
      hint = if (anyNA(columns)) gaps_text(costliest_column(columns))
    )
  }
}
