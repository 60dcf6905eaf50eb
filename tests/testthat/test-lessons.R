students <- c("s1042", "Zoë O'Neil <b>`r stop()`", "7")

knit_lesson <- function(file, format = "html_document") {
  skip_on_cran()
  skip_if_not_installed("rmarkdown")
  skip_if_not(rmarkdown::pandoc_available())
  rmarkdown::render(file, format, quiet = TRUE, envir = new.env(parent = globalenv()))
}

key_answers <- function(topic, student, edition = lesson_edition) {
  course <- read_course(topic)
  data <- course_data(course, student, edition)
  unname(lapply(course$exercises, function(exercise) run_exercise_code(exercise$solution, data)))
}

test_that("hand-outs knit unanswered, and the key is right but saves no answers", {
  skip_if_not(l10n_info()[["UTF-8"]])
  folders <- replicate(2, withr::local_tempdir(.local_envir = teardown_env()))
  for (i in seq_along(students)) {
    paths <- file.path(folders, paste0(i, ".Rmd"))
    lesson(lesson_topics[i], paths[1], students[i])
    report <- readLines(knit_lesson(paths[1]), encoding = "UTF-8")
    expect_false(any(grepl("## Error|mathjax.rstudio", report)))
    lesson(lesson_topics[i], paths[2], students[i], solutions = TRUE)
    expect_false(any(grepl(
      "## (Error|Wrong)",
      readLines(knit_lesson(paths[2]), encoding = "UTF-8")
    )))
  }
  marks <- lapply(folders, mark_lessons)
  expect_setequal(marks[[1]]$student, students)
  expect_identical(marks[[1]]$marks, integer(3))
  expect_true(all(is.na(marks[[2]]$marks)))
})

test_that("a hand-out holds no solution, and never replaces a file", {
  file <- lesson("abod", withr::local_tempfile(fileext = ".Rmd"), "s1042")
  text <- readLines(file)
  expect_false(any(unlist(lapply(read_course("abod")$exercises, `[[`, "solution")) %in% text))
  expect_false(any(grepl("{{", text, fixed = TRUE)))
  expect_refusal(lesson("abod", file), "already exists")
  expect_identical(readLines(file), text)
  expect_refusal(lesson("abod", tempfile(), "a\nb"), "`student` must be one name")
  expect_refusal(lesson("abod", tempfile(), exercises = 9), "`exercises`")
})

test_that("right answers pass at three digits, and slips and wrong methods seldom do", {
  skip_on_cran()
  largest <- function(sizes, truth) order(-sizes)[seq_along(truth)]
  wrong_methods <- list(
    ransac4 = function(given, truth) largest(abs(residuals(lm(y ~ x, given$readings))), truth),
    parzen5 = function(given, truth) {
      largest(mahalanobis(given$spots, colMeans(given$spots), cov(given$spots)), truth)
    }
  )
  for (topic in lesson_topics) {
    course <- read_course(topic)
    passed <- sapply(paste0("s", 1:40), function(student) {
      given <- lesson_data(topic, student)
      unlist(Map(
        function(exercise, number) {
          truth <- run_exercise_code(exercise$solution, given)
          wrong <- lapply(exercise$slips, run_exercise_code, given)
          method <- wrong_methods[[paste0(topic, number)]]
          wrong <- c(wrong, if (!is.null(method)) list(method(given, truth)))
          passes <- function(answer) is_same_answer(as_answer(answer), truth, exercise$kind)
          c(right = passes(signif(truth, 3)), vapply(unname(wrong), passes, NA))
        },
        course$exercises,
        names(course$exercises)
      ))
    })
    is_right <- endsWith(rownames(passed), "right")
    expect_true(all(passed[is_right, ]))
    expect_lte(max(rowMeans(passed[!is_right, ])), 0.05)
  }
})

test_that("a right answer passes in any natural form", {
  rows <- key_answers("parzen", "a")[[5]]
  for (answer in list(
    1:200 %in% rows,
    as.character(rev(rows)),
    toString(rows),
    data.frame(row = rows)
  )) {
    expect_output(print(check_answer("parzen", 5, answer, "a")), "Right")
  }
  chance <- key_answers("ransac", "a")[[2]]
  verdict <- function(...) attr(check_answer("ransac", ..., student = "a"), "message")
  expect_identical(verdict(2, paste(signif(100 * chance, 3), "%")), "Right.")
  expect_match(verdict(2, 100 * chance), "percentage")
  expect_match(verdict(1, rev(key_answers("ransac", "a")[[1]])), "another order")
  expect_match(verdict(6, 1000 * key_answers("ransac", "a")[[6]]), "units")
  expect_identical(verdict(2, chance * 1.37), "Wrong.")
})

test_that("a name is one student, in any case, encoding and locale", {
  expected <- lesson_data("abod", "Jos\u00e9")
  for (locale in c(Sys.getlocale("LC_CTYPE"), "C")) {
    for (name in c("JOS\u00c9", "jose\u0301", iconv("Jos\u00e9", "UTF-8", "latin1"))) {
      expect_identical(
        withr::with_locale(c(LC_CTYPE = locale), lesson_data("abod", name)),
        expected
      )
    }
  }
})

test_that("a class of 30 is marked from a folder as a learning platform delivers it", {
  skip_if_not(l10n_info()[["UTF-8"]] && nzchar(Sys.which("zip")))
  folder <- withr::local_tempdir()
  path <- function(...) file.path(folder, paste0(...))
  roster <- c("00123", "Jos\u00e9", "=1+1", paste0("s", 4:30))
  for (i in c(1:3, 6:29)) {
    dir.create(path("upload ", i))
    save_answers(
      "abod",
      key_answers("abod", roster[i]),
      path("upload ", i, "/answers.csv"),
      roster[i]
    )
  }
  file <- function(i) path("upload ", i, "/answers.csv")
  # A spreadsheet, another name, a zip file, a cut file, a changed exercise and a copied answer.
  write.csv(read.csv(file(1)), file(1), row.names = FALSE)
  file.rename(file(6), path("upload 6/final (2).txt"))
  withr::with_dir(
    path("upload 7"),
    utils::zip("work.zip", "answers.csv", flags = "-qm", zip = "zip")
  )
  writeBin(readBin(file(8), "raw", 200), file(8))
  save_answers("abod", list(1), file(9), "s9", c("1" = "12345"))
  save_answers("abod", key_answers("abod", "s11"), file(10), "s10")
  writeBin(as.raw(0:255), path("photo.jpg"))
  for (i in 4:5) {
    source <- lesson("abod", withr::local_tempfile(fileext = ".Rmd"), roster[i], exercises = 2:3)
    writeLines(sub("answer_2 <- NULL", "answer_2 <- stretch^-4", readLines(source)), source)
    report <- knit_lesson(source, c("html_document", "word_document")[i - 3])
    file.copy(report, path("report ", i, ".", tools::file_ext(report)))
  }
  expect_message(marks <- mark_lessons(folder, c(toupper(roster), "", NA)), "blank entry 31 and 32")

  row <- function(student) marks[match(student, marks$student), ]
  expect_identical(
    row(c("00123", "Jos\u00e9", "'=1+1", paste0("s", c(6, 7, 11:29))))$marks,
    rep(5L, 24)
  )
  expect_match(row("00123")$note, "changed to \"123\"")
  expect_identical(
    unlist(row(c("s4", "s5"))[c("out_of", "exercise_2", "exercise_3")], use.names = FALSE),
    rep(2:0, each = 2)
  )
  expect_lte(row("s10")$marks, 2)
  expect_match(row("s9")$note, "exercise 1 has changed")
  expect_match(row(c("S8", "S30"))$note, "^Missing")
  expect_identical(sub(":.*", "", marks$note[is.na(marks$student)]), c("Not read", "Damaged"))
  expect_true(all(is.na(marks$marks) == grepl("^(Not|Missing|Damaged)", marks$note)))
  expect_lt(max(abs(as.double(marks$time) - as.double(Sys.time())), na.rm = TRUE), 3600)
})

test_that("a lecturer's own exercises go from file to hand-out to marks", {
  mine <- withr::local_tempfile(
    lines = readLines(system.file("lessons", "example.md", package = "oddpoint"))
  )
  folder <- withr::local_tempdir()
  files <- lesson("heights", folder, c("a", "b"), exercises = mine)
  expect_false(any(grepl("typo|rnorm|median\\(|check_answer", readLines(files[1]))))
  work <- sub("answer_1 <- NULL", "answer_1 <- median(heights)", readLines(files[1]))
  writeLines(sub("answer_2 <- NULL", "answer_2 <- heights > 500", work), files[1])
  lapply(files, knit_lesson)
  expect_identical(mark_lessons(folder, exercises = mine)$marks, c(2L, 0L))
  expect_match(mark_lessons(folder)$note, "Give their file as `exercises`")
  writeLines(sub("170", "160", readLines(mine)), mine)
  expect_match(mark_lessons(folder, exercises = mine)$note, "has changed")
  writeLines("## No solution", mine)
  expect_refusal(lesson("heights", tempfile(), exercises = mine), "needs one `solution` block")
})

test_that("answers saved by 0.2.0 are marked against the data that their students had", {
  marks <- mark_lessons(test_path("fixtures", "answers-edition-1"))
  expect_length(marks$marks, 6)
  expect_identical(marks$marks, marks$out_of)
  expect_match(marks$note, "0.2.0")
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
      expect_length(answers, length(read_course(topic)$exercises))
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
  values <- c(0, -4 / 17, 3 / 45, -3 / 153, 18 / 405, -18 / 765)
  expect_output(print(check_answer("abod", 1, var(values))), "Use the weights")
  expect_output(print(check_answer("abod", 1, "many")), "one or more numbers")
  expect_output(print(check_answer("abod", 1, NULL)), "Not answered")
  expect_refusal(check_answer("abod", 9, 1), "`exercise` must be")
})

test_that("a missing or damaged file is a row that says so, and no code in it runs", {
  folder <- withr::local_tempdir()
  path <- function(name) file.path(folder, name)
  save_answers("abod", list(NULL, 1e-4), path("a-answers.csv"))
  save_answers("abod", list(NULL, "stop('ran')"), path("b-answers.csv"), "b")
  writeLines(readLines(path("a-answers.csv"))[-2], path("cut-answers.csv"))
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
