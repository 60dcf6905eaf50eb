# Runs the benchmarks, and writes their tables into bench/README.md.
#
#   Rscript bench/all.R [pattern]
#
# Each table there follows a comment that names its script, in the order that the script prints.
path <- "bench/README.md"
marker <- "^<!-- (.*\\.R) -->$"

# The first and last line of each table.
table_spans <- function(lines) {
  runs <- rle(startsWith(lines, "|"))
  ends <- cumsum(runs$lengths)
  cbind(ends - runs$lengths + 1, ends)[runs$values, , drop = FALSE]
}

scripts <- unique(sub(marker, "\\1", grep(marker, readLines(path), value = TRUE)))
for (script in grep(c(commandArgs(TRUE), "")[1], scripts, value = TRUE)) {
  message(script)
  output <- system2(file.path(R.home("bin"), "Rscript"), file.path("bench", script), stdout = TRUE)
  printed <- table_spans(output)
  readme <- readLines(path)
  spans <- table_spans(readme)
  spans <- spans[readme[spans[, 1] - 2] == paste("<!--", script, "-->"), , drop = FALSE]
  if (nrow(printed) != nrow(spans)) {
    stop(script, " printed ", nrow(printed), " tables, and the README has ", nrow(spans), ".")
  }
  for (i in rev(seq_len(nrow(spans)))) {
    table <- output[printed[i, 1]:printed[i, 2]]
    readme <- append(readme[-(spans[i, 1]:spans[i, 2])], table, spans[i, 1] - 1)
  }
  writeLines(readme, path)
}
