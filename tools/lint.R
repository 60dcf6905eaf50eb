# Lints all code, type-checks the source, and checks that generated files are current.
# It needs lintr, roxygen2, clang-format, clang-tidy, g++ and clang++.
here <- dirname(sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE)))
source(file.path(gsub("~+~", " ", here, fixed = TRUE), "setup.R"))

setwd(root)
use_library(tempfile("library"))
install_oddpoint()

passed <- logical()
run <- function(command, ...) system2(command, shQuote(c(...))) == 0
on_each <- function(files, check) all(unlist(parallel::mclapply(files, check, mc.cores = 2)))

# Generated files: remake them in a copy, and compare.
copy <- tempfile("copy")
dir.create(copy)
invisible(file.copy(c("DESCRIPTION", "NAMESPACE", "R", "man", "src"), copy, recursive = TRUE))
Rcpp::compileAttributes(copy)
roxygen2::roxygenise(copy, load_code = "installed")
generated <- c("NAMESPACE", "man", "R/RcppExports.R", "src/RcppExports.cpp")
passed["generated files"] <- on_each(generated, function(path) {
  run("diff", "-r", path, file.path(copy, path))
})

# lintr looks at one file at a time, so it is shown what the files share.
library(oddpoint)
library(testthat)
shared <- attach(NULL, name = "shared")
helpers <- c("bench/common.R", "bench/jobs.R", Sys.glob("tests/testthat/helper*.R"))
for (file in helpers) {
  sys.source(file, shared)
}
lints <- lintr::lint_dir(".", pattern = "\\.(R|Rmd)$")
print(lints)
passed["lintr"] <- length(lints) == 0

# In place of lintr's name check, which does not know a generic from another file.
methods <- getNamespaceInfo("oddpoint", "S3methods")[, 3]
odd <- grep(
  "^([a-z][a-z0-9_]*|%.*%|_oddpoint_.*)$",
  ls(asNamespace("oddpoint")),
  value = TRUE,
  invert = TRUE
)
writeLines(setdiff(odd, methods))
passed["snake_case names"] <- all(odd %in% methods)

# A later file would silently replace an earlier one's function or constant.
defined <- unlist(lapply(Sys.glob("R/*.R"), function(file) {
  lapply(Filter(function(code) is.call(code) && code[[1]] == "<-", parse(file)), `[[`, 2)
}))
writeLines(as.character(defined[duplicated(defined)]))
passed["names defined once"] <- anyDuplicated(defined) == 0

usage <- utils::capture.output(codetools::checkUsageEnv(
  asNamespace("oddpoint"),
  suppressLocalUnused = FALSE,
  suppressPartialMatchArgs = FALSE
))
writeLines(usage)
passed["codetools"] <- length(usage) == 0

cpp <- setdiff(
  list.files(c("src", "tools"), "\\.(h|cpp)$", recursive = TRUE, full.names = TRUE),
  generated
)
units <- grep("\\.cpp$", cpp, value = TRUE)

# A file in the core includes only its own folder and lower layers.
layers <- c(core = 1, simd = 2, columns = 3, neighbors = 4)
layers[c("abod", "parzen", "ransac", "screen")] <- 5
backwards <- unlist(lapply(grep("^src/core/", cpp, value = TRUE), function(file) {
  included <- sub('.*"(.*)".*', "\\1", grep('^#include "', readLines(file), value = TRUE))
  from <- basename(dirname(file))
  to <- basename(dirname(included))
  sprintf("%s includes %s", file, included[to != from & !(layers[to] < layers[from]) %in% TRUE])
}))
writeLines(backwards)
passed["one-way includes"] <- length(backwards) == 0

headers <- c(
  R.home("include"),
  vapply(c("Rcpp", "RcppEigen"), function(name) system.file("include", package = name), "")
)
flags <- c("-std=c++17", "-Isrc", rbind("-isystem", headers))
passed["clang-format"] <- run("clang-format", "--dry-run", "--Werror", cpp)
warnings <- c("-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Wconversion", "-Werror")
for (compiler in c("g++", "clang++")) {
  passed[compiler] <- on_each(units, function(unit) {
    run(compiler, flags, warnings, "-fsyntax-only", unit)
  })
}
passed["clang-tidy"] <- on_each(units, function(unit) {
  run("clang-tidy", "--quiet", unit, "--", flags)
})

# GCC for Windows would crash on these; see src/core/simd/each_level.h. Debian's MinGW is patched
# against that, so the check reads the code of the ordinary GCC.
passed["no aligned wide moves"] <- R.version$arch != "x86_64" ||
  on_each(grep("kernels\\.cpp$", units, value = TRUE), function(unit) {
    object <- tempfile(fileext = ".o")
    run("g++", flags, "-O2", "-c", unit, "-o", object)
    wide <- grep("%[yz]mm", system2("objdump", c("-d", shQuote(object)), TRUE), value = TRUE)
    aligned <- grep("vmov(ap[sd]|dqa|nt).*\\(", wide, value = TRUE)
    writeLines(utils::head(aligned))
    length(wide) > 0 && length(aligned) == 0
  })

writeLines(paste(format(names(passed)), ifelse(passed, "ok", "FAILED")))
quit(status = as.integer(!all(passed)))
