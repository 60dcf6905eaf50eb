# The `bounds` argument of parzen().

# A matrix with the low and the high bound of each column of numbers, or NULL for no bounds.
read_bounds <- function(bounds, input, model, bandwidth) {
  if (is.null(bounds)) {
    return(NULL)
  }
  if (model$metric == "mahalanobis" || is.matrix(bandwidth) || model$method == "sample") {
    abort(
      "`bounds` cannot go with a `bandwidth` matrix, the Mahalanobis metric or sampling."
    )
  }
  names <- column_names(input$values)
  if (!is.list(bounds)) {
    bounds <- stats::setNames(rep(list(bounds), length(names)), names)
  }
  unknown <- setdiff(names(bounds) %||% "", names)
  if ("" %in% unknown) {
    abort("A list of `bounds` must name its columns, as in list(length = c(0, Inf)).")
  }
  if (length(unknown) > 0) {
    abort(
      "`bounds` must be named by columns of numbers: ",
      enumerate(ticked(names), "or"),
      ", not ",
      ticked(unknown[1]),
      "."
    )
  }
  limits <- matrix(c(-Inf, Inf), 2, length(names), dimnames = list(NULL, names))
  for (name in names(bounds)) {
    limits[, name] <- check_bound(bounds[[name]], name, input$values[, match(name, names)])
  }
  if (any(is.finite(limits))) limits
}

check_bound <- function(bound, name, values) {
  bound <- if (is_quantity(column_kind(bound))) as.double(as_plain_numbers(bound))
  if (length(bound) != 2 || !isTRUE(bound[1] < bound[2])) {
    abort("`bounds` of ", ticked(name), " must be a low and a higher number, such as c(0, Inf).")
  }
  outside <- which(values < bound[1] | values > bound[2])
  if (length(outside) > 0) {
    abort(
      "Row ",
      outside[1],
      " is outside `bounds`: ",
      ticked(name),
      " is ",
      format(values[outside[1]], digits = 15),
      ", not from ",
      bound[1],
      " to ",
      bound[2],
      ".",
      hint = if (length(outside) > 1) {
        paste0("That is so for ", counted(length(outside), "row"), " in all.")
      }
    )
  }
  bound
}

bounds_text <- function(bounds) {
  shown <- which(colSums(is.finite(bounds)) > 0)
  toString(paste(
    colnames(bounds)[shown],
    "from",
    short(bounds[1, shown]),
    "to",
    short(bounds[2, shown])
  ))
}
