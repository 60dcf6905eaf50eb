cases <- list.files(test_path("fixtures", "abod"))

expect_case <- function(actual, expected, name) {
  zero <- expected < 1e-25 & max(expected) > 0.1 & name != "sentinel_1e8.csv"
  expect_lte(max(actual[zero], 0), 1e-25)
  expect_relative(
    actual[!zero],
    expected[!zero],
    if (name == "sentinel_1e8.csv") 1e-6 else 1e-8,
    name
  )
}

test_that("every reference case holds for each variant, level, thread count and path", {
  expect_length(cases, 16)
  for (name in cases) {
    case <- fixture("abod", name)
    at_every_level(function(threads) {
      for (variant in abod_variants) {
        fit <- abod(predictors(case), variant = variant, scale = FALSE, threads = threads)
        paths <- lapply(c(TRUE, FALSE), function(gram) {
          exp(-abod_scores(fit, NULL, threads, FALSE, gram))
        })
        expect_case(c(predict(fit), unlist(paths)), rep(case[[variant]], 3), name)
      }
    })
  }
})

test_that("knn and sample give the exact value when they take every row", {
  for (name in cases) {
    case <- fixture("abod", name)
    x <- predictors(case)
    for (variant in abod_variants) {
      knn <- abod(x, "knn", k = nrow(x) - 1, variant = variant, scale = FALSE)
      sample <- abod(x, "sample", k = 4, variant = variant, scale = FALSE)
      expect_case(c(predict(knn), predict(sample)), rep(case[[variant]], 2), name)
    }
  }
})

test_that("ELKI's published figures are reproduced", {
  elki <- utils::read.table(public_file("elki-outlier-3d-3clusters.ascii"))
  figures <- function(...) {
    fit <- abod(elki[1:3], scale = FALSE, ...)
    c(roc_auc(scores(fit), elki$V4 == "Noise"), predict(fit)[945])
  }
  expect_relative(figures(), c(0.9910555555556, 0.0296157537890), 1e-10)
  expect_relative(figures(kernel = "polynomial"), c(0.9297962962962, 2.0897348547799e-5), 1e-10)
  expect_relative(figures(method = "knn", k = 5), c(0.993814, 0.498653289), 1e-6)
})

test_that("a small example matches its published values", {
  x <- rbind(c(0, 0), c(1, 0), c(0, 2), c(-3, -1), c(4, 4))
  expect_equal(predict(abod(x, scale = FALSE))[1], 0.02116139, tolerance = 1e-6)
  expect_equal(
    predict(abod(x, variant = "unweighted", scale = FALSE))[1],
    0.0178342,
    tolerance = 1e-6
  )
})

test_that("every method, variant and kernel matches the definition, on new rows too", {
  set.seed(1)
  kernels <- list(
    linear = NULL,
    polynomial = function(a, b) tcrossprod(a, b)^3,
    rbf = function(a, b) {
      exp(-0.05 * (outer(rowSums(a^2), rowSums(b^2), "+") - 2 * tcrossprod(a, b)))
    }
  )
  for (d in c(2, 13)) {
    x <- normal(70, d)
    new <- rbind(normal(9, d), x[5, ])
    for (kernel in names(kernels)) {
      for (variant in abod_variants) {
        for (method in c("exact", "knn", "sample")) {
          k <- if (method != "exact") 7
          fit <- abod(
            x,
            method,
            k,
            variant,
            kernel,
            degree = 3,
            scale = FALSE,
            gamma = if (kernel == "rbf") 0.05
          )
          expected <- direct_abofs(
            x,
            rbind(x, new),
            variant,
            kernels[[kernel]],
            if (method == "knn") 7 else Inf
          )
          expect_relative(
            c(predict(fit), predict(fit, new)),
            expected,
            1e-7,
            paste(d, kernel, variant, method)
          )
        }
      }
    }
  }
})

test_that("an even polynomial kernel takes x and -x for the same point", {
  x <- rbind(c(1, 2), c(-1, -2), c(2, 0.5), c(-3, 1), c(0.3, 1), c(2, 2))
  abof <- predict(abod(x, kernel = "polynomial", scale = FALSE))
  square <- cbind(x^2, sqrt(2) * x[, 1] * x[, 2])
  expect_relative(abof, direct_abofs(square), 1e-9)
})

test_that("larger problems match the definition at every level", {
  set.seed(2)
  for (size in list(c(2500, 3), c(700, 17), c(60, 2500))) {
    x <- normal(size[1], size[2])
    x[2, ] <- x[1, ] + 1e-9
    rows <- c(1, 3, size[1])
    exact <- direct_abofs(x, x[rows, ])
    near <- direct_abofs(x, x[rows, ], k = 12)
    at_every_level(function(threads) {
      fit <- abod(x, scale = FALSE, threads = threads)
      expect_relative(c(predict(fit)[rows], predict(fit, x[rows, ])), rep(exact, 2), 1e-8)
      expect_relative(
        predict(abod(x, "knn", 12, scale = FALSE, threads = threads))[rows],
        near,
        1e-8
      )
    })
  }
})

test_that("the neighbour search agrees with sorting all distances", {
  set.seed(3)
  x <- rbind(normal(900, 3), 20 + normal(300, 3) / 100, matrix(rt(300, 1), 100))
  for (power in c(1, 2, 3, 2.5, Inf)) {
    distances <- as.matrix(
      if (is.finite(power)) dist(x, "minkowski", p = power) else dist(x, "maximum")
    )
    found <- run_core(cpp_nearest_rows, x, x, no_scaling(3), power, 6)
    expect_equal(found, as.vector(t(apply(distances, 1, order)[2:7, ])))
  }
})

test_that("the sample method estimates the exact value and follows the seed", {
  set.seed(4)
  x <- normal(3000, 5)
  exact <- log(predict(abod(x)))
  estimate <- function() withr::with_seed(1, log(predict(abod(x, "sample"))))
  expect_identical(estimate(), estimate())
  expect_lt(abs(mean(estimate() - exact)), 0.05)
  expect_gt(cor(estimate(), exact), 0.995)
})

test_that("duplicates and grids give finite scores, with the far row first", {
  grid <- rbind(as.matrix(expand.grid(1:4, 1:4)), matrix(1, 5, 2), c(30, 30))
  cube <- rbind(as.matrix(expand.grid(1:3, 1:3, 1:3)), 30)
  for (x in list(grid, cube)) {
    for (k in c(3, 5, 10)) {
      score <- scores(abod(x, "knn", k, scale = FALSE))
      expect_true(all(is.finite(score)))
      expect_identical(which.max(score), nrow(x))
    }
  }
  for (kernel in abod_kernels) {
    expect_true(all(is.finite(scores(abod(grid, kernel = kernel)))))
  }
})

test_that("bad arguments are named", {
  expect_refusal(abod(cars, method = "fast"), "`method` must be one of \"exact\", \"knn\"")
  expect_refusal(abod(cars, k = 5), "`k` has no effect")
  expect_refusal(abod(cars, "knn", k = 50), "`k` must be a whole number .*at most 49")
  expect_refusal(abod(cars, gamma = 1), "`gamma` has no effect")
  expect_refusal(abod(cars, scale = NA), "`scale` must be TRUE or FALSE")
  expect_refusal(abod(cars, kernal = "rbf"), "no argument `kernal`.\nDid you mean `kernel`")
  expect_refusal(abod(cars[1:3, ]), "At least 4 complete rows")
  expect_refusal(abod(rep(1, 10)), "all rows of `x` are the same")
})

test_that("a long exact run is announced with the faster methods", {
  expect_message(
    announce_long_run(cpp_abod_plan(1e6, 10, 1e6, TRUE)$cycles, 1),
    "minutes.*\"sample\""
  )
  expect_silent(announce_long_run(cpp_abod_plan(2e4, 10, 2e4, TRUE)$cycles, 1))
})
