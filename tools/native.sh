#!/usr/bin/env bash
# Checks of the compiled code that are too slow for every commit. Run from the package's root:
#
#   tools/native.sh [address] [thread] [torture] [clang] [eigen] [arm] [mingw] [coverage]
#
# Without arguments it runs them all. On Debian they need clang, libeigen3-dev, r-cran-covr,
# g++-aarch64-linux-gnu, qemu-user, g++-mingw-w64-x86-64-posix and wine.
set -euo pipefail

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export MAKEFLAGS=${MAKEFLAGS:--j2} NOT_CRAN=true
eigen=$(Rscript -e 'cat(system.file("include", package = "RcppEigen"))')

# Installs a clean copy with this compiler command.
install_with() {
  rm -rf "$scratch/source" && mkdir -p "$scratch/source" "$scratch/library"
  cp -r DESCRIPTION NAMESPACE cleanup R data inst src "$scratch/source"
  echo "CXX17 = $1" > "$scratch/Makevars"
  R_MAKEVARS_USER="$scratch/Makevars" R CMD INSTALL --preclean --no-test-load \
    --library="$scratch/library" "$scratch/source" > "$scratch/log" 2>&1 || { cat "$scratch/log"; exit 1; }
}

in_r() { R_LIBS="$scratch/library" Rscript -e "$1"; }

run_tests() {
  in_r 'testthat::test_dir("tests/testthat", package = "oddpoint", load_package = "installed", reporter = "check")'
}

# Builds tools/core_check.cpp with this compiler command.
build_core() {
  rm -rf "$scratch/objects" && mkdir "$scratch/objects"
  # Several folders have a kernels.cpp, so each object is named after its whole path.
  find src/core tools/core_check.cpp -name '*.cpp' |
    awk '{ name = $0; gsub("/", "-", name); print $0, "-o", name ".o" }' |
    (root=$PWD && cd "$scratch/objects" && ln -s "$root/src" "$root/tools" . &&
      xargs -P2 -L1 "$@" -std=gnu++17 -O2 -Wall -Wextra -Werror -Isrc -isystem "$eigen" -c)
  "$@" -pthread "$scratch"/objects/*.o -o "$scratch/core_check.exe"
}

check_address() {
  install_with "g++ -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS"
  # R itself leaves memory to the system at exit, so leaks are looked for in the core alone.
  LD_PRELOAD="$(g++ -print-file-name=libasan.so) $(g++ -print-file-name=libstdc++.so)" \
    ASAN_OPTIONS=detect_leaks=0 run_tests
  build_core g++ -fsanitize=address,undefined -fno-sanitize-recover=all
  "$scratch/core_check.exe"
}

check_thread() {
  build_core g++ -fsanitize=thread -g
  TSAN_OPTIONS=halt_on_error=1 setarch -R "$scratch/core_check.exe"
}

check_torture() {
  install_with g++
  in_r 'source("tools/torture.R")'
}

check_clang() {
  install_with clang++
  run_tests
}

# The system's Eigen 3.4, beside the version in RcppEigen.
check_eigen() {
  install_with "g++ -I/usr/include/eigen3"
  run_tests
}

check_arm() {
  build_core aarch64-linux-gnu-g++ -static
  qemu-aarch64 "$scratch/core_check.exe"
}

check_mingw() {
  build_core x86_64-w64-mingw32-g++-posix -static
  WINEPREFIX="$scratch/wine" WINEDEBUG=-all wine "$scratch/core_check.exe"
}

# The kernels are far too slow unoptimised, or with two cores sharing their counters. The slowest
# tests are left out.
check_coverage() {
  ./cleanup
  NOT_CRAN=false taskset -c 0 Rscript \
    -e 'options(covr.flags = c(CXX17FLAGS = "-O2 --coverage", LDFLAGS = "--coverage"))' \
    -e 'lines <- covr::tally_coverage(covr::package_coverage(), by = "line")' \
    -e 'lines <- aggregate(value ~ filename + line, lines, max)' \
    -e 'print(sort(table(lines$filename[lines$value == 0]), decreasing = TRUE))' \
    -e 'shares <- tapply(lines$value > 0, sub("/.*", "", lines$filename), mean)' \
    -e 'print(round(100 * shares, 1)); stopifnot(shares >= 0.95)'
  ./cleanup
}

[ $# -gt 0 ] || set -- address thread torture clang eigen arm mingw coverage
for name in "$@"; do
  echo "== $name"
  "check_$name"
done
