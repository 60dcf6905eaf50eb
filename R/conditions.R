# Errors, warnings and messages. Their text is pasted and never interpolated,
# so braces or percent signs in a column's name stay as they are.

abort <- function(..., hint = NULL) {
  rlang::abort(with_hint(paste0(...), hint), "oddpoint_error", call = NULL)
}

warn <- function(..., hint = NULL) rlang::warn(with_hint(paste0(...), hint), "oddpoint_warning")

inform <- function(...) rlang::inform(paste0(...), "oddpoint_message")

with_hint <- function(text, hint) paste(c(text, hint), collapse = "\n")

# Gives an error from other code our class and some context.
with_context <- function(expr, context = NULL) {
  withCallingHandlers(expr, error = function(error) {
    if (!inherits(error, "oddpoint_error")) {
      abort(paste(c(context, conditionMessage(error)), collapse = ": "))
    }
  })
}

ticked <- function(names) paste0("`", names, "`")

quoted <- function(text) encodeString(as.character(text), quote = "\"")

enumerate <- function(items, last = "and", most = 8) {
  if (length(items) > most) {
    items <- c(items[seq_len(most)], paste(length(items) - most, "more"))
  }
  count <- length(items)
  if (count < 2) {
    return(paste(items, collapse = ""))
  }
  paste(toString(items[-count]), last, items[count])
}

big_number <- function(x) format(x, big.mark = ",", scientific = FALSE, trim = TRUE)

counted <- function(count, noun) {
  as.character(cli::pluralize("{big_number(count)} {noun}{cli::qty(min(count, 2))}{?s}"))
}

describe <- function(value) {
  if (is.null(value)) {
    "NULL"
  } else if (!is.atomic(value) || is.object(value)) {
    paste("an object of class", class(value)[1])
  } else if (length(value) != 1) {
    paste("a vector of length", length(value))
  } else if (is.character(value)) {
    quoted(value)
  } else {
    format(value)
  }
}
