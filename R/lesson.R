#' Write hand-outs for a lesson
#'
#' Writes the exercises of a lesson as an R Markdown file, with a chunk for each
#' answer. Open it, fill it in, and knit it to HTML or Word.
#'
#' With a `student`, the data and the planted outliers are that student's own.
#' Each chunk ends in [check_answer()], which says whether the answer is right.
#' Knitting records the answers in the report, and beside it as `<name>-answers.csv`.
#' Collect either in a folder, and give that to [mark_lessons()].
#'
#' **Students can work out the key to our exercises.** The solutions are in the
#' package, and anyone can call `lesson(solutions = TRUE)`. Own data stops answers
#' from being copied, and no more. For marks that count, write your own `exercises`.
#'
#' @param topic A string: `"ransac"`, `"abod"` or `"parzen"`. Your own exercises
#'   may have any topic.
#' @param file A string: the path to write, which must not exist yet. With several
#'   students it is a folder, which gets a file for each.
#' @param student A character vector of names or student numbers, or `NULL` for the
#'   data of the vignettes. See [lesson_data()].
#' @param solutions A logical: `TRUE` writes the worked key, which saves no answers.
#'   Or `"folded"`, for the exercises with their solutions folded away, as a child
#'   document for a web page of your own.
#' @param exercises A numeric vector that picks some of our exercises, or a string:
#'   the path of your own, in the [lesson_format]. `NULL` takes all of ours.
#' @return A character vector of the paths that were written, invisibly.
#' @seealso `vignette("teaching")`, [explore_lesson()], and the lessons themselves:
#'   `vignette("ransac")`, `vignette("abod")` and `vignette("parzen")`.
#' @examples
#' file <- lesson("abod", tempfile(fileext = ".Rmd"), student = "s1042")
#' cat(readLines(file, 45), sep = "\n")
#'
#' basename(lesson("parzen", tempfile(), c("s1042", "s1043"), exercises = c(1, 5)))
#' @export
lesson <- function(topic, file = NULL, student = NULL, solutions = FALSE, exercises = NULL) {
  course <- read_course(topic, exercises)
  if (!identical(solutions, "folded")) {
    check_flag(solutions, "solutions")
  }
  is_class <- length(student) > 1
  students <- if (is_class) as.list(check_students(student)) else list(check_student(student))
  file <- check_text(file %||% paste0(file_name(course$topic), if (!is_class) ".Rmd"), "file")
  if (!dir.exists(dirname(file))) {
    abort("The folder ", quoted(dirname(file)), " of `file` does not exist.")
  }
  paths <- file
  if (is_class || (dir.exists(file) && !is.null(student))) {
    dir.create(file, showWarnings = FALSE)
    names <- make.unique(file_name(paste(course$topic, student_key(unlist(students)))), "-")
    paths <- file.path(file, paste0(names, if (isTRUE(solutions)) "-key", ".Rmd"))
  }
  if (any(file.exists(paths))) {
    taken <- paths[file.exists(paths)][1]
    abort(quoted(taken), " already exists.", hint = "Choose another `file`, or remove that one.")
  }
  answers_files <- paste0(sub("\\.[Rr]md$", "", basename(paths)), "-answers.csv")
  texts <- Map(handout, list(course), students, list(solutions), answers_files)
  for (i in seq_along(paths)) {
    with_context(
      writeLines(enc2utf8(texts[[i]]), paths[i], useBytes = TRUE),
      "`file` could not be written"
    )
  }
  invisible(paths)
}

# Plain letters and digits pass through every learning platform.
file_name <- function(text) gsub("^-|-$", "", gsub("[^A-Za-z0-9]+", "-", text, useBytes = TRUE))

lesson_titles <- c(
  ransac = "RANSAC",
  abod = "Angle-based outlier detection",
  parzen = "Parzen density"
)
