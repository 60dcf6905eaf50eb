# The timed jobs. Each has a `data()` matrix, our call, and its peers with the
# speed-up that is the goal. A peer without `r` is run by peers.py or is ELKI.
# Every call returns the numbers that `gap` compares.

normal <- function(rows, cols) function() matrix(stats::rnorm(rows * cols), rows)

# Three clusters of correlated columns, every other one of them skewed.
untidy <- function(rows, cols) {
  function() {
    centres <- 3 * normal(3, cols)()
    x <- normal(rows, cols)() + stats::rnorm(rows) + centres[sample(3, rows, TRUE, c(5, 3, 3)), ]
    x[, seq(1, cols, 2)] <- exp(x[, seq(1, cols, 2)] / 3)
    x
  }
}

# The response comes last, and is grossly wrong in 30% of the rows.
regression <- function(rows) {
  function() {
    x <- normal(rows, 5)()
    y <- drop(1 + x %*% 1:5) + stats::rnorm(rows)
    bad <- stats::runif(rows) < 0.3
    y[bad] <- y[bad] + sample(c(-1, 1), sum(bad), TRUE) * stats::runif(sum(bad), 20, 100)
    cbind(x, y)
  }
}

# A contender prepares its input untimed, and returns the call to time.
on_matrix <- function(call) function(x) function() call(x)
on_frame <- function(call) {
  function(x) {
    frame <- stats::setNames(as.data.frame(x), c(paste0("x", seq_len(ncol(x) - 1)), "y"))
    function() call(frame)
  }
}
on_series <- function(call) {
  function(x) {
    series <- stats::ts(drop(x), frequency = 24)
    function() call(series)
  }
}
on_xy <- function(call) {
  function(x) {
    y <- x[, ncol(x)]
    x <- x[, -ncol(x)]
    function() call(x, y)
  }
}

peer <- function(goal = NA, r = NULL, needs = NULL, compare = TRUE) {
  list(goal = goal, r = r, needs = needs, compare = compare)
}

relative_gap <- function(ours, theirs) max(abs(theirs / ours - 1))
absolute_gap <- function(ours, theirs) max(abs(theirs - ours))

# Peers count a row's own kernel, so it is added to our leave-one-out density.
with_own_kernel <- function(h) {
  function(fit, x) {
    n <- nrow(x)
    ((n - 1) * stats::predict(fit) + (2 * pi * h^2)^(-ncol(x) / 2)) / n
  }
}

abof <- function(fit, x) stats::predict(fit)
coefficients <- function(fit, x) unname(stats::coef(fit))

full_sum <- function(cols, h, peers) {
  list(
    title = paste0("Parzen, full sum, 20,000 x ", cols),
    data = normal(20000, cols),
    setting = h,
    ours = on_matrix(function(x) oddpoint::parzen(x, h, tolerance = 0)),
    answer = with_own_kernel(h),
    gap = relative_gap,
    allowed = 1e-6,
    peers = peers
  )
}

many_rows <- function(tolerance, goal) {
  binned <- on_matrix(function(x) {
    ks::kde(x, diag(0.01, 2), binned = TRUE, eval.points = x)$estimate
  })
  list(
    title = paste("Parzen, 1,000,000 x 2, tolerance", tolerance),
    data = normal(1e6, 2),
    ours = on_matrix(function(x) oddpoint::parzen(x, 0.1, tolerance = tolerance)),
    # Binning is off by tens of percent in the tail, so the typical row is compared.
    answer = with_own_kernel(0.1),
    gap = function(ours, theirs) stats::median(abs(theirs / ours - 1)),
    allowed = 0.02,
    peers = list(ks_binned = peer(goal, binned, "ks"))
  )
}

line_fit <- function(rows, interface, peers) {
  list(
    title = paste0(
      "RANSAC, ",
      format(rows, big.mark = ",", scientific = FALSE),
      " x 5, by ",
      interface
    ),
    data = regression(rows),
    setting = 3,
    ours = if (interface == "formula") {
      on_frame(function(frame) oddpoint::ransac(y ~ ., frame))
    } else {
      on_xy(function(x, y) oddpoint::ransac(x, y))
    },
    answer = coefficients,
    gap = absolute_gap,
    allowed = 0.5,
    peers = peers
  )
}

least_squares <- function(goal) {
  peer(goal, on_frame(function(frame) stats::lm(y ~ ., frame)$rank), compare = FALSE)
}
robust <- function(name, package) {
  peer(
    2,
    on_frame(function(frame) stats::coef(getExportedValue(package, name)(y ~ ., frame))),
    package
  )
}

small <- function(name, ours) {
  list(
    title = paste(name, "on 100 rows"),
    data = function() regression(100)()[, 5:6],
    ours = on_frame(ours),
    answer = function(fit, x) 0,
    peers = list(lm = least_squares(1 / 3))
  )
}

screen <- function(size, data, goal = 2) {
  list(
    title = paste("Screen,", size),
    data = data,
    ours = on_matrix(oddpoint::screen_outliers),
    answer = function(fit, x) fit$score,
    peers = list(isolation_forest = peer(goal, compare = FALSE))
  )
}

mcd_by_group <- function(frame) length(lapply(split(frame[1:3], frame$y), robustbase::covMcd))

# 70% clutter. The answer is the radius, or the line's slope.
shape_fit <- function(shape) {
  list(
    title = paste0("A ", shape, " among 100,000 points"),
    data = function() {
      along <- stats::runif(3e4)
      on <- if (shape == "line") {
        cbind(along, 0.2 + 0.6 * along)
      } else {
        0.5 + 0.3 * cbind(cospi(2 * along), sinpi(2 * along))
      }
      rbind(on + stats::rnorm(6e4, sd = 0.005), matrix(stats::runif(14e4), ncol = 2))[sample(1e5), ]
    },
    setting = 0.015,
    ours = on_matrix(function(x) oddpoint::ransac_shapes(x, shape)),
    answer = function(fit, x) if (shape == "line") coef(fit)[4] / coef(fit)[3] else coef(fit)[3],
    gap = relative_gap,
    allowed = 0.05,
    peers = stats::setNames(list(peer(10)), paste0("skimage_", shape))
  )
}

jobs <- list(
  screen_small = screen("2,000 x 10", untidy(2000, 10)),
  screen_diamonds = screen("diamonds, 53,940 x 7", function() {
    as.matrix(Filter(is.numeric, ggplot2::diamonds))
  }),
  screen_wide = screen("10,000 x 50", untidy(1e4, 50)),
  screen_tall = screen("100,000 x 10", untidy(1e5, 10)),
  screen_huge = screen("1,000,000 x 10", untidy(1e6, 10), 4),
  screen_groups = list(
    title = "Screen, 1,000 groups of 30 x 3",
    data = function() cbind(normal(3e4, 3)(), rep(1:1000, each = 30)),
    ours = on_frame(function(frame) oddpoint::screen_outliers(frame, by = "y")),
    answer = function(fit, x) fit$score,
    peers = list(covMcd = peer(2, on_frame(mcd_by_group), "robustbase", compare = FALSE))
  ),
  screen_series = list(
    title = "Screen, a series of 100,000 with a season",
    data = function() matrix(seq_len(1e5) / 1e4 + 5 * sinpi(seq_len(1e5) / 12) + stats::rnorm(1e5)),
    ours = on_series(oddpoint::screen_outliers),
    answer = function(fit, x) fit$score,
    peers = list(
      tsoutliers = peer(
        2,
        on_series(function(y) length(forecast::tsoutliers(y))),
        "forecast",
        FALSE
      )
    )
  ),
  abod_exact = list(
    title = "Exact ABOD, 2,000 x 10",
    data = normal(2000, 10),
    ours = on_matrix(function(x) oddpoint::abod(x, scale = FALSE)),
    answer = abof,
    gap = relative_gap,
    allowed = 1e-6,
    peers = list(elki = peer(2000))
  ),
  abod_tall = list(
    title = "Exact ABOD, 100,000 x 3",
    data = normal(1e5, 3),
    ours = on_matrix(oddpoint::abod),
    answer = abof,
    peers = list()
  ),
  abod_wide = list(
    title = "Exact ABOD, 200 x 1,000,000",
    data = normal(200, 1e6),
    ours = on_matrix(oddpoint::abod),
    answer = abof,
    peers = list(numpy_gram = peer(1 / 2, compare = FALSE))
  ),
  abod_wide_unscaled = list(
    title = "Exact ABOD, 200 x 1,000,000, unscaled",
    data = normal(200, 1e6),
    ours = on_matrix(function(x) oddpoint::abod(x, scale = FALSE)),
    answer = abof,
    peers = list(numpy_gram = peer(1 / 2, compare = FALSE))
  ),
  abod_knn = list(
    title = "kNN ABOD, k = 10, 20,000 x 10",
    data = normal(20000, 10),
    setting = 10,
    ours = on_matrix(function(x) {
      oddpoint::abod(x, "knn", k = 10, variant = "unweighted", scale = FALSE)
    }),
    answer = abof,
    gap = relative_gap,
    allowed = 1e-6,
    # All but PyOD do the neighbour search alone.
    peers = list(
      pyod = peer(25),
      sklearn_neighbors = peer(3, compare = FALSE),
      mlpack_neighbors = peer(3, compare = FALSE),
      dbscan_neighbors = peer(
        3,
        on_matrix(function(x) dbscan::kNN(x, 10)$k),
        "dbscan",
        compare = FALSE
      )
    )
  ),
  parzen_10d = full_sum(
    10,
    0.6,
    list(
      scipy = peer(25),
      numpy_blocked = peer(2.5),
      mlpack_kde = peer(2),
      sklearn_kde = peer(2)
    )
  ),
  parzen_2d = full_sum(
    2,
    0.2,
    list(
      scipy = peer(25),
      numpy_blocked = peer(2),
      mlpack_kde = peer(2),
      sklearn_kde = peer(2),
      ks = peer(
        100,
        on_matrix(function(x) ks::kde(x, diag(0.04, 2), binned = FALSE, eval.points = x)$estimate),
        "ks"
      )
    )
  ),
  parzen_coarse = many_rows(1e-3, 2),
  parzen_fine = many_rows(1e-6, 1 / 3),
  parzen_huge = list(
    title = "Parzen, 10,000,000 x 2, defaults",
    data = normal(1e7, 2),
    ours = on_matrix(oddpoint::parzen),
    answer = function(fit, x) fit$score[1:1e5],
    peers = list()
  ),
  ransac_large = line_fit(1e6, "x, y", list(sklearn_ransac = peer(10))),
  ransac_large_formula = line_fit(
    1e6,
    "formula",
    list(lm = least_squares(1), lmrob = robust("lmrob", "robustbase"))
  ),
  ransac_medium = line_fit(1e4, "x, y", list(sklearn_ransac = peer(10))),
  ransac_medium_formula = line_fit(
    1e4,
    "formula",
    list(ltsReg = robust("ltsReg", "robustbase"), lqs = robust("lqs", "MASS"))
  ),
  ransac_poisson = list(
    title = "RANSAC, Poisson, 100,000 x 4",
    data = function() {
      x <- normal(1e5, 4)()
      y <- stats::rpois(1e5, exp(1.5 + x %*% 1:4 / 10))
      cbind(x, replace(y, sample(1e5, 1e4), sample(200, 1e4, TRUE)))
    },
    ours = on_frame(function(frame) oddpoint::ransac(y ~ ., frame, family = stats::poisson())),
    answer = coefficients,
    gap = absolute_gap,
    allowed = 0.5,
    peers = list(
      glmrob = peer(
        2,
        on_frame(function(frame) stats::coef(robustbase::glmrob(y ~ ., stats::poisson(), frame))),
        "robustbase"
      )
    )
  ),
  ransac_curve = list(
    title = "RANSAC, a logistic curve of 48 points",
    data = function() {
      x <- rep(seq(-5, 5, length.out = 12), 4)
      y <- 10 + 90 * stats::plogis(x) + stats::rnorm(48, sd = 3)
      cbind(x, replace(y, sample(48, 5), stats::runif(5, 0, 300)))
    },
    ours = on_frame(function(frame) oddpoint::ransac(y ~ SSfpl(x1, a, b, m, s), frame)),
    answer = coefficients,
    peers = list()
  ),
  shape_line = shape_fit("line"),
  shape_circle = shape_fit("circle"),
  small_ransac = small("RANSAC", function(frame) oddpoint::ransac(y ~ ., frame)),
  small_abod = small("ABOD", oddpoint::abod),
  small_parzen = small("Parzen", oddpoint::parzen)
)
