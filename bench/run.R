# Times oddpoint and each installed peer on the same numbers, and checks that the answers agree.
#
#   Rscript bench/run.R [pattern]
#
# The pattern picks jobs by their names in jobs.R. We run at AVX2 where the processor has it.
source("bench/common.R")
source("bench/jobs.R")

input <- tempfile()
output <- tempfile()

read_result <- function() {
  values <- read_matrix(output)
  list(seconds = values[1], peak = values[2], answer = values[-(1:2)])
}

run_r <- function(job, who, threads = 1) {
  arguments <- c("bench/contender.R", job, who, input, output, threads)
  if (system2(file.path(R.home("bin"), "Rscript"), shQuote(arguments)) != 0) {
    stop(who, " failed.")
  }
  read_result()
}

# ELKI's own clock is used, which leaves out starting Java and reading the file.
run_elki <- function() {
  jar <- Sys.getenv("ODDPOINT_ELKI", "/usr/share/java/elki.jar")
  if (!file.exists(jar)) {
    return(NULL)
  }
  csv <- tempfile()
  utils::write.table(read_matrix(input), csv, sep = ",", row.names = FALSE, col.names = FALSE)
  log <- system2(
    "java",
    c(
      "-cp",
      shQuote(jar),
      "de.lmu.ifi.dbs.elki.application.KDDCLIApplication",
      "-time",
      "-dbc.in",
      csv,
      "-algorithm outlier.anglebased.ABOD -abod.kernelfunction kernel.LinearKernelFunction",
      "-evaluator NoAutomaticEvaluation -resulthandler ResultWriter"
    ),
    stdout = TRUE
  )
  rows <- unique(grep("^ID=.*abod-outlier=", log, value = TRUE))
  list(
    seconds = as.double(sub(".*: (\\d+) ms", "\\1", grep("ABOD.runtime", log, value = TRUE))) /
      1000,
    peak = NA,
    answer = as.double(sub(".*abod-outlier=", "", rows))[order(as.double(sub(
      "^ID=(\\d+).*",
      "\\1",
      rows
    )))]
  )
}

run_peer <- function(name, who) {
  peer <- jobs[[name]]$peers[[who]]
  if (who == "elki") {
    run_elki()
  } else if (is.null(peer$r)) {
    if (run_python(who, input, output, c(jobs[[name]]$setting, 0)[1])) read_result()
  } else if (is.null(peer$needs) || nzchar(system.file(package = peer$needs))) {
    run_r(name, who)
  }
}

# Other work on the machine only ever adds time, and comes in spells. So the contenders take turns
# for several rounds, and each keeps its fastest. A slow one spans the spells, and runs once.
rounds <- 3
slow_seconds <- 8

take_turns <- function(contenders) {
  results <- lapply(contenders, function(run) run())
  quick <- names(Filter(function(result) isTRUE(result$seconds < slow_seconds), results))
  for (who in rep(quick, rounds - 1)) {
    again <- contenders[[who]]()
    if (again$seconds < results[[who]]$seconds) results[[who]] <- again
  }
  results
}

ours <- list()
against <- list()
for (name in grep(c(commandArgs(TRUE), "")[1], names(jobs), value = TRUE)) {
  job <- jobs[[name]]
  message(job$title)
  set.seed(2027)
  write_matrix(job$data(), input)
  results <- take_turns(c(
    lapply(c(one = 1, two = 2), function(threads) function() run_r(name, "oddpoint", threads)),
    lapply(stats::setNames(nm = names(job$peers)), function(who) function() run_peer(name, who))
  ))
  one <- results$one
  two <- results$two
  stopifnot("Threads changed the answer." = identical(one$answer, two$answer))
  ours[[name]] <- data.frame(
    Job = job$title,
    Seconds = figure(one$seconds),
    "Two threads" = sprintf("%.2fx", one$seconds / two$seconds),
    "Peak MB" = figure(one$peak),
    check.names = FALSE
  )
  for (who in names(job$peers)) {
    theirs <- results[[who]]
    if (is.null(theirs)) {
      message("  skipped ", who, ", which is not installed")
      next
    }
    peer <- job$peers[[who]]
    gap <- if (peer$compare) job$gap(one$answer, theirs$answer) else NA
    ratio <- theirs$seconds / one$seconds
    against[[paste(name, who)]] <- data.frame(
      Job = job$title,
      Peer = who,
      Seconds = figure(theirs$seconds),
      "Peak MB" = figure(theirs$peak),
      Ratio = figure(ratio),
      Goal = paste0(figure(peer$goal), if (ratio < peer$goal) " (missed)"),
      Gap = if (peer$compare) {
        paste0(format(gap, digits = 1), if (!(gap <= job$allowed)) " (differs)")
      } else {
        NA
      },
      check.names = FALSE
    )
  }
}
print_table(do.call(rbind, ours))
if (length(against) > 0) {
  print_table(do.call(rbind, against))
}
