#' Save and mark a class's answers
#'
#' `mark_lessons()` marks everything that a class has handed in. It reads the files
#' as plain data, and runs no student's code. Hand-outs from [lesson()] call
#' `save_answers()` when they are knitted.
#'
#' A student may hand in the answers file, or the knitted HTML or Word file, under
#' any name and also inside a zip file. Files with the same answers share a row.
#' Every other file gets a row whose `note` says why it was not marked. So does each
#' of the `students` who has handed in nothing.
#'
#' The answers are saved with the student's name, the time and the questions that
#' were asked. So a name that a spreadsheet has changed does no harm, and a changed
#' exercise gets a note instead of a mark. A student can still save answers under any
#' name or time, so compare the name with who sent the file.
#'
#' Text that a spreadsheet would run as a formula, such as `=1+1`, gets an apostrophe
#' before it. So the marks are safe to write with [write.csv()].
#'
#' @inheritParams lesson
#' @param folder A string: the folder, which is searched with its subfolders.
#' @param students A character vector of the students whom you expect, or `NULL`.
#' @param answers A list with a vector or `NULL` for each exercise.
#' @param file A string: the CSV file to write, or to replace.
#' @param questions A character vector that [lesson()] writes into the hand-out, to
#'   say which exercises it has. `NULL` stands for all of ours.
#' @param student A string, or `NULL` for the data of the vignettes.
#' @return `mark_lessons()` gives a data frame with a row for each submission: the
#'   `student`, `topic`, `marks`, `out_of`, the numbers of the exercises that were
#'   `wrong` or not answered, the `file`, a `note` on any problem, the `time` of
#'   saving, and a column of 0 and 1 for each exercise. `marks` is `NA` where
#'   nothing could be marked. `save_answers()` returns `file` invisibly.
#' @seealso `vignette("teaching")`. [lesson()] says what these marks can be trusted for.
#' @examples
#' folder <- tempfile()
#' dir.create(folder)
#' save_answers("abod", list(NULL, 1e-4), file.path(folder, "demo-answers.csv"))
#' mark_lessons(folder, students = "s1042")
#' @export
mark_lessons <- function(folder, students = NULL, exercises = NULL) {
  if (!rlang::is_string(folder) || !dir.exists(folder)) {
    abort("`folder` must be a folder that exists, not ", describe(folder), ".")
  }
  if (is.character(exercises)) {
    # A fault in the lecturer's file is reported once, and not as a note on every submission.
    read_course("own", exercises)
  }
  roster <- check_students(students)
  scratch <- tempfile()
  on.exit(unlink(scratch, recursive = TRUE))
  paths <- handed_in_files(folder, scratch)
  records <- merge_copies(unlist(unname(Map(file_records, paths, names(paths))), recursive = FALSE))
  marks <- lapply(records, mark_record, exercises, roster)

  field <- function(name) vapply(marks, function(row) row[[name]] %||% NA_character_, "")
  who <- paste(field("topic"), student_key(field("student")))
  has_answers <- vapply(marks, function(row) !is.null(row$answers), NA)
  for (i in which(has_answers & who %in% who[has_answers][duplicated(who[has_answers])])) {
    marks[[i]]$note <- c(marks[[i]]$note, "There is more than one file for this student and topic.")
  }
  absent <- roster[!student_key(roster) %in% student_key(field("student"))]
  # A hand-out whose answers are there needs no row.
  marks <- marks[has_answers | is.na(field("topic")) | !who %in% who[has_answers]]
  marks_table(c(
    marks,
    lapply(absent, function(student) list(student = student, note = "Missing: no answers file."))
  ))
}

# At least one record for each file, with its `file`. One without `answers` has a `note`.
file_records <- function(path, name) {
  records <- tryCatch(
    if (isTRUE(file.size(path) > max_handed_in_bytes)) {
      list(list(note = "Not read: it is too large."))
    } else {
      suppressWarnings(read_records(path) %||% list(other_file(path, name)))
    },
    error = function(error) list(list(note = paste("Damaged:", conditionMessage(error))))
  )
  lapply(records, c, list(file = name))
}

other_file <- function(path, name) {
  marker <- grep(handout_marker, readLines(path, 30, warn = FALSE), value = TRUE, useBytes = TRUE)
  if (length(marker) > 0) {
    part <- function(which) {
      `Encoding<-`(utils::URLdecode(sub(handout_marker, which, marker[1])), "UTF-8")
    }
    list(
      topic = part("\\1"),
      student = clean_text(part("\\2")),
      note = "Missing: this hand-out has no answers file."
    )
  } else if (grepl("answers.*\\.csv$", name, ignore.case = TRUE, useBytes = TRUE)) {
    list(note = "Damaged: it holds no answers.")
  } else {
    list(note = "Not read: it holds no answers.")
  }
}

# An answers file and its report are one submission.
merge_copies <- function(records) {
  keys <- vapply(
    records,
    function(record) {
      deparse1(
        if (is.null(record$answers)) {
          record
        } else {
          record[c("topic", "student", "fingerprints", "answers")]
        }
      )
    },
    ""
  )
  lapply(unname(split(as.list(records), match(keys, keys))), function(copies) {
    gather <- function(name) unique(unlist(lapply(copies, `[[`, name)))
    utils::modifyList(copies[[1]], list(file = toString(gather("file")), note = gather("note")))
  })
}

# Adds `is_right`, named by the exercises' numbers, or a note on why there is none.
mark_record <- function(record, exercises, roster) {
  if (is.null(record$answers)) {
    return(record)
  }
  # In the first edition, only the roster can give a number its leading zeros back.
  padded <- roster[grepl("^0+[0-9]+$", roster) & sub("^0+", "", roster) == record$student]
  if (record$edition == 1 && length(padded) == 1 && !record$student %in% roster) {
    record$student <- padded
  }
  tryCatch(
    c(record, list(is_right = judge_record(record, exercises))),
    oddpoint_error = function(error) {
      utils::modifyList(
        record,
        list(note = c(record$note, paste("Not marked:", conditionMessage(error))))
      )
    }
  )
}

judge_record <- function(record, exercises) {
  is_own <- any(startsWith(as.character(record$fingerprints), "own"))
  if (record$edition > lesson_edition) {
    abort("it was saved by a newer version of oddpoint.")
  }
  if (is_own && !is.character(exercises)) {
    abort("it answers a lecturer's own exercises. Give their file as `exercises`.")
  }
  course <- read_course(record$topic, if (is_own || is.numeric(exercises)) exercises)
  numbers <- if (is_own || is.null(exercises) || is.character(exercises)) {
    names(record$answers)
  } else {
    names(course$exercises)
  }
  asked <- record$fingerprints[intersect(numbers, names(record$fingerprints))]
  changed <- names(asked)[!(asked == fingerprints(course)[names(asked)]) %in% TRUE]
  if (length(changed) > 0) {
    abort("exercise ", enumerate(changed), " has changed since these answers were saved.")
  }
  data <- course_data(course, if (record$student != "") record$student, record$edition)
  is_right <- function(number) {
    exercise <- course$exercises[[number]]
    answer <- as_answer(record$answers[[number]])
    length(answer) > 0 &&
      is_same_answer(answer, run_exercise_code(exercise$solution, data), exercise$kind)
  }
  vapply(numbers, is_right, NA)
}

marks_table <- function(marks) {
  column <- function(get, empty) vapply(marks, function(row) get(row) %||% empty, empty)
  text <- function(name) as_csv_text(column(function(row) row[[name]], NA_character_))
  if_marked <- function(count) {
    column(function(row) if (!is.null(row$is_right)) count(row$is_right), NA_integer_)
  }
  table <- data.frame(
    student = text("student"),
    topic = text("topic"),
    marks = if_marked(sum),
    out_of = if_marked(length),
    wrong = column(function(row) toString(names(Filter(`!`, row$is_right))), ""),
    file = text("file"),
    note = column(function(row) trimws(paste(row$note, collapse = " ")), ""),
    time = .POSIXct(
      column(function(row) if (!is.null(row$time)) as.double(row$time), NA_real_),
      "UTC"
    )
  )
  numbers <- unique(unlist(lapply(marks, function(row) names(row$is_right))))
  for (number in numbers[order(as.double(numbers))]) {
    table[[paste0("exercise_", number)]] <- if_marked(function(is_right) {
      as.integer(is_right[number])
    })
  }
  `rownames<-`(table[order(table$student, table$topic, table$time), ], NULL)
}
