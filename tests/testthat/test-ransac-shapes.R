test_that("each shape is found among 70% clutter, at any angle and far from the origin", {
  set.seed(1)
  is_found <- function(shape, cols) {
    cloud <- shape_cloud(shape, origin = 1e6, cols = cols)
    found <- coef(ransac_shapes(cloud$x, shape, max_shapes = 3))
    if (nrow(found) != 1) {
      return(FALSE)
    }
    offset <- found[1:cols] - cloud$centre
    other <- found[-(1:cols)]
    if (is_round(shape)) {
      return(max(abs(c(offset, other - 0.3))) < 0.005)
    }
    along <- sum(offset * cloud$axis)
    gap <- if (shape == "plane") along else offset - along * cloud$axis
    abs(sum(other * cloud$axis)) > cos(0.02) && max(abs(gap)) < 0.005
  }
  for (shape in names(shape_kinds)) {
    for (cols in shape_kinds[[shape]]$columns) {
      expect_gte(sum(replicate(100, is_found(shape, cols))), 95)
    }
  }
})

test_that("a square has four walls, and clutter has no shape", {
  set.seed(1)
  for (clutter in c(0, 466)) {
    walls <- coef(ransac_shapes(square_walls(50, clutter), max_shapes = 8))
    expect_equal(sort(unname(round(walls[, "direction_x"], 1))), c(0, 0, 1, 1))
  }
  for (far in 10^c(2, 3, 5, 30)) {
    points <- rbind(square_walls(50, 100), far * c(1, -2))
    expect_identical(nrow(coef(ransac_shapes(points, max_shapes = 8))), 4L)
  }
  for (shape in names(shape_kinds)) {
    for (draw in c(runif, rnorm)) {
      clutter <- function() matrix(draw(200 * usual_columns(shape)), 200)
      expect_lte(sum(replicate(100, nrow(tidy(ransac_shapes(clutter(), shape))))), 5)
    }
  }
})

test_that("faint shapes and shapes of few points are found", {
  set.seed(1)
  found <- function(shape, rows, sd) {
    sum(replicate(
      40,
      nrow(coef(ransac_shapes(shape_cloud(shape, rows, sd = sd)$x, shape, 3))) == 1
    ))
  }
  for (shape in names(shape_kinds)) {
    expect_gte(found(shape, rows = 300, sd = 0.02), 34)
    expect_gte(found(shape, rows = 50, sd = 0.002), 34)
    few <- function() shape_cloud(shape, rows = 40)$x[1:12, ]
    expect_gte(sum(replicate(40, nrow(coef(ransac_shapes(few(), shape))))), 36)
    for (rows in c(6, 10, 30)) {
      clutter <- function() matrix(runif(rows * usual_columns(shape)), rows)
      expect_lte(sum(replicate(50, nrow(coef(ransac_shapes(clutter(), shape))))), 2)
    }
  }
})

test_that("the tail of a shape's noise is no further shape", {
  set.seed(1)
  line <- function() cbind(runif(2000, 0, 100), 0.5 * rt(2000, 3))
  expect_gte(sum(replicate(40, nrow(coef(ransac_shapes(line(), max_shapes = 4))) == 1)), 36)
})

test_that("the fit minimises the squared orthogonal distances of its points", {
  set.seed(1)
  x <- shape_cloud("plane")$x
  fit <- ransac_shapes(x, "plane")
  on <- x[!as.data.frame(fit)$outlier, ]
  normal <- prcomp(on)$rotation[, 3]
  expect_equal(abs(sum(coef(fit)[4:6] * normal)), 1)
  expect_equal(predict(fit, type = "distance"), abs(drop(sweep(x, 2, colMeans(on)) %*% normal)))

  angle <- runif(200, 0, 1.5)
  arc <- cbind(3 + 2 * cos(angle), 2 * sin(angle)) + rnorm(400, sd = 0.02)
  fit <- ransac_shapes(arc, "circle", threshold = 0.2)
  squares <- function(p) sum((sqrt((arc[, 1] - p[1])^2 + (arc[, 2] - p[2])^2) - p[3])^2)
  best <- optim(c(3, 0, 2), squares, control = list(reltol = 1e-14, maxit = 5000))$par
  expect_equal(c(coef(fit)), best, tolerance = 1e-4)
})

test_that("exact shapes and whole pixels are found", {
  set.seed(1)
  clutter <- matrix(sample(200, 200, TRUE), 100)
  upright <- ransac_shapes(rbind(cbind(7, 1:100), clutter + 10))
  expect_identical(flagged(upright), 101:200)
  expect_identical(tidy(ransac_shapes(cbind(1:30, 2 * 1:30)))$rows, 30L)
  angle <- 1:150 / 150 * 2 * pi
  ring <- 100 + 60 * cbind(cos(angle), sin(angle))
  for (points in list(ring, round(ring))) {
    fit <- ransac_shapes(rbind(points, clutter), "circle", 3)
    expect_equal(c(coef(fit)), c(100, 100, 60), tolerance = 0.002)
    expect_false(any(flagged(fit) <= 150))
  }
})

test_that("a shape is found whose points come at regular steps", {
  set.seed(1)
  for (first in 1:4) {
    x <- matrix(runif(2 * 8192), ncol = 2)
    x[seq(first, 8192, by = 4), 1] <- rnorm(2048, 0.5, 0.005)
    expect_identical(nrow(coef(ransac_shapes(x))), 1L)
  }
})

test_that("order, units, threads and instruction level change nothing", {
  set.seed(1)
  x <- shape_cloud("circle", 3000)$x
  fit <- ransac_shapes(x, "circle", threads = 1)
  expect_identical(ransac_shapes(x, "circle", threads = 2), fit)
  order <- sample(3000)
  expect_equal(ransac_shapes(x[order, ], "circle")$score, fit$score[order])
  for (unit in c(2^-300, 2^100)) {
    expect_equal(ransac_shapes(unit * (x + 5), "circle")$score, fit$score)
  }
  expect_equal(with_level("baseline", ransac_shapes(x, "circle"))$score, fit$score)
})

test_that("shapes answer what every fit does", {
  set.seed(1)
  data <- data.frame(square_walls(30, 40), note = "a")
  data$x[5] <- NA
  fit <- ransac_shapes(~ x + y, data, "line", 4)
  table <- as.data.frame(fit)
  expect_named(table, c("row", "score", "outlier", "shape", "distance", "p_value"))
  expect_identical(is.na(table$shape), table$outlier | is.na(table$score))
  expect_equal(as.data.frame(data |> ransac_shapes(~ x + y, max_shapes = 4)), table)
  expect_equal(as.data.frame(ransac_shapes(data[1:2], "line", 4)), table)
  expect_equal(augment(fit, newdata = data), augment(fit))
  expect_identical(tidy(fit)$rows, tabulate(table$shape))
  reason <- outlier_reasons(fit, newdata = data.frame(x = 0.5, y = 0.1))
  expect_identical(reason$column, "y")
  expect_lt(abs(reason$expected), 0.01)
  expect_gt(length(flagged(set_cutoff(fit, alpha = 0.3))), length(flagged(fit)))

  none <- ransac_shapes(matrix(runif(200), 100), "circle")
  expect_identical(flagged(none), 1:100)
  expect_output(print(summary(none)), "no circle stands out")
  expect_identical(predict(none, c(0, 0)), NA_integer_)
  withr::local_pdf(NULL)
  for (one in list(fit, none)) {
    expect_s3_class(outlier_reasons(one), "data.frame")
    expect_identical(glance(one)$shapes, nrow(tidy(one)))
    for (type in c("fit", "scores", "tail")) {
      expect_identical(plot(one, type), one)
    }
  }
})

test_that("columns that cannot be coordinates are refused", {
  expect_error(ransac_shapes(cars, "plane"), "needs 3 columns", class = "oddpoint_error")
  expect_error(ransac_shapes(~ Sepal.Width + Species, iris), "`Species`", class = "oddpoint_error")
  for (points in list(matrix(1, 50, 2), cbind(1:3, 1:3), cbind(1:50, 1:50))) {
    expect_identical(nrow(tidy(ransac_shapes(points, "circle"))), 0L)
  }
})
