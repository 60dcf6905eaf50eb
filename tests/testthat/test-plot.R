views <- function() {
  set.seed(1)
  line <- ransac(y ~ x, two_trends, max_trials = 40, keep_trials = TRUE)
  plane <- ransac(stack.loss ~ ., stackloss, max_trials = 300, keep_trials = TRUE)
  few <- parzen(c(1, 2, 2.5, 4, 8, 9), 0.7)
  pair <- suppressMessages(parzen(~ Ozone + Wind, airquality))
  screen <- screen_outliers(state.x77)
  dated <- data.frame(day = as.Date("2024-01-01") + 7 * 1:30, y = c(sin(1:29) + 1:29, 3))
  list(
    line = list(line),
    trials = list(line, "trials"),
    plane = list(plane),
    "plane trials" = list(plane, "trials", trials = 1:2),
    factors = list(ransac(breaks ~ wool + tension, warpbreaks)),
    funnel = list(ransac(weight ~ Time, ChickWeight[ChickWeight$Diet == 3, ])),
    groups = list(ransac(
      y ~ group,
      data.frame(group = gl(3, 40), y = rep(1:3, each = 40)^2 * (5 + sin(1:120)))
    )),
    dates = list(ransac(y ~ day, dated)),
    trends = list(ransac_trends(y ~ x, two_trends)),
    "plane trends" = list(ransac_trends(stack.loss ~ ., stackloss)),
    shapes = list(ransac_shapes(withr::with_seed(1, square_walls(30, 60)), "line", 6)),
    "shapes in space" = list(ransac_shapes(withr::with_seed(1, shape_cloud("sphere")$x), "sphere")),
    bounds = list(parzen(c(0.02, 0.1, 0.15, 0.3, 0.5, 0.9), 0.15, bounds = c(0, 1)), "bumps"),
    custom = list(ransac_custom(two_trends, fit_line, line_residuals, 2)),
    "abod one" = list(abod(precip)),
    "abod many" = list(abod(state.x77)),
    angles = list(abod(cars), "angles"),
    curve = list(parzen(rivers)),
    bumps = list(few, "bumps"),
    bandwidths = list(parzen(faithful$waiting), "bandwidth"),
    contours = list(pair),
    "contour bandwidths" = list(parzen(cars), "bandwidth"),
    "parzen many" = list(parzen(state.x77), columns = c("Area", "Income")),
    scores = list(pair, "scores"),
    "compressed scores" = list(parzen(c(precip, far = 900)), "scores"),
    tail = list(parzen(quakes), "tail"),
    "noise tail" = list(line, "tail"),
    cells = list(screen_outliers(within(iris, Sepal.Width[c(3, 60)] <- c(27, -9)))),
    agreement = list(screen, "agreement"),
    "screen data" = list(screen, "data"),
    "screen levels" = list(screen_outliers(within(iris, Species[1] <- "virginica")), "data"),
    "screen dates" = list(screen_outliers(dated), "data"),
    "time series" = list(screen_outliers(replace(ldeaths, 15, 9000)), "data"),
    series = list(screen_outliers(replace(ldeaths, 15, 500))),
    "by group" = list(set_cutoff(parzen(iris, by = "Species"), alpha = 0.02)),
    styled = list(
      line,
      main = "Mine",
      xlab = "Across",
      col = c("black", "purple"),
      pch = 1,
      xlim = c(40, 110),
      label = 0
    )
  )
}

test_that("every view leaves par() as it was", {
  withr::local_pdf(NULL)
  graphics::par(cex = 0.9, mar = c(4, 4, 4, 1))
  settings <- function() graphics::par(c("mfrow", "mar", "oma", "cex", "mex", "mgp", "xpd", "las"))
  before <- settings()
  for (view in views()) {
    expect_identical(expect_invisible(do.call(plot, view)), view[[1]])
    expect_equal(settings(), before)
  }
})

test_that("every view looks as it did", {
  all <- views()
  # R 4.3 changed the ticks of date axes, so those views have a snapshot for each side.
  dated <- grep("dates", names(all))
  later <- paste(names(all)[dated], "later")
  for (name in c(names(all), later)) {
    announce_snapshot_file(name = paste0(gsub(" ", "-", name), ".svg"))
  }
  skip_if_not_installed("vdiffr")
  if (getRversion() >= "4.3") {
    names(all)[dated] <- later
  }
  for (name in names(all)) {
    vdiffr::expect_doppelganger(name, function() do.call(plot, all[[name]]))
  }
})

test_that("overlapping points are skipped in large data", {
  set.seed(2)
  x <- rnorm(2e5)
  file <- withr::local_tempfile()
  withr::with_pdf(file, plot(ransac(x, x + rnorm(2e5))), compress = FALSE)
  # A point takes about six lines of PDF.
  expect_lt(length(readLines(file, warn = FALSE)), 2e5)
})

test_that("bad arguments are named", {
  withr::local_pdf(NULL)
  expect_refusal(plot(abod(cars), type = "bumps"), "`type` must be")
  expect_refusal(plot(abod(cars), mian = "a"), "`mian`")
  expect_refusal(plot(abod(trees), columns = "Age"), "`columns` must pick two")
  expect_refusal(plot(abod(precip), type = "angles"), "two columns")
  expect_refusal(plot(parzen(cars), type = "bumps"), "one column")
  expect_refusal(plot(parzen(trees), type = "bandwidth"), "one or two columns")
  expect_refusal(plot(ransac(y ~ x, two_trends), type = "trials"), "keep_trials = TRUE")
})

test_that("a plot with panels can be redrawn at any size", {
  trials <- withr::with_seed(1, ransac(y ~ x, two_trends, max_trials = 9, keep_trials = TRUE))
  views <- list(
    list(trials, "trials"),
    list(ransac(stack.loss ~ ., stackloss)),
    list(abod(cars), "angles"),
    list(parzen(faithful), "bandwidth"),
    list(parzen(~ Sepal.Length + Petal.Length, iris, by = "Species")),
    list(withr::with_seed(1, ransac_shapes(shape_cloud("plane")$x, "plane"))),
    list(screen_outliers(within(iris, Sepal.Width[3] <- 27)))
  )
  # What a device of this size ends up with, without the time at which it was drawn.
  drawn <- function(size, draw) {
    file <- withr::local_tempfile()
    withr::with_pdf(file, draw(), size[1], size[2], compress = FALSE)
    grep("Date", readLines(file, warn = FALSE), value = TRUE, invert = TRUE, useBytes = TRUE)
  }
  for (i in seq_along(views)) {
    recorded <- withr::with_pdf(NULL, width = 9, height = 7, code = {
      grDevices::dev.control("enable")
      do.call(plot, views[[i]])
      grDevices::recordPlot()
    })
    for (size in list(c(3.5, 5), c(14, 4))) {
      expect_identical(
        drawn(size, function() grDevices::replayPlot(recorded)),
        drawn(size, function() do.call(plot, views[[i]]))
      )
    }
  }
})
