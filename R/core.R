# Calls into the C++ core: threads, progress, and work split over a cluster.

session <- new.env(parent = emptyenv())

resolve_threads <- function(threads) {
  if (!is.null(threads)) {
    return(check_count(threads, "threads"))
  }
  option <- getOption("oddpoint.threads")
  if (!is.null(option)) {
    return(check_count(option, "options(oddpoint.threads)"))
  }
  # Counting the cores takes longer than a small fit, so the count is kept until an option
  # that affects it changes. The user's own counting function is asked every time.
  names <- names(.Options)
  names <- c("mc.cores", names[startsWith(names, "parallelly.")])
  context <- list(Sys.getpid(), names, lapply(names, getOption))
  if (!identical(session$context, context) || "parallelly.availableCores.custom" %in% names) {
    session$cores <- as.double(parallelly::availableCores())
    session$context <- context
  }
  session$cores
}

shows_progress <- function() {
  getOption("oddpoint.progress", interactive()) &&
    !isTRUE(getOption("knitr.in.progress"))
}

# Calls core(..., control). The core reports progress a few times a second.
run_core <- function(
  core,
  ...,
  threads = NULL,
  label = "Working",
  part = 1,
  parts = 1,
  token = NULL
) {
  bar <- NULL
  last <- 0
  progress <- function(done) {
    if (!is.null(token) && !file.exists(token)) {
      abort("The call that asked for this work has ended.")
    }
    if (done == 0 || !shows_progress()) {
      return()
    }
    # A new stage gets a new bar, and so its own estimate of the time left.
    if (is.null(bar) || done < last) {
      if (!is.null(bar)) {
        cli::cli_progress_done(bar)
      }
      bar <<- cli::cli_progress_bar(label, total = 1000, current = FALSE, .auto_close = FALSE)
    }
    last <<- done
    cli::cli_progress_update(set = min(floor(1000 * done), 999), id = bar)
  }
  on.exit(if (!is.null(bar)) cli::cli_progress_done(bar))
  control <- list(
    threads = resolve_threads(threads),
    progress = progress,
    part = part,
    parts = parts
  )
  withCallingHandlers(
    core(..., control),
    "std::bad_alloc" = function(error) {
      abort("There is not enough memory for this job.", hint = "See ?oddpoint_limits.")
    }
  )
}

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

# `cycles` are those of the widest vectors.
expected_minutes <- function(cycles, threads) {
  if (cycles < 1e10) {
    return(0)
  }
  slowdown <- c(baseline = 5, avx2 = 2, avx512 = 1)[[cpp_use_level("")]]
  cycles * slowdown / 3e9 / resolve_threads(threads) / 60
}

# Runs `code` at one instruction level, for tests and benchmarks.
with_level <- function(level, code) {
  previous <- cpp_use_level(level)
  on.exit(cpp_use_level(previous))
  code
}
