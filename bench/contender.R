# Runs one R contender in a process of its own, so that its peak memory is its own.
# Writes the seconds, the megabytes and the answer.
source("bench/common.R")
source("bench/jobs.R")

arguments <- as.list(stats::setNames(
  commandArgs(TRUE),
  c("job", "who", "input", "output", "threads")
))
job <- jobs[[arguments$job]]
x <- read_matrix(arguments$input)
is_ours <- arguments$who == "oddpoint"
# Loading a peer's package is not part of its time.
invisible(lapply(job$peers[[arguments$who]]$needs, loadNamespace))
options(oddpoint.threads = as.double(arguments$threads))
call <- (if (is_ours) job$ours else job$peers[[arguments$who]]$r)(x)
seeded <- function() {
  set.seed(1)
  call()
}

# Memory is read after one run, before repeats leave garbage behind.
peak <- NULL
time <- asNamespace("oddpoint")$with_level(
  "avx2",
  seconds(function() {
    value <- seeded()
    if (is.null(peak)) {
      peak <<- peak_megabytes()
    }
    value
  })
)
value <- attr(time, "value")[[1]]
write_matrix(matrix(c(time, peak, if (is_ours) job$answer(value, x) else value)), arguments$output)
