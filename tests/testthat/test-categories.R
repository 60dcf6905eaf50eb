test_that("Parzen's product kernel is the definition, and sums to 1 over the levels", {
  fit <- parzen(~ Petal.Length + Species, iris, bandwidth = 0.3)
  grid <- expand.grid(Petal.Length = seq(-2, 10, 0.05), Species = levels(iris$Species))
  share <- ifelse(outer(as.character(grid$Species), as.character(iris$Species), "=="), 1, 1e-4) /
    1.0002
  expected <- rowMeans(share * dnorm(outer(grid$Petal.Length, iris$Petal.Length, "-"), sd = 0.3))
  expect_relative(predict(fit, grid), expected, 1e-5)
  expect_equal(sum(predict(fit, grid)) * 0.05, 1, tolerance = 1e-5)
  expect_equal(predict(parzen(~wool, warpbreaks), data.frame(wool = "A")), 0.5, tolerance = 1e-6)
  drawn <- simulate(fit, 300, seed = 1)
  expect_equal(mean(drawn$Petal.Length[drawn$Species == "setosa"]), 1.46, tolerance = 0.1)
  expect_refusal(
    parzen(~ Petal.Length + Species, iris, kernel = "uniform"),
    "`Species` needs the Gaussian"
  )
})

test_that("a factor that a formula names shows a wrong label and a new level", {
  flowers <- iris
  flowers$Species[1] <- "virginica"
  new <- data.frame(Petal.Length = 1.4, Petal.Width = 0.2, Species = c("setosa", "rose"))
  for (detect in list(abod, parzen)) {
    fit <- detect(~ Petal.Length + Petal.Width + Species, flowers)
    expect_identical(which.max(scores(fit)), 1L)
    expect_identical(predict(fit, new, type = "outlier"), c(FALSE, TRUE))
    reason <- outlier_reasons(fit, newdata = new)
    expect_identical(
      c(reason$column, reason$value, reason$expected),
      c("Species", "rose", "setosa")
    )
    expect_identical(tidy(fit)$term, c("Petal.Length", "Petal.Width", "Species"))
    expect_identical(scores(suppressMessages(detect(flowers))), scores(detect(flowers[1:4])))
  }
})
