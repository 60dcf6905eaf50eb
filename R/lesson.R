#' Write a hand-out for a lesson
#'
#' Writes the exercises of a lesson as an R Markdown file, with a chunk for each
#' answer. Open it, fill it in, and knit it to HTML or Word.
#'
#' With a `student`, the data and the planted outliers are that student's own.
#' Each chunk ends in [check_answer()], which says whether the answer is right.
#' Knitting also saves the answers beside the file, as `<name>-answers.csv`.
#' Collect those files in a folder, and give it to [mark_lessons()].
#'
#' **Students can work out the key.** The solutions are in the package, and anyone
#' can call `lesson(solutions = TRUE)`. Own data stops answers from being copied,
#' and no more. So use the marks for practice, or read the knitted reports too.
#'
#' @inheritParams lesson_data
#' @param file A string: the path to write. It must not exist yet.
#' @param solutions A logical. `TRUE` writes the worked key.
#' @return `file`, invisibly.
#' @seealso [explore_lesson()], and the lessons themselves: `vignette("ransac")`,
#'   `vignette("abod")` and `vignette("parzen")`.
#' @examples
#' file <- lesson("abod", tempfile(fileext = ".Rmd"), student = "s1042")
#' cat(readLines(file, 45), sep = "\n")
#' @export
lesson <- function(topic, file = paste0(topic, ".Rmd"), student = NULL, solutions = FALSE) {
  topic <- check_choice(topic, "topic", lesson_topics)
  student <- check_student(student)
  check_flag(solutions, "solutions")
  if (!rlang::is_string(file) || file == "") {
    abort("`file` must be a path, not ", describe(file), ".")
  }
  if (file.exists(file)) {
    abort(quoted(file), " already exists.", hint = "Choose another `file`, or remove that one.")
  }
  if (!dir.exists(dirname(file))) {
    abort("The folder ", quoted(dirname(file)), " of `file` does not exist.")
  }
  text <- handout(
    topic,
    student,
    solutions,
    paste0(sub("\\.[Rr]md$", "", basename(file)), "-answers.csv")
  )
  with_context(writeLines(enc2utf8(text), file, useBytes = TRUE), "`file` could not be written")
  invisible(file)
}

lesson_titles <- c(
  ransac = "RANSAC",
  abod = "Angle-based outlier detection",
  parzen = "Parzen density"
)

# mark_lessons() reads this line to see whose answers are missing.
handout_marker <- "^<!-- oddpoint hand-out: (\\w+) (\\S*) -->$"

handout <- function(topic, student, solutions, answers_file) {
  data <- lesson_data(topic, student)
  exercises <- read_exercises(topic)
  answers <- paste0("answer_", seq_along(exercises))
  section <- function(exercise, number) {
    work <- if (solutions) {
      c(sub("^answer <-", paste(answers[number], "<-"), exercise$solution), answers[number])
    } else {
      c("# Your code here.", "", paste(answers[number], "<- NULL"))
    }
    check <- sprintf("check_answer(\"%s\", %d, %s, student)", topic, number, answers[number])
    c(
      paste0("## ", number, ". ", exercise$title),
      question_text(exercise, data),
      r_chunk(c(work, check), paste0(" exercise-", number)),
      if (solutions) exercise$explanation else c("", "*Your comments:*"),
      ""
    )
  }
  c(
    "---",
    paste0("title: \"", lesson_titles[[topic]], if (solutions) ": key" else ": exercises", "\""),
    if (!is.null(student)) paste0("author: \"", as_markdown_text(student), "\""),
    "output:",
    "  html_document: default",
    "  word_document: default",
    "---",
    "",
    paste("<!-- oddpoint hand-out:", topic, utils::URLencode(student %||% "", TRUE, TRUE), "-->"),
    "",
    paste0(
      "These exercises go with `vignette(\"",
      topic,
      "\")`. Run the first chunk to get your data."
    ),
    "In each chunk after it, put your result in place of `NULL`: a number, or several in `c()`.",
    "Give at least three significant digits. When you knit, your answers are saved in a file whose",
    "name ends in `-answers.csv`. Hand that in with the knitted report.",
    "",
    r_chunk(
      c(
        "library(oddpoint)",
        "knitr::opts_chunk$set(error = TRUE) # a mistake in one exercise does not stop the others",
        paste("student <-", deparse1(student)),
        data_chunk(topic, student)
      ),
      " data"
    ),
    "",
    unlist(Map(section, exercises, seq_along(exercises))),
    r_chunk(
      c(
        paste0(
          "answers <- lapply(paste0(\"answer_\", 1:",
          length(answers),
          "), get0, environment())"
        ),
        paste0("save_answers(\"", topic, "\", answers, ", deparse1(answers_file), ", student)")
      ),
      " save, include = FALSE, error = FALSE"
    )
  )
}

# Each sign is written by its character code, which is never read as Markdown or YAML.
as_markdown_text <- function(text) {
  codes <- utf8ToInt(text)
  signs <- intToUtf8(codes, multiple = TRUE)
  paste(
    ifelse(grepl("[!-/:-@[-`{-~]", signs, perl = TRUE), sprintf("&#%d;", codes), signs),
    collapse = ""
  )
}
