# Work that is split by rows over the workers of a future plan.

# Returns a list of results, one per worker, each with NaN for the rows that
# the others scored.
run_shares <- function(core, job, threads, label, distribute) {
  if (!distribute) {
    return(list(run_share(core, job, threads, label, 1, 1)))
  }
  if (!requireNamespace("future", quietly = TRUE)) {
    abort("`distribute = TRUE` needs the future package.")
  }
  previous <- options(future.globals.maxSize = Inf)
  # Workers that can see this file stop when it is gone, as it is after an interrupt.
  token <- tempfile("oddpoint")
  file.create(token)
  on.exit({
    options(previous)
    unlink(token)
  })
  # One future per worker, so the data travels to each just once. A scheduler
  # reports no limit of its own.
  parts <- min(future::nbrOfWorkers(), 100)
  with_context(
    future::value(naming_size_limit(lapply(seq_len(parts), function(part) {
      # With `threads = NULL`, each worker counts the cores that it was given.
      future::future(
        quote(do.call(run, arguments)),
        substitute = FALSE,
        envir = baseenv(),
        packages = "oddpoint",
        globals = list(
          run = run_share,
          arguments = list(core, job, threads, label, part, parts, token)
        )
      )
    }))),
    "A worker failed, so no rows were scored"
  )
}

# Lifting the option does not lift a limit that the plan holds itself.
naming_size_limit <- function(code) {
  withCallingHandlers(code, error = function(error) {
    if (grepl("future.globals.maxSize|maximum allowed size", conditionMessage(error))) {
      abort(
        "The data is larger than the future plan may send to a worker.",
        hint = "Raise options(future.globals.maxSize) or `maxSizeOfObjects`, and call plan() again."
      )
    }
  })
}

run_share <- function(core, job, threads, label, part, parts, token = NULL) {
  token <- if (!is.null(token) && dir.exists(dirname(token))) token
  run_core(core, job, threads = threads, label = label, part = part, parts = parts, token = token)
}

merge_shares <- function(shares) {
  Reduce(function(one, other) ifelse(is.na(one), other, one), shares)
}
