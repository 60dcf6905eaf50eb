# A student's saved answers.
#
# A `record` is a list of the `topic`, the `student`, the `edition` of the data, the `time`, and for
# each exercise by number its `fingerprints` and `answers`. It travels as one word of plain letters,
# which neither a spreadsheet nor a word processor changes. That word stands in the answers file
# and in the knitted report.

record_pattern <- "oddpoint-answers\\.[[:alnum:]%._~-]*"

# A report with its pictures is a few megabytes.
max_handed_in_bytes <- 1e8

#' @rdname mark_lessons
#' @export
save_answers <- function(topic, answers, file, student = NULL, questions = NULL) {
  questions <- questions %||% fingerprints(read_course(topic))
  if (!is.list(answers) || length(answers) > length(questions)) {
    abort(
      "`answers` must be a list of up to ",
      length(questions),
      " answers, not ",
      describe(answers),
      "."
    )
  }
  student <- check_student(student) %||% ""
  text <- vapply(answers[seq_along(questions)], answer_text, "")
  time <- format(Sys.time(), "%Y-%m-%d %H:%M:%S", tz = "UTC")
  fields <- c(
    lesson_edition,
    check_text(topic, "topic"),
    student,
    time,
    rbind(names(questions), questions, text)
  )
  body <- paste(enc2utf8(fields), collapse = "\n")
  word <- paste0(
    "oddpoint-answers.",
    utils::URLencode(paste0(body, "\n", checksum(body)), TRUE, TRUE),
    ".end"
  )
  table <- data.frame(topic, student, exercise = names(questions), answer = text, record = "")
  table[c(1, 2, 4)] <- lapply(table[c(1, 2, 4)], as_csv_text)
  table$record[1] <- word
  with_context(
    utils::write.csv(table, file, row.names = FALSE, fileEncoding = "UTF-8"),
    "`file` could not be written"
  )
  invisible(structure(file, record = word))
}

answer_text <- function(answer) {
  answer <- as_answer(answer)
  if (is.character(answer)) {
    paste(gsub("[[:cntrl:]]", " ", answer), collapse = "\t")
  } else {
    paste(sprintf("%.15g", answer), collapse = " ")
  }
}

# A spreadsheet runs text that starts like a formula, unless an apostrophe comes first.
as_csv_text <- function(text) {
  is_formula <- grepl("^[-=+@\t\r]", text) & !grepl("^-[0-9][-+0-9.e ]*$", text)
  replace(text, is_formula, paste0("'", text[is_formula]))
}

# The records in one file, whatever its name. An error says why there is none.
read_records <- function(path) {
  bytes <- readBin(path, "raw", file.size(path))
  # The word is plain ASCII. It shows in UTF-16 without the zero bytes, and in Word's XML without
  # the tags.
  text <- rawToChar(bytes[bytes != 0])
  bare <- if (grepl("<w:t", text, fixed = TRUE, useBytes = TRUE)) {
    gsub("<[^>]*>", "", text, useBytes = TRUE)
  } else {
    text
  }
  words <- unique(regmatches(bare, gregexpr(record_pattern, bare, useBytes = TRUE))[[1]])
  if (length(words) > 0) {
    lapply(words, function(word) with_shown_student(as_record(word), path))
  } else if (grepl("^[^\n]*topic\\W+student\\W+exercise", text, useBytes = TRUE)) {
    list(read_first_edition(path))
  }
}

as_record <- function(word) {
  text <- `Encoding<-`(
    utils::URLdecode(sub("^oddpoint-answers\\.(.*)\\.end.*$", "\\1", word)),
    "UTF-8"
  )
  fields <- if (validUTF8(text)) strsplit(text, "\n", fixed = TRUE)[[1]]
  last <- length(fields)
  if (last < 8 || fields[last] != as.character(checksum(paste(fields[-last], collapse = "\n")))) {
    abort("its record of the answers was cut or changed.")
  }
  parts <- matrix(fields[5:(last - 1)], 3)
  list(
    edition = as.double(fields[1]),
    topic = fields[2],
    student = fields[3],
    time = as.POSIXct(fields[4], "UTC"),
    fingerprints = stats::setNames(parts[2, ], parts[1, ]),
    answers = stats::setNames(strsplit(parts[3, ], "\t", fixed = TRUE), parts[1, ])
  )
}

answers_table <- function(path) {
  suppressWarnings(utils::read.csv(
    path,
    colClasses = "character",
    na.strings = character(),
    encoding = "UTF-8"
  ))
}

# The name in an answers file's table may no longer be the one that it was saved with.
with_shown_student <- function(record, path) {
  shown <- if (grepl("\\.csv$", path, ignore.case = TRUE)) {
    tryCatch(answers_table(path)$student[1], error = function(error) NULL)
  }
  if (
    length(shown) == 1 && !clean_text(shown) %in% c(record$student, as_csv_text(record$student))
  ) {
    record$note <- paste0(
      "The name in the file was changed to ",
      quoted(shown),
      " after it was saved."
    )
  }
  record
}

# Version 0.2.0 saved a table alone.
read_first_edition <- function(path) {
  table <- answers_table(path)
  # A spreadsheet may have put a byte order mark before the first name.
  if (
    !identical(names(table)[-1], c("student", "exercise", "answer")) ||
      nrow(unique(table[1:2])) != 1
  ) {
    abort("it has no record, nor one topic and student with their exercises and answers.")
  }
  topic <- table[[1]][1]
  if (
    !topic %in% lesson_topics || !identical(table$exercise, names(read_course(topic)$exercises))
  ) {
    abort("it does not list the exercises of a lesson.")
  }
  list(
    edition = 1,
    topic = topic,
    student = clean_text(table$student[1]),
    answers = stats::setNames(as.list(table$answer), table$exercise),
    note = paste(
      "Saved by oddpoint 0.2.0, and marked against its data.",
      if (grepl("^[0-9.E+]+$", table$student[1])) {
        "Such a file cannot show if a spreadsheet has changed the number."
      }
    )
  )
}

# The files below a folder, with those inside zip files, as paths named by what to call them. A
# Word file is a zip file too, and stands for its text. Anything unpacked goes below `scratch`.
handed_in_files <- function(folder, scratch, prefix = "", depth = 0) {
  names <- list.files(folder, recursive = TRUE)
  paths <- stats::setNames(file.path(folder, names), paste0(prefix, names, recycle0 = TRUE))
  unpacked <- lapply(seq_along(paths), function(i) {
    inside <- if (depth < 3) {
      tryCatch(utils::unzip(paths[i], list = TRUE), condition = function(error) NULL)
    }
    # An entry that leads out of its folder could overwrite any file.
    inside <- inside[
      !grepl("(^|[/\\\\])\\.\\.([/\\\\]|$)|^__MACOSX", inside$Name, useBytes = TRUE),
    ]
    if (NROW(inside) == 0 || sum(inside$Length) > 10 * max_handed_in_bytes) {
      return(paths[i])
    }
    is_word <- "word/document.xml" %in% inside$Name
    target <- tempfile(tmpdir = scratch)
    suppressWarnings(utils::unzip(
      paths[i],
      if (is_word) "word/document.xml" else inside$Name,
      exdir = target
    ))
    found <- if (is_word) {
      stats::setNames(file.path(target, "word", "document.xml"), names(paths)[i])
    } else {
      handed_in_files(target, scratch, paste0(names(paths)[i], "/"), depth + 1)
    }
    if (length(found) > 0) found else paths[i]
  })
  unlist(unpacked)
}
