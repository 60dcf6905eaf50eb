test_that("every fit answers in the same grammar, with incomplete rows in their place", {
  set.seed(1)
  data <- two_trends[1:2]
  data[c(4, 50), ] <- NA
  rownames(data) <- paste0("case", 1:100)
  own <- list(ransac = c("fitted", "residual"), abod = "abof", parzen = "log_density")
  fits <- every_fit(data)
  for (name in names(fits)) {
    fit <- set_cutoff(fits[[name]], contamination = 0.05)
    table <- as.data.frame(fit)
    expect_identical(
      head(names(table), 3 + length(own[[name]])),
      c("row", "score", "outlier", own[[name]])
    )
    expect_identical(table$row, 1:100)
    expect_identical(rownames(table), rownames(data))
    expect_identical(which(is.na(table$outlier)), c(4L, 50L))
    expect_identical(predict(fit, type = "outlier"), table$outlier)

    worst <- order(-table$score)[1:5]
    expect_identical(
      outlier_rows(fit),
      cbind(data[worst, ], row = worst, score = table$score[worst])
    )
    expect_identical(augment(fit)[1:4], cbind(data, .score = table$score, .outlier = table$outlier))
    expect_identical(augment(fit, newdata = data[3:5, ])$.score, scores(fit, data[3:5, ]))
    expect_identical(glance(fit)[c("nobs", "outliers")], data.frame(nobs = 98L, outliers = 5L))
    expect_gt(nrow(tidy(fit)), 0)
    expect_identical(summary(fit)$worst$row, worst)

    expect_identical(scores(fit, cbind(extra = "a", data[2:1])), scores(fit, data))
    expect_identical(scores(fit, data[0, ]), double())
    expect_identical(predict(fit, data[4, ], type = "outlier"), NA)
    expect_refusal(predict(fit, type = "class"), "`type` must be")
    expect_refusal(predict(fit, new_data = data), "no argument `new_data`")
    expect_refusal(augment(fit, data = data[1:3, ]), "must have the fit's 100 rows")
  }
})

test_that("airquality keeps its 153 rows", {
  fit <- suppressMessages(parzen(airquality))
  expect_identical(is.na(scores(fit)), !complete.cases(airquality))
  expect_identical(rownames(outlier_rows(set_cutoff(fit, alpha = 0.05)))[1], "117")
})

test_that("results never overwrite the user's columns", {
  data <- data.frame(score = c(1:9, 90), row = c(2, 1, 4, 3, 6, 5, 8, 7, 9, 1))
  expect_named(outlier_rows(parzen(data)), c("score", "row", ".row", ".score"))
  expect_named(outlier_rows(ransac(two_trends$x, two_trends$y)), c("x", "y", "row", "score"))
  expect_identical(rownames(outlier_rows(parzen(as.matrix(unname(data))))), "10")
})

test_that("printing is stable", {
  set.seed(1)
  expect_snapshot(
    for (fit in every_fit()) {
      print(fit)
    }
  )
  expect_snapshot({
    summary(ransac(stack.loss ~ ., stackloss))
    summary(ransac_trends(y ~ x, two_trends))
    summary(parzen(state.x77, diag(diag(cov(state.x77))), "biweight", "minkowski", p = 3))
    abod(mtcars, "knn", kernel = "rbf")
    abod(cars, "sample", kernel = "polynomial", scale = FALSE)
  })
})

for (version in seq_len(format_version)) {
  test_that(paste("fits stored in format", version, "open whole"), {
    stored <- readRDS(test_path("fixtures", paste0("fits-format-", version, ".rds")))
    expect_setequal(
      vapply(stored$fits, function(fit) class(fit)[1], ""),
      paste0("oddpoint_", c(names(every_fit()), if (version > 1) c("grouped", "shapes")))
    )
    withr::local_pdf(NULL)
    for (name in names(stored$fits)) {
      fit <- stored$fits[[name]]
      expected <- stored$answers[[name]]
      table <- as.data.frame(fit)
      expect_equal(table[names(expected$table)], expected$table)
      expect_identical(is.na(table$p_value), is.na(table$score))
      # New rows are judged by today's rules, which differ for these older fits.
      changed <- list(names(detectors), "screen", NULL)[[version]]
      if (!inherits(fit, paste0("oddpoint_", c(changed, "none")))) {
        expect_equal(scores(fit, stored$new), expected$scores)
      }
      expect_identical(is.na(scores(fit, stored$new)), is.na(expected$scores))
      expect_identical(unique(outlier_reasons(fit)$row), unique(expected$reasons$row))
      expect_equal(glance(fit), expected$glance)
      expect_equal(tidy(fit), expected$tidy)
      if (inherits(fit, "oddpoint_ransac")) {
        expect_equal(coef(as_lm(fit)), coef(fit))
      }
      expect_output(print(summary(fit)), "Scores")
      expect_identical(plot(fit), fit)
    }
  })
}

test_that("a newer format gets a clear error", {
  for (fit in every_fit()) {
    fit$format_version <- format_version + 1L
    for (use in list(
      print,
      predict,
      as.data.frame,
      outlier_rows,
      plot,
      tidy,
      glance,
      augment,
      summary
    )) {
      expect_refusal(use(fit), paste("format version", format_version + 1))
    }
  }
})
