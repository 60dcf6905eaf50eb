# Calls into the C++ core, with its threads and its progress bar.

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
    # A small fit makes dozens of calls on one thread, which need no check.
    threads = if (identical(threads, 1)) 1 else resolve_threads(threads),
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
