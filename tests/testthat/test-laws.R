# What must hold of any data, for the detectors that judge a row by its neighbours.
plain_detectors <- list(abod = abod, parzen = parzen)

some_table <- function() {
  rows <- sample(c(8, 15, 40, 200), 1)
  cols <- sample(4, 1)
  list(normal(rows, cols), round(3 * normal(rows, cols)), exp(normal(rows, cols) / 2))[[sample(
    3,
    1
  )]]
}

# Whether `holds(x, detect)` is true, for each of many tables and each detector.
law <- function(holds, count = 40) {
  for_seeds(count, function() {
    x <- some_table()
    vapply(plain_detectors, function(detect) holds(x, detect), NA)
  })
}

with_error <- function(x, size, row = 1) replace(x, row, median(x[, 1]) + size * sd(x[, 1]))

test_that("a value that is plainly wrong for its column is flagged", {
  expect_true(all(law(function(x, detect) 1 %in% flagged(detect(with_error(x, 100))))))
})

test_that("a larger error, or one more, never clears an error that was found", {
  expect_true(all(law(function(x, detect) {
    is_found <- vapply(
      c(5, 10, 30, 1e3, 1e8),
      function(size) {
        1 %in% flagged(detect(with_error(x, size)))
      },
      NA
    )
    !is.unsorted(is_found)
  })))
  expect_true(all(law(function(x, detect) {
    both <- replace(with_error(x, 100), 2, -1e6)
    all(1:2 %in% flagged(detect(both)))
  })))
})

test_that("rounding error changes no flag, and one ordinary row next to none", {
  expect_true(all(law(function(x, detect) {
    offset <- round(runif(length(x), 0, 100), 1)
    identical(flagged(detect(x)), flagged(detect(x + offset - offset)))
  })))
  expect_gte(
    mean(law(function(x, detect) {
      more <- flagged(detect(rbind(x, apply(x, 2, median))))
      abs(length(more) - length(flagged(detect(x)))) <= 1
    })),
    0.95
  )
})

test_that("fresh rows are flagged about as often as fitted ones", {
  set.seed(1)
  for (detect in plain_detectors) {
    shares <- rowMeans(replicate(20, {
      x <- cbind(rlnorm(1000), rnorm(1000))
      fit <- detect(x[1:500, ])
      c(flagged_share(fit), mean(predict(fit, x[-(1:500), ], type = "outlier")))
    }))
    expect_lt(abs(diff(shares)), 0.005)
  }
})

test_that("plain cases in few rows get the plain verdict", {
  ages <- c(19:22, 19:21, 20, 20:22, 19, 20, 45, 52)
  dose <- replace(rep(0.3, 100), 7, 0.1 + 0.2)
  balance <- replace(double(100), 7, 0.1 + 0.2 - 0.3)
  regular <- qnorm(ppoints(100))
  for (detect in plain_detectors) {
    expect_identical(flagged(detect(ages)), 14:15)
    expect_identical(flagged(detect(c(1:20, 100))), 21L)
    expect_identical(flagged(detect(c(rep(5, 6), 4000))), 7L)
    expect_identical(flagged(detect(MASS::newcomb)), c(2L, 54L))
    for (x in list(1:20, c(3, 3, 3, 3, 2.9), c(1, double(200)), rep(0:1, 10))) {
      expect_length(flagged(detect(x)), 0)
    }
    expect_length(flagged(detect(data.frame(regular, dose, balance))), 0)
  }
})

test_that("the tall, light child is flagged, whatever the draw", {
  is_found <- for_seeds(40, function() {
    height <- rnorm(40, 131, 5)
    1 %in% flagged(abod(rbind(c(152, 23), cbind(height, 0.6 * height - 50.6 + rnorm(40, sd = 2)))))
  })
  expect_gte(mean(is_found), 0.95)
})

test_that("payers among zeros are ordinary under every seed", {
  for (share in c(0.05, 0.1)) {
    shares <- for_seeds(10, function() {
      x <- cbind(rnorm(2000), rbinom(2000, 1, share) * rlnorm(2000, 4))
      vapply(plain_detectors, function(detect) flagged_share(detect(x)), 1)
    })
    expect_lte(max(shares), 0.01)
  }
})

test_that("every variant of ABOD finds a far row among ten", {
  settings <- list(
    list(variant = "unweighted"),
    list(variant = "cosine"),
    list(kernel = "polynomial"),
    list(method = "knn"),
    list(scale = FALSE)
  )
  for (setting in settings) {
    is_found <- for_seeds(20, function() {
      1 %in% flagged(do.call(abod, c(list(rbind(15, normal(9, 2))), setting)))
    })
    expect_gte(mean(is_found), 0.9)
  }
})

test_that("the recording step is that of the grid, or else the last digit", {
  set.seed(1)
  typed <- round(rnorm(40), 2)
  cases <- list(
    list(c(2, 4, 5, 8, 10, 13, 14, 16, 20, 40.37), 1),
    list(c(15, 40, 55, 70, NA), 5),
    list(typed * pi, pi / 100),
    list(typed + 1e9, 0.01),
    list(round(typed + 700, 1) - 700, 0.1),
    list(c(5, 4000), 1),
    list(c(3, 2.9), 0.1),
    list(c(0.3, 0.1 + 0.2), 0.1),
    list(rnorm(40), 0)
  )
  for (case in cases) {
    expect_equal(recording_steps(case[[1]]), case[[2]], tolerance = 1e-3)
  }
})
