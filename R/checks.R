# Argument checks. Each returns the value, ready for use.

# `open` says which ends of the range are excluded.
check_numbers <- function(
  value,
  name,
  low = -Inf,
  high = Inf,
  open = c(FALSE, FALSE),
  whole = FALSE,
  single = FALSE
) {
  shown <- value
  if (is.numeric(value) && (!single || length(value) == 1)) {
    value <- as.double(value)
    fits <- !is.na(value) &
      value >= low &
      value <= high &
      !(open[1] & value == low) &
      !(open[2] & value == high) &
      (!whole | value == round(value))
    if (all(fits)) {
      return(value)
    }
    shown <- value[!fits][1]
  }
  bounds <- c(
    if (low > -Inf) paste(if (open[1]) "above" else "at least", big_number(low)),
    if (high < Inf) paste(if (open[2]) "below" else "at most", big_number(high)),
    if (high == Inf && open[2]) "finite"
  )
  abort(
    "`",
    name,
    "` must be ",
    if (single) "a ",
    if (whole) "whole ",
    if (single) "number" else "numbers",
    if (length(bounds) > 0) paste0(" (", enumerate(bounds), ")"),
    ", not ",
    describe(shown),
    "."
  )
}

check_number <- function(value, name, ...) {
  check_numbers(value, name, ..., single = TRUE)
}

check_count <- function(value, name, low = 1, high = .Machine$integer.max) {
  check_number(value, name, low, high, whole = TRUE)
}

check_chance <- function(value, name) check_number(value, name, 0, 1, open = c(TRUE, TRUE))

check_flag <- function(value, name) {
  if (!isTRUE(value) && !isFALSE(value)) {
    abort("`", name, "` must be TRUE or FALSE, not ", describe(value), ".")
  }
  value
}

# Like match.arg(): all the choices mean the first, and a prefix will do.
check_choice <- function(value, name, choices) {
  if (identical(value, choices)) {
    return(choices[1])
  }
  if (!rlang::is_string(value)) {
    abort("`", name, "` must be ", enumerate(quoted(choices), "or"), ", not ", describe(value), ".")
  }
  found <- pmatch(value, choices)
  if (is.na(found)) with_context(rlang::arg_match0(value, choices, name)) else choices[found]
}

# The lessons' symbols, and the arguments that they stand for.
lesson_symbols <- c(
  h = "bandwidth",
  bw = "bandwidth",
  t = "density",
  n = "sample_size",
  k = "max_trials",
  e = "outlier_fraction"
)

# Unlike rlang::check_dots_empty(), this names the argument that was meant.
check_no_dots <- function(...) {
  # R takes `k` for `keep_trials`, so a symbol may not have reached the dots.
  typed <- names(sys.call(sys.parent()))
  if (...length() == 0 && !any(typed %in% names(lesson_symbols))) {
    return(invisible())
  }
  known <- setdiff(names(formals(sys.function(sys.parent()))), "...")
  symbols <- lesson_symbols[lesson_symbols %in% known & !names(lesson_symbols) %in% known]
  given <- c(intersect(typed, names(symbols)), setdiff(...names(), c("", NA)))
  if (length(given) == 0) {
    return(if (...length() > 0) abort("There are too many unnamed arguments."))
  }
  distance <- utils::adist(given[1], known)
  meant <- c(
    symbols[names(symbols) == given[1]],
    known[distance == min(distance) & distance <= min(2, nchar(given[1]) / 2)]
  )
  abort(
    "There is no argument ",
    ticked(given[1]),
    ".",
    hint = if (length(meant) > 0) paste0("Did you mean ", ticked(meant[1]), "?")
  )
}

# NA marks an incomplete row.
check_weights <- function(weights, rows) {
  if (length(weights) != rows) {
    abort(
      "`weights` must have one value for each of the ",
      counted(rows, "row"),
      ", not ",
      length(weights),
      "."
    )
  }
  if (!is.numeric(weights)) {
    abort("`weights` must be numbers, not ", class(weights)[1], ".")
  }
  weights <- as_plain_numbers(weights)
  check_numbers(weights[!is.na(weights)], "weights", 0, open = c(FALSE, TRUE))
  weights
}
