# A formula or a function keeps the environment that it was made in, and a saved fit would carry
# every variable there. So a fit keeps a copy with only those that the code names.

# With these, code can reach a variable without naming it, or change one.
indirect_access <- c("<<-", "get", "get0", "mget", "eval", "do.call", "assign", "environment")

# `code` is a formula or a function. Names in `hidden` are found elsewhere first, as in the data.
without_other_variables <- function(code, hidden = NULL, copies = new.env(parent = emptyenv())) {
  home <- environment(code)
  if (is.null(home) || identical(home, topenv(home)) || identical(home, emptyenv())) {
    return(code)
  }
  parts <- if (is.function(code)) c(as.list(formals(code)), body(code)) else as.list(unclass(code))
  names <- unique(unlist(lapply(parts, all.names)))
  if (any(indirect_access %in% names)) {
    return(code)
  }
  # A function that calls itself must find its own copy.
  key <- paste(rlang::obj_address(home), rlang::hash(names))
  if (is.null(copies[[key]])) {
    copy <- copies[[key]] <- new.env(parent = topenv(home))
    hidden <- c(if (is.function(code)) names(formals(code)), intersect(hidden, all.vars(code)))
    for (name in setdiff(names, hidden)) {
      value <- local_value(name, home)
      if (length(value) == 1) {
        is_code <- is.function(value[[1]]) || inherits(value[[1]], "formula")
        copy[[name]] <- if (is_code) {
          without_other_variables(value[[1]], NULL, copies)
        } else {
          value[[1]]
        }
      }
    }
  }
  environment(code) <- copies[[key]]
  code
}

with_variable <- function(formula, name, value) {
  home <- environment(formula)
  if (!is.null(home) && !identical(home, topenv(home))) {
    environment(formula) <- list2env(stats::setNames(list(value), name), parent = home)
  }
  formula
}

# A list of the value of a variable that is neither global nor in a package, or NULL.
local_value <- function(name, home) {
  top <- topenv(home)
  while (!identical(home, top) && !identical(home, emptyenv())) {
    if (exists(name, home, inherits = FALSE)) {
      # It may be an argument that was not given.
      return(tryCatch(list(get(name, home)), error = function(error) NULL))
    }
    home <- parent.env(home)
  }
}
