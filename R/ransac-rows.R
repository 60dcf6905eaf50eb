# Which rows a regression uses: `subset`, missing values and `na.action`.

may_fill_in <- function(na_action) {
  action <- with_context(match.fun(na_action), "`na.action` is not a function")
  !(identical(action, stats::na.omit) ||
    identical(action, stats::na.exclude) ||
    identical(action, stats::na.fail) ||
    identical(action, stats::na.pass))
}

# The frame after the user's own `na.action` has seen the rows in `subset`. A row that it
# drops stays in place, without its response.
filled_in <- function(frame, subset, na_action) {
  if (!may_fill_in(na_action) || !anyNA(frame)) {
    return(frame)
  }
  chosen <- if (is.null(subset)) seq_len(nrow(frame)) else unique(subset_rows(subset, frame))
  filled <- with_context(match.fun(na_action)(take_rows(frame, chosen)), "`na.action` failed")
  kept <- if (NROW(filled) == length(chosen)) chosen else match(rownames(filled), rownames(frame))
  if (!is.data.frame(filled) || ncol(filled) != ncol(frame) || anyNA(kept)) {
    abort("`na.action` must return its data frame, with the same columns and row names.")
  }
  frame[kept, ] <- filled
  frame[setdiff(chosen, kept), 1] <- NA
  frame
}

# A list of the `used` rows (NULL for all) and the `na.action` record that
# stats::naresid() needs.
choose_rows <- function(columns, table, subset, na_action) {
  rows <- nrow(table)
  chosen <- if (!is.null(subset)) subset_rows(subset, table)
  if (!is.null(chosen)) {
    # Rows outside the subset may hold anything.
    columns <- lapply(columns, function(column) {
      if (is.double(column)) {
        column[!seq_len(rows) %in% chosen] <- NA
      }
      column
    })
  }
  complete <- complete_rows(columns)
  if (is.null(complete)) {
    return(list(used = chosen))
  }
  chosen <- chosen %||% seq_len(rows)
  omitted <- which(!chosen %in% complete)
  if (length(omitted) == 0) {
    return(list(used = chosen))
  }
  # Asking the function itself covers na.omit, na.exclude and na.fail alike.
  action <- with_context(
    attr(match.fun(na_action)(data.frame(x = c(NA, 1))), "na.action"),
    paste0("Row ", chosen[omitted[1]], " is incomplete, and `na.action` refuses it")
  )
  names(omitted) <- row_labels(table, chosen[omitted])
  list(
    used = chosen[-omitted],
    na.action = structure(omitted, class = oldClass(action) %||% "exclude")
  )
}

subset_rows <- function(subset, table) {
  rows <- nrow(table)
  if (is.logical(subset) && length(subset) == rows) {
    return(which(subset))
  }
  if (is.character(subset)) {
    subset <- match(subset, rownames(table))
  }
  if (!is.numeric(subset) || anyNA(subset) || any(abs(subset) > rows)) {
    abort("`subset` must be TRUE or FALSE for each row, or pick rows by number or name.")
  }
  with_context(seq_len(rows)[subset], "`subset` is not valid")
}
