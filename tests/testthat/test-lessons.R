students <- c("s1042", "Zoë O'Neil <b>`r stop()`", "7")

knit_lesson <- function(file, format = "html_document") {
  skip_on_cran()
  skip_if_not_installed("rmarkdown")
  skip_if_not(rmarkdown::pandoc_available())
  rmarkdown::render(file, format, quiet = TRUE, envir = new.env(parent = globalenv()))
}

test_that("hand-outs knit unanswered, the key gets full marks, and a copied one does not", {
  skip_if_not(l10n_info()[["UTF-8"]])
  folders <- replicate(3, withr::local_tempdir(.local_envir = teardown_env()))
  for (topic in lesson_topics) {
    for (i in seq_along(students)) {
      paths <- file.path(folders, paste0(topic, i, ".Rmd"))
      lesson(topic, paths[1], students[i])
      report <- readLines(knit_lesson(paths[1]), encoding = "UTF-8")
      expect_false(any(grepl("## Error", report, fixed = TRUE)))
      expect_true(file.exists(knit_lesson(paths[1], "word_document")))

      lesson(topic, paths[2], students[i], solutions = TRUE)
      report <- readLines(knit_lesson(paths[2]), encoding = "UTF-8")
      expect_false(any(grepl("## (Error|Wrong)", report)))
      saved <- read_answers(sub("\\.Rmd$", "-answers.csv", paths[2]))
      save_answers(
        topic,
        saved$answers,
        sub("\\.Rmd$", "-answers.csv", paths[3]),
        students[i %% 3 + 1]
      )
    }
  }
  marks <- lapply(folders, mark_lessons)
  expect_setequal(marks[[1]]$student, students)
  expect_identical(marks[[1]]$marks, integer(9))
  expect_identical(marks[[2]]$marks, marks[[2]]$out_of)
  expect_true(all(marks[[3]]$marks <= marks[[3]]$out_of / 2))
})

test_that("a hand-out holds no solution, and never replaces a file", {
  file <- lesson("abod", withr::local_tempfile(fileext = ".Rmd"), "s1042")
  text <- readLines(file)
  expect_false(any(unlist(lapply(read_exercises("abod"), `[[`, "solution")) %in% text))
  expect_false(any(grepl("{{", text, fixed = TRUE)))
  expect_refusal(lesson("abod", file), "already exists")
  expect_identical(readLines(file), text)
  expect_refusal(lesson("abod", tempfile(), c("a", "b")), "`student` must be one name")
})

test_that("a student's data is the same every time, and leaves the generator alone", {
  expected <- lesson_data("ransac", "s1042")
  withr::local_seed(5, .rng_kind = "L'Ecuyer-CMRG")
  before <- .Random.seed
  expect_identical(lesson_data("ransac", " S1042 "), expected)
  expect_identical(.Random.seed, before)
  expect_false(identical(lesson_data("ransac", "s1043")$readings, expected$readings))
})

# Worked from the questions alone, and not as the key does it.
test_that("answers worked another way are right", {
  variance <- function(x, a) {
    pairs <- utils::combn(setdiff(seq_len(nrow(x)), a), 2)
    one <- t(x[pairs[1, ], ]) - x[a, ]
    other <- t(x[pairs[2, ], ]) - x[a, ]
    sizes <- colSums(one^2) * colSums(other^2)
    drop(stats::cov.wt(cbind(colSums(one * other) / sizes), 1 / sqrt(sizes), method = "ML")$cov)
  }
  all_variances <- function(x) vapply(seq_len(nrow(x)), variance, 1, x = x)
  left_out <- function(x, h) {
    (rowSums(exp(-as.matrix(dist(x))^2 / (2 * h^2))) - 1) /
      (NROW(x) - 1) /
      (h * sqrt(2 * pi))^NCOL(x)
  }
  worked <- list(
    ransac = function(given) {
      x <- given$readings$x
      y <- given$readings$y
      two <- given$pair
      flags <- function(threshold) flagged(ransac(x, y, threshold = threshold))
      list(
        ransac_trials(c(3, 6), given$rate / (given$rate + 1), given$chance),
        1 - dbinom(0, given$trials, (1 - given$spoilt)^2),
        sum(abs(y - y[two[1]] - diff(y[two]) / diff(x[two]) * (x - x[two[1]])) <= 1.5),
        rev(flags(1.5)),
        lengths(lapply(c(0.1, 1.5, 50), flags)),
        signif(c(coef(lm(y ~ x, given$levered))[2], coef(lm(y ~ x, given$levered[1:30, ]))[2]), 3)
      )
    },
    abod = function(given) {
      x <- as.matrix(given$children)
      odd <- which.max(x[, 1])
      more <- rbind(x, x[odd, ] + c(0.3, 0), x[odd, ] + c(0, 0.3))
      cluster <- predict(abod(given$clusters, scale = FALSE))
      list(
        signif(variance(given$five, 1), 3),
        variance(given$stretch * given$five, 1) / variance(given$five, 1),
        c(odd, rank(all_variances(x %*% diag(c(0.01, 1))))[odd]),
        variance(more, odd) / variance(x, odd),
        rank(cluster)[1] - 1
      )
    },
    parzen = function(given) {
      near <- (given$at - given$six)[abs(given$at - given$six) < 2] / 2
      curve <- function(h) colMeans(dnorm(outer(given$six, seq(-5, 10, 0.01), "-"), sd = h))
      widths <- seq(0.05, 1.5, by = 0.05)
      list(
        sum(0.75 * (1 - near^2)) / 12,
        Find(function(h) length(rle(diff(curve(h)) > 0)$values) == 2, seq(0.5, 6, by = 0.1)),
        widths[which.max(vapply(widths, function(h) sum(log(left_out(given$draws, h))), 1))],
        c(dnorm(3, mean(given$minutes), sd(given$minutes)), mean(dnorm(3, given$minutes, 0.25))),
        which(left_out(given$spots, 0.5) < 0.0005),
        scores(parzen(given$six, 2, "epanechnikov"), c(19, 500))
      )
    }
  )
  for (topic in lesson_topics) {
    for (student in list(NULL, "a", "b", "c")) {
      answers <- worked[[topic]](lesson_data(topic, student))
      expect_length(answers, length(read_exercises(topic)))
      for (i in seq_along(answers)) {
        expect_true(
          unclass(check_answer(topic, i, answers[[i]], student))[1],
          label = paste(topic, i, student)
        )
      }
    }
  }
})

test_that("the usual slips get their hints", {
  expect_output(print(check_answer("ransac", 1, c(573, 71953))), "rounded k down")
  expect_output(print(check_answer("ransac", 1, 574)), "has 2 numbers")
  values <- c(0, -3 / 10, 4 / 32, -2 / 40, 8 / 128, -16 / 320)
  expect_output(print(check_answer("abod", 1, var(values))), "Use the weights")
  expect_output(print(check_answer("abod", 1, "many")), "one or more numbers")
  expect_output(print(check_answer("abod", 1, NULL)), "Not answered")
  expect_refusal(check_answer("abod", 9, 1), "`exercise` must be")
})

test_that("a missing or damaged file is a row that says so, and no code in it runs", {
  folder <- withr::local_tempdir()
  path <- function(name) file.path(folder, name)
  save_answers("abod", list(NULL, 1e-4), path("a-answers.csv"))
  lines <- readLines(path("a-answers.csv"))
  writeLines(sub("0.0001", "stop('ran')", sub("\"\",", "\"b\",", lines)), path("b-answers.csv"))
  writeLines(lines[1:3], path("cut-answers.csv"))
  writeBin(as.raw(0:255), path("noise-answers.csv"))
  file.create(path("empty-answers.csv"))
  lesson("parzen", path("c.Rmd"), "c")
  marks <- mark_lessons(folder, students = c("B", "d"))
  expect_identical(marks$student, c("", "b", "c", "d", NA, NA, NA))
  expect_identical(marks$marks, c(1L, 0L, rep(NA, 5)))
  expect_identical(sub(":.*", "", marks$note), c("", "", "Missing", "Missing", rep("Damaged", 3)))
  expect_identical(nrow(mark_lessons(withr::local_tempdir())), 0L)
})

test_that("a lesson's symbol gets an error that names the argument", {
  expect_refusal(parzen(cars, h = 1), "Did you mean `bandwidth`")
  expect_refusal(parzen(~speed, cars, bw = 1), "Did you mean `bandwidth`")
  for (fit in list(ransac, ransac_trends)) {
    expect_refusal(fit(dist ~ speed, cars, n = 2), "Did you mean `sample_size`")
  }
  expect_refusal(ransac(dist ~ speed, cars, k = 20), "Did you mean `max_trials`")
  expect_refusal(ransac(dist ~ speed, cars, e = 0.2), "Did you mean `outlier_fraction`")
  expect_refusal(ransac_trials(n = 2, e = 0.5), "Did you mean `sample_size`")
  expect_refusal(abod(cars, h = 1), "no argument `h`.$")
})
