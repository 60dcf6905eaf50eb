# What the benchmark scripts share. They run from the package's root.

# The median of several runs for a quick call, and one run for a slow one.
seconds <- function(call, budget = 2) {
  once <- function(repeats) {
    start <- Sys.time()
    for (i in seq_len(repeats)) {
      value <<- call()
    }
    as.double(Sys.time() - start, units = "secs") / repeats
  }
  value <- NULL
  first <- once(1)
  if (first > budget) {
    return(structure(first, value = list(value)))
  }
  # The first run also pays for loading code.
  second <- once(1)
  repeats <- ceiling(0.02 / second)
  runs <- replicate(max(2, min(15, floor(budget / (second * repeats)))), once(repeats))
  structure(stats::median(runs), value = list(value))
}

# The whole process, on Linux.
peak_megabytes <- function() {
  status <- if (file.exists("/proc/self/status")) readLines("/proc/self/status")
  c(as.double(gsub("\\D", "", grep("^VmHWM", status, value = TRUE))) / 1024, NA)[1]
}

write_matrix <- function(x, path) {
  file <- file(path, "wb")
  on.exit(close(file))
  writeBin(as.double(dim(x)), file)
  writeBin(as.vector(x), file)
}

read_matrix <- function(path) {
  file <- file(path, "rb")
  on.exit(close(file))
  size <- readBin(file, "double", 2)
  `dim<-`(readBin(file, "double", prod(size)), size)
}

# Returns FALSE if the peer is not installed.
run_python <- function(...) {
  one_thread <- paste0(c("OMP", "OPENBLAS", "MKL", "NUMBA"), "_NUM_THREADS=1")
  python <- Sys.getenv("ODDPOINT_PYTHON", "python3")
  status <- system2(python, shQuote(c("bench/peers.py", ...)), env = one_thread)
  if (!status %in% c(0, 3, 127)) {
    stop("A Python peer failed.")
  }
  status == 0
}

print_table <- function(table) {
  cells <- rbind(names(table), "---", as.matrix(as.data.frame(lapply(table, as.character))))
  cells[is.na(cells)] <- ""
  writeLines(c(paste("|", apply(cells, 1, paste, collapse = " | "), "|"), ""))
}

figure <- function(x) {
  ifelse(is.na(x), NA, vapply(signif(x, 3), format, "", big.mark = ",", scientific = FALSE))
}

# The folder with the real data and the checks on it.
checks_folder <- function() file.path(Sys.getenv("ODDPOINT_SHARED"), "checks")

# Runs a check quietly, and returns its variables. `...` takes the place of what it would call.
run_check <- function(script, ...) {
  place <- list2env(list(here = checks_folder(), ...), parent = globalenv())
  place$source <- function(file, ...) sys.source(file, place)
  utils::capture.output(sys.source(file.path(checks_folder(), script), place))
  place
}
