# How right the defaults are: planes among outliers, real anomalies, and the cutoff.
#
#   ODDPOINT_SHARED=<folder> Rscript bench/accuracy.R
#
# The real anomalies are read from <folder>/public/adbench, and skipped without it.
source("bench/common.R")
library(oddpoint)

truth <- c(1, 2, -3)
inliers <- 100

plane <- function(seed, rate, kind) {
  set.seed(seed)
  rows <- inliers * (1 + rate)
  x <- matrix(runif(2 * rows, 0, 10), rows, dimnames = list(NULL, c("x1", "x2")))
  y <- drop(cbind(1, x) %*% truth) + rnorm(rows)
  stray <- if (kind == "uniform") runif(rows, min(y), max(y)) else rnorm(rows, mean(y), sd(y))
  data.frame(x, y = ifelse(seq_len(rows) > inliers, stray, y))
}

# Within one noise standard deviation of the true plane, over the inliers.
is_recovered <- function(coefficients, data) {
  isTRUE(
    sqrt(mean((cbind(1, data$x1, data$x2)[seq_len(inliers), ] %*% (coefficients - truth))^2)) < 1
  )
}

fitters <- list(
  oddpoint = function(data) oddpoint::ransac(y ~ x1 + x2, data),
  "MASS::lqs" = function(data) MASS::lqs(y ~ x1 + x2, data),
  "robustbase::ltsReg" = function(data) robustbase::ltsReg(y ~ x1 + x2, data),
  "robustbase::lmrob" = function(data) robustbase::lmrob(y ~ x1 + x2, data),
  # It does not learn a threshold, so it is given three standard deviations.
  "RANSAC::ransac_reg" = function(data) RANSAC::ransac_reg(y ~ x1 + x2, data, n_min = 3, tol = 3)
)
is_installed <- vapply(
  sub(":.*", "", names(fitters)),
  function(name) nzchar(system.file(package = name)),
  NA
)
if (!all(is_installed)) {
  message("Skipped ", toString(names(fitters)[!is_installed]))
}

recovery <- function(rate, kind) {
  sets <- lapply(1:50, plane, rate, kind)
  found <- lapply(fitters[is_installed], function(fit) {
    lapply(sets, function(data) {
      tryCatch(coef(suppressWarnings(fit(data))), error = function(error) NA)
    })
  })
  files <- c(tempfile(), tempfile())
  write_matrix(as.matrix(do.call(rbind, sets)), files[1])
  if (run_python("sklearn_planes", files, nrow(sets[[1]]))) {
    fits <- split(read_matrix(files[2])[-(1:2)], rep(1:100, each = 3))
    found[c("scikit-learn", "scikit-learn, 3 sd")] <- list(fits[1:50], fits[51:100])
  }
  data.frame(
    Outliers = kind,
    Rate = rate,
    lapply(found, function(fits) sum(mapply(is_recovered, fits, sets))),
    check.names = FALSE
  )
}
cat("Planes recovered, of 50\n\n")
print_table(do.call(rbind, Map(recovery, c(0.5, 1, 2, 4), rep(c("uniform", "bell"), each = 4))))

detectors <- list(abod = abod, parzen = parzen, screen = screen_outliers)

clean_data <- function(kind, rows, cols) {
  x <- matrix(if (kind == "uniform") runif(rows * cols, -2, 2) else rnorm(rows * cols), rows)
  if (kind == "two clusters") x + ifelse(runif(rows) < 0.5, -3, 3) else x
}

# The share flagged among the planted rows, or among all if there are none.
flag_rate <- function(detect, kind, cols, share) {
  x <- clean_data(kind, 1000 * (1 - share), cols)
  directions <- matrix(rnorm(1000 * share * cols), ncol = cols)
  radii <- max(sqrt(rowSums(x^2))) + sd(x) * runif(nrow(directions), 4, 10)
  flags <- predict(
    detect(rbind(x, radii * directions / sqrt(rowSums(directions^2)))),
    type = "outlier"
  )
  mean(if (share == 0) flags else flags[-seq_len(nrow(x))])
}
set.seed(1)
cells <- expand.grid(
  share = c(0, 0.02, 0.1, 0.2),
  method = names(detectors),
  stringsAsFactors = FALSE
)
rates <- vapply(
  c("1" = 1, "2" = 2, "3" = 3, "5" = 5, "10" = 10, "20" = 20),
  function(cols) {
    mapply(
      function(share, method) {
        by_kind <- vapply(
          c("normal", "uniform", "two clusters"),
          function(kind) {
            mean(replicate(10, flag_rate(detectors[[method]], kind, cols, share)))
          },
          1
        )
        if (share == 0) sprintf("%.2f", 100 * max(by_kind)) else sprintf("%.0f", 100 * min(by_kind))
      },
      cells$share,
      cells$method
    )
  },
  cells$method
)
cat("Percent flagged by the default cutoff, by columns, on the worst kind of data\n\n")
rows <- ifelse(cells$share == 0, "clean", paste0("planted at ", 100 * cells$share, "%"))
print_table(data.frame(Method = cells$method, Rows = rows, rates, check.names = FALSE))

folder <- file.path(Sys.getenv("ODDPOINT_SHARED"), "public", "adbench")
if (dir.exists(folder)) {
  peers <- read.csv(file.path(folder, "peer_auc.csv"))
  ours <- t(vapply(
    peers$name,
    function(name) {
      data <- read.csv(file.path(folder, paste0(name, ".csv.gz")))
      label <- data$anomaly == 1
      vapply(
        detectors,
        function(detect) {
          score <- predict(suppressMessages(detect(data[names(data) != "anomaly"])), type = "score")
          (mean(rank(score)[label]) - (sum(label) + 1) / 2) / sum(!label)
        },
        1
      )
    },
    double(3)
  ))
  auc <- cbind(ours, as.matrix(peers[c("pyod_abod", "pyod_kde", "pyod_iforest", "kth_neighbor")]))
  cat("ROC AUC\n\n")
  print_table(data.frame(
    Set = c(sub("^\\d+_", "", peers$name), "**Mean**"),
    formatC(rbind(auc, colMeans(auc)), 3, format = "f"),
    row.names = NULL
  ))
}
