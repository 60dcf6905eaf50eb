#' The format of an exercises file
#'
#' Write your own exercises in a Markdown file, and give its path as `exercises` to
#' [lesson()] and [mark_lessons()]. Ours are written the same way; see
#' `system.file("lessons", package = "oddpoint")`.
#'
#' @section The parts of the file:
#' A part of R code lies between two lines of three backticks. The word after the
#' first three says what it is for.
#'
#' * A `data` block may come first. It draws one student's data, under a seed that
#'   follows from the student's name. With one of our topics, it can use
#'   [lesson_data()]'s objects too.
#' * Each exercise starts with a heading, `## Title`, and then its question.
#'   `{{name}}` stands for a few values of the data.
#' * A `solution` block follows, which sets `answer`. Any text after it explains the key.
#' * Each `slip` block gives a wrong answer. The rest of its first line is the hint for it.
#'
#' An answer may be off by 1%. Put `{exact}` after the title to allow only the true
#' value, rounded to three digits or more. `{rows}` asks for a set of rows, in any order.
#'
#' A hand-out gets the objects that a question names in backticks, and no others.
#' It holds neither the code that drew them nor any solution, so it cannot check answers.
#' @seealso `vignette("teaching")`, which has a whole file.
#' @name lesson_format
NULL

# A *course* is a list of a `topic`, its `exercises` named by their numbers, any `data_code`, and
# whether the exercises are the lecturer's `own`.
read_course <- function(topic, exercises = NULL) {
  is_own <- is.character(exercises)
  if (!is_own) {
    topic <- check_choice(topic, "topic", lesson_topics)
  } else if (!rlang::is_string(exercises) || !file.exists(exercises) || dir.exists(exercises)) {
    abort("`exercises` must be numbers, or a file that exists, not ", describe(exercises), ".")
  }
  path <- if (is_own) {
    exercises
  } else {
    system.file("lessons", paste0(topic, ".md"), package = "oddpoint")
  }
  lines <- sub("^\ufeff", "", trimws(readLines(path, encoding = "UTF-8", warn = FALSE), "right"))
  # A line of code may start with two hashes as well.
  is_code <- cumsum(startsWith(lines, "```")) %% 2 == 1
  parts <- split(lines, cumsum(startsWith(lines, "## ") & !is_code))
  found <- lapply(parts[names(parts) != "0"], parse_exercise)
  if (length(found) == 0) {
    abort(
      "The `exercises` file has no exercise.",
      hint = "Start each with `## Title`; see ?lesson_format."
    )
  }
  if (!is_own && !is.null(exercises)) {
    found <- found[unique(check_numbers(exercises, "exercises", 1, length(found), whole = TRUE))]
  }
  blocks <- code_blocks(parts[["0"]] %||% character())
  data_code <- unlist(lapply(Filter(function(block) block$head == "data", blocks), `[[`, "code"))
  list(topic = check_text(topic, "topic"), exercises = found, data_code = data_code, own = is_own)
}

# For each block, the `head` of its first line, its `code`, and its `first` and `last` line.
code_blocks <- function(lines) {
  fences <- which(startsWith(lines, "```"))
  if (length(fences) %% 2 == 1) {
    abort("A block in the `exercises` file is not closed, after ", quoted(lines[1]), ".")
  }
  lapply(seq_len(length(fences) / 2), function(i) {
    ends <- fences[2 * i - 1:0]
    code <- lines[seq_len(diff(ends) - 1) + ends[1]]
    list(head = trimws(substring(lines[ends[1]], 4)), code = code, first = ends[1], last = ends[2])
  })
}

parse_exercise <- function(lines) {
  blocks <- code_blocks(lines)
  heads <- vapply(blocks, `[[`, "", "head")
  kind <- if (endsWith(lines[1], "}")) sub(".*\\{(.*)\\}$", "\\1", lines[1]) else "rounded"
  if (sum(heads == "solution") != 1 || !kind %in% c("rounded", "exact", "rows")) {
    abort(
      "The exercise ",
      quoted(lines[1]),
      " needs one `solution` block, and may end its title in {exact} or {rows}.",
      hint = "See ?lesson_format."
    )
  }
  solution <- blocks[[match("solution", heads)]]
  slips <- blocks[startsWith(heads, "slip ")]
  in_slip <- unlist(lapply(slips, function(slip) slip$first:slip$last))
  text <- function(from, to) lines[setdiff(seq_len(to - from + 1) + from - 1, in_slip)]
  list(
    title = sub("^## (.*?)( \\{\\w+\\})?$", "\\1", lines[1], perl = TRUE),
    kind = kind,
    question = text(2, solution$first - 1),
    solution = solution$code,
    explanation = text(solution$last + 1, length(lines)),
    slips = stats::setNames(
      lapply(slips, `[[`, "code"),
      substring(heads[startsWith(heads, "slip ")], 6)
    )
  )
}

# One student's data: ours for the topic, and whatever the course draws.
course_data <- function(course, student, edition = lesson_edition) {
  data <- if (course$topic %in% lesson_topics) draw_lesson_data(course$topic, student, edition)
  if (is.null(course$data_code)) {
    return(as.list(data))
  }
  scope <- list2env(as.list(data), parent = lesson_scope())
  with_student_seed(student, edition, {
    with_context(eval(parse(text = course$data_code), scope), "The `data` block failed")
  })
  as.list(scope, sorted = TRUE)
}

question_text <- function(exercise, data) {
  text <- exercise$question
  for (name in names(Filter(function(value) is.atomic(value) && NROW(value) <= 8, data))) {
    value <- data[[name]]
    shown <- if (is.matrix(value)) {
      paste0("(", apply(value, 1, toString), ")")
    } else {
      as.character(value)
    }
    text <- gsub(paste0("{{", name, "}}"), enumerate(shown), text, fixed = TRUE)
  }
  text
}

# A number that changes with an exercise's question, its data or the edition.
fingerprints <- function(course) {
  vapply(
    course$exercises,
    function(exercise) {
      text <- paste(c(lesson_edition, course$data_code, exercise$question), collapse = " ")
      paste0(if (course$own) "own", checksum(gsub("\\s+", " ", text)))
    },
    ""
  )
}

# Runs our code or the lecturer's for a solution or a slip, and never a student's.
run_exercise_code <- function(code, data) {
  scope <- list2env(data, parent = lesson_scope())
  value <- with_seed(1, with_context(eval(parse(text = code), scope), "A solution failed"))
  get0("answer", scope, inherits = FALSE, ifnotfound = value)
}

# What a student's session has attached, without the student's own objects.
lesson_scope <- function() {
  scope <- baseenv()
  for (package in c("utils", "stats", "oddpoint")) {
    names <- intersect(getNamespaceExports(package), ls(asNamespace(package)))
    scope <- list2env(mget(names, asNamespace(package)), parent = scope)
  }
  scope
}
