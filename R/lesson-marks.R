#' Check an answer to an exercise
#'
#' Says whether an answer is right. If it is one of the usual slips, it gives a hint.
#'
#' Counts and row numbers must be exact, and rows may come in any order. Other
#' numbers may be off by 1%, so three significant digits are enough.
#'
#' @inheritParams lesson_data
#' @param exercise A whole number: the exercise's number in the lesson.
#' @param answer A numeric vector, or `NULL` for no answer.
#' @return `TRUE` or `FALSE`, with the class `"oddpoint_verdict"` and a `message`
#'   attribute, which is what it prints.
#' @seealso [lesson()], [mark_lessons()]
#' @examples
#' check_answer("ransac", 1, c(573, 71953))
#' check_answer("ransac", 1, c(574, 71954))
#' @export
check_answer <- function(topic, exercise, answer, student = NULL) {
  topic <- check_choice(topic, "topic", lesson_topics)
  exercises <- read_exercises(topic)
  exercise <- exercises[[check_count(exercise, "exercise", high = length(exercises))]]
  message <- feedback(exercise, answer, lesson_data(topic, student))
  structure(message == "Right.", message = message, class = "oddpoint_verdict")
}

#' @export
print.oddpoint_verdict <- function(x, ...) {
  writeLines(strwrap(attr(x, "message")))
  invisible(x)
}

# Three significant digits are within half of this.
answer_tolerance <- 0.01

# The numbers in an answer, or NULL if it is something else.
answer_numbers <- function(answer) {
  answer <- if (is.list(answer)) unlist(answer) else answer
  if (is.numeric(answer) && length(answer) > 0) as.double(answer)
}

is_same_answer <- function(answer, truth, kind) {
  if (kind == "rows") {
    return(setequal(answer, truth))
  }
  tolerance <- if (kind == "exact") 1e-9 else answer_tolerance
  length(answer) == length(truth) && isTRUE(all(abs(answer - truth) <= tolerance * abs(truth)))
}

feedback <- function(exercise, answer, data) {
  if (is.null(answer)) {
    return("Not answered yet.")
  }
  answer <- answer_numbers(answer)
  if (is.null(answer)) {
    return("Wrong. The answer should be one or more numbers.")
  }
  truth <- run_exercise_code(exercise$solution, data)
  matches <- function(value) is_same_answer(answer, value, exercise$kind)
  if (matches(truth)) {
    return("Right.")
  }
  slip <- Position(function(code) matches(run_exercise_code(code, data)), exercise$slips)
  if (!is.na(slip)) {
    paste("Wrong.", names(exercise$slips)[slip])
  } else if (exercise$kind != "rows" && length(answer) != length(truth)) {
    paste0(
      "Wrong. The answer has ",
      counted(length(truth), "number"),
      ", and yours has ",
      length(answer),
      "."
    )
  } else if (exercise$kind == "exact" && is_same_answer(ceiling(answer), truth, "exact")) {
    "Wrong. The answer is a whole number. Which way should it be rounded?"
  } else {
    "Wrong."
  }
}

#' Save and mark a class's answers
#'
#' `mark_lessons()` marks every answers file in a folder. It reads them as plain
#' data, and runs no student's code. Hand-outs from [lesson()] write these files
#' with `save_answers()` when they are knitted.
#'
#' A file that cannot be read gets a row that says so. So does a hand-out in the
#' folder without its answers, and each of the `students` who has handed in nothing.
#' A file names its own student, so compare that name with who sent it.
#'
#' @inheritParams lesson_data
#' @param folder A string: the folder, which is searched with its subfolders for
#'   `.csv` files that have `answers` in their name.
#' @param students A character vector of the students whom you expect, or `NULL`.
#' @param answers A list with a numeric vector or `NULL` for each exercise.
#' @param file A string: the CSV file to write, or to replace.
#' @return `mark_lessons()` gives a data frame with a row for each file: the
#'   `student`, `topic`, `marks`, `out_of`, the numbers of the exercises that were
#'   `wrong` or not answered, the `file`, and a `note` on any problem. `marks` is
#'   `NA` for a missing or damaged file. `save_answers()` returns `file` invisibly.
#' @seealso [lesson()], which also says what these marks can be trusted for.
#' @examples
#' folder <- tempfile()
#' dir.create(folder)
#' save_answers("abod", list(NULL, 1e-4), file.path(folder, "demo-answers.csv"))
#' mark_lessons(folder, students = "s1042")
#' @export
mark_lessons <- function(folder, students = NULL) {
  if (!rlang::is_string(folder) || !dir.exists(folder)) {
    abort("`folder` must be a folder that exists, not ", describe(folder), ".")
  }
  find <- function(pattern) list.files(folder, pattern, recursive = TRUE, ignore.case = TRUE)
  marks <- do.call(
    rbind,
    c(list(mark_row()[0, ]), lapply(find("answers.*\\.csv$"), mark_file, folder))
  )
  who <- function(table) paste(table$topic, student_key(table$student))
  is_twice <- !is.na(marks$marks) & who(marks) %in% who(marks)[duplicated(who(marks))]
  marks$note[is_twice] <- "There is more than one file for this student and topic."

  handouts <- do.call(rbind, c(list(marks[0, ]), lapply(find("\\.Rmd$"), missing_row, folder)))
  marks <- rbind(marks, handouts[!who(handouts) %in% who(marks) & !duplicated(who(handouts)), ])
  students <- vapply(unique(students), check_student, "", USE.NAMES = FALSE)
  absent <- students[!student_key(students) %in% student_key(marks$student)]
  marks <- do.call(
    rbind,
    c(list(marks), lapply(absent, mark_row, note = "Missing: no answers file."))
  )
  `rownames<-`(marks[order(marks$student, marks$topic), ], NULL)
}

mark_row <- function(
  student = NA_character_,
  topic = NA_character_,
  is_right = NULL,
  file = NA_character_,
  note = ""
) {
  data.frame(
    student,
    topic,
    marks = if (is.null(is_right)) NA_integer_ else sum(is_right),
    out_of = if (is.na(topic)) NA_integer_ else length(read_exercises(topic)),
    wrong = if (is.null(is_right)) "" else toString(which(!is_right)),
    file,
    note
  )
}

missing_row <- function(file, folder) {
  marker <- grep(
    handout_marker,
    readLines(file.path(folder, file), 30, warn = FALSE),
    value = TRUE,
    useBytes = TRUE
  )[1]
  topic <- sub(handout_marker, "\\1", marker)
  if (topic %in% lesson_topics) {
    student <- `Encoding<-`(utils::URLdecode(sub(handout_marker, "\\2", marker)), "UTF-8")
    mark_row(
      clean_text(student),
      topic,
      file = file,
      note = "Missing: this hand-out has no answers file."
    )
  }
}

# An answers file is a few hundred bytes.
max_answers_bytes <- 1e6

mark_file <- function(file, folder) {
  saved <- tryCatch(read_answers(file.path(folder, file)), error = conditionMessage)
  if (is.character(saved)) {
    return(mark_row(file = file, note = paste("Damaged:", saved)))
  }
  data <- lesson_data(saved$topic, if (saved$student != "") saved$student)
  is_right <- function(exercise, answer) {
    is_same_answer(answer, run_exercise_code(exercise$solution, data), exercise$kind)
  }
  mark_row(
    saved$student,
    saved$topic,
    mapply(is_right, read_exercises(saved$topic), saved$answers),
    file
  )
}

read_answers <- function(path) {
  if (file.size(path) > max_answers_bytes) {
    abort("it is too large to be an answers file.")
  }
  table <- suppressWarnings(utils::read.csv(
    path,
    colClasses = "character",
    na.strings = character(),
    encoding = "UTF-8"
  ))
  # A spreadsheet may have put a byte order mark before the first name.
  if (
    !identical(names(table)[-1], c("student", "exercise", "answer")) ||
      nrow(unique(table[1:2])) != 1
  ) {
    abort("it does not have one topic and student, with their exercises and answers.")
  }
  topic <- table[[1]][1]
  if (
    !topic %in% lesson_topics ||
      !identical(table$exercise, as.character(seq_along(read_exercises(topic))))
  ) {
    abort("it does not list the exercises of a lesson.")
  }
  student <- if (table$student[1] == "") "" else check_student(table$student[1])
  answers <- lapply(strsplit(clean_text(table$answer), " "), function(cells) {
    suppressWarnings(as.double(cells))
  })
  list(topic = topic, student = student, answers = answers)
}

#' @rdname mark_lessons
#' @export
save_answers <- function(topic, answers, file, student = NULL) {
  topic <- check_choice(topic, "topic", lesson_topics)
  count <- length(read_exercises(topic))
  if (!is.list(answers) || length(answers) > count) {
    abort("`answers` must be a list of up to ", count, " answers, not ", describe(answers), ".")
  }
  text <- vapply(
    answers[seq_len(count)],
    function(answer) paste(sprintf("%.15g", answer_numbers(answer)), collapse = " "),
    ""
  )
  table <- data.frame(
    topic,
    student = check_student(student) %||% "",
    exercise = seq_len(count),
    answer = text
  )
  with_context(
    utils::write.csv(table, file, row.names = FALSE, fileEncoding = "UTF-8"),
    "`file` could not be written"
  )
  invisible(file)
}
