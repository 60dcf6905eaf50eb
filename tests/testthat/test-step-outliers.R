skip_if_not_installed("recipes")

spoilt <- function() transform(iris, Sepal.Width = replace(Sepal.Width, 60, 27))

prepared <- function(action, data = spoilt()) {
  recipes::recipe(Species ~ ., data) |>
    step_outliers(recipes::all_predictors(), action = action) |>
    recipes::prep()
}

test_that("each action does its work, and dropping is skipped for new data", {
  baked <- function(action, data = spoilt()) recipes::bake(prepared(action), data)
  expect_identical(
    baked("flag")$.outlier,
    seq_len(150) %in% flagged(screen_outliers(spoilt()[1:4]))
  )
  expect_identical(which(is.na(baked("na")$Sepal.Width)), 60L)
  expect_equal(baked("expected")$Sepal.Width[60], 2.7, tolerance = 0.2)
  expect_lt(max(baked("drop", NULL)$Sepal.Width), 5)
  expect_identical(nrow(baked("drop")), 150L)
  expect_identical(nrow(baked("flag", iris[0, ])), 0L)
})

test_that("the step prints and tidies itself, and does nothing without columns", {
  plain <- recipes::recipe(Species ~ ., iris)
  step <- step_outliers(plain, Sepal.Width, id = "mine")
  expect_identical(
    as.list(tidy(step, 1)),
    list(terms = "Sepal.Width", odd_cells = NA_integer_, id = "mine")
  )
  expect_identical(tidy(prepared("na"), 1)$odd_cells[2], 1L)
  shown <- c(capture.output(said <- capture_messages(print(step))), said)
  expect_match(paste(shown, collapse = ""), "Outlier screen \\(flag\\)")
  expect_identical(
    recipes::bake(recipes::prep(step_outliers(plain)), iris),
    recipes::bake(recipes::prep(plain), iris)
  )
  expect_refusal(step_outliers(plain, Sepal.Width, action = "delete"), "`action`")
})

test_that("inside resampling, the step learns from the training rows alone", {
  skip_if_not_installed("rsample")
  withr::local_seed(1)
  recipe <- step_outliers(
    recipes::recipe(Species ~ ., spoilt()),
    recipes::all_predictors(),
    alpha = 0.1
  )
  for (split in rsample::vfold_cv(spoilt(), 3)$splits) {
    trained <- recipes::prepper(split, recipe)
    alone <- set_cutoff(screen_outliers(rsample::analysis(split)[1:4]), alpha = 0.1)
    held_out <- rsample::assessment(split)
    expect_equal(trained$steps[[1]]$screen$score, alone$score)
    expect_identical(
      recipes::bake(trained, held_out)$.outlier,
      predict(alone, held_out, type = "outlier")
    )
  }
})
