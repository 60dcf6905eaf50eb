#' Check an answer to an exercise
#'
#' Says whether an answer is right. If it is what a usual slip gives, there is a hint.
#'
#' Three significant digits are always enough. Counts must otherwise be exact, and
#' other numbers may be off by 1%. Rows may come in any order, as numbers, as names,
#' or as `TRUE` and `FALSE` for each row. A number may come as text, such as `"25%"`.
#'
#' @inheritParams lesson_data
#' @param exercise A whole number: the exercise's number in the lesson.
#' @param answer A numeric, logical or character vector, or `NULL` for no answer.
#' @param exercises A string: the path of your own exercises, or `NULL` for ours.
#' @return `TRUE` or `FALSE`, with the class `"oddpoint_verdict"` and a `message`
#'   attribute, which is what it prints.
#' @seealso [lesson()], [mark_lessons()]
#' @examples
#' check_answer("ransac", 1, c(573, 71953))
#' check_answer("ransac", 1, c(574, 71954))
#' @export
check_answer <- function(topic, exercise, answer, student = NULL, exercises = NULL) {
  course <- read_course(topic, if (is.character(exercises)) exercises)
  exercise <- course$exercises[[check_count(exercise, "exercise", high = length(course$exercises))]]
  message <- feedback(exercise, answer, course_data(course, check_student(student)))
  structure(message == "Right.", message = message, class = "oddpoint_verdict")
}

#' @export
print.oddpoint_verdict <- function(x, ...) {
  writeLines(strwrap(attr(x, "message")))
  invisible(x)
}

# The relative error that is allowed. Rounding to three significant digits costs at most half of it.
answer_tolerance <- 0.01

# An answer as numbers, or as text if it is not numbers.
as_answer <- function(answer) {
  # The result of outlier_rows() stands for its rows.
  answer <- if (is.data.frame(answer)) answer[["row"]] %||% unlist(answer) else unlist(answer)
  if (is.logical(answer) && length(answer) > 1) {
    answer <- which(answer)
  }
  if (is.numeric(answer) || length(answer) == 0 || !is.atomic(answer)) {
    return(if (is.numeric(answer)) as.double(answer))
  }
  text <- clean_text(as.character(answer))
  words <- unlist(strsplit(gsub("\\s+%", "%", text), "[,;[:space:]]+"))
  numbers <- suppressWarnings(as.double(sub("%$", "", words))) /
    ifelse(endsWith(words, "%"), 100, 1)
  if (anyNA(numbers)) text else numbers
}

is_same_answer <- function(answer, truth, kind) {
  if (is.character(answer)) {
    # Rows may be given by the names that the solution has for them.
    truth <- if (is.character(as_answer(truth))) {
      truth
    } else {
      names(if (is.logical(truth)) which(truth) else truth)
    }
    same <- if (kind == "rows") setequal else identical
    return(same(student_key(answer), student_key(as.character(truth))))
  }
  truth <- as_answer(truth)
  if (kind == "rows" || !is.numeric(truth) || length(answer) != length(truth)) {
    return(kind == "rows" && setequal(answer, truth))
  }
  is_near <- function(target, tolerance) abs(answer - target) <= tolerance * abs(target)
  if (kind == "exact") {
    isTRUE(all(Reduce(`|`, lapply(3:15, function(digits) is_near(signif(truth, digits), 1e-9)))))
  } else {
    isTRUE(all(is_near(truth, answer_tolerance)))
  }
}

feedback <- function(exercise, answer, data) {
  if (is.null(answer)) {
    return("Not answered yet.")
  }
  answer <- as_answer(answer)
  truth <- run_exercise_code(exercise$solution, data)
  if (is_same_answer(answer, truth, exercise$kind)) {
    return("Right.")
  }
  if (!is.numeric(answer)) {
    return(if (is.numeric(truth)) "Wrong. The answer should be one or more numbers." else "Wrong.")
  }
  is_slip <- function(code) is_same_answer(answer, run_exercise_code(code, data), exercise$kind)
  hints <- names(Filter(is_slip, exercise$slips))
  if (length(hints) == 0 && exercise$kind != "rows" && is.numeric(truth)) {
    hints <- general_hint(answer, as.double(truth), exercise$kind)
  }
  # If two slips give this answer, there is no telling which was made.
  paste(c("Wrong.", if (length(hints) == 1) hints), collapse = " ")
}

general_hint <- function(answer, truth, kind) {
  if (length(answer) != length(truth)) {
    return(paste0(
      "The answer has ",
      counted(length(truth), "number"),
      ", and yours has ",
      length(answer),
      "."
    ))
  }
  is_right <- function(changed) is_same_answer(changed, truth, kind)
  if (all(truth >= 0 & truth <= 1) && is_right(answer / 100)) {
    "That is 100 times the answer. Give a share, not a percentage."
  } else if (is_right(sort(answer, na.last = TRUE)[rank(truth, ties.method = "first")])) {
    "Those are the right numbers in another order."
  } else if (
    any(vapply(c(10^c(-6:-1, 1:6), 60, 1 / 60), function(unit) is_right(answer * unit), NA))
  ) {
    "The digits are right, but not their size. Check the units."
  } else if (kind == "exact" && all(truth == round(truth)) && is_right(ceiling(answer))) {
    "The answer is a whole number. Which way should it be rounded?"
  }
}
