# The text of a hand-out, as R Markdown.

# mark_lessons() reads this line to see whose answers are missing.
handout_marker <- "^<!-- oddpoint hand-out: (\\S+) (\\S*) -->$"

handout <- function(course, student, solutions, answers_file) {
  data <- course_data(course, student)
  code <- c("library(oddpoint)", data_lines(course, student, data))
  sections <- function(write) {
    unlist(Map(write, course$exercises, names(course$exercises), list(data)))
  }
  if (identical(solutions, "folded")) {
    return(c(r_chunk(code), "", sections(folded_section)))
  }
  go_on <- "knitr::opts_chunk$set(error = TRUE) # a mistake in one exercise stops no other"
  c(
    handout_head(course, student, solutions),
    r_chunk(c(go_on, code), " data"),
    "",
    sections(function(...) handout_section(course, solutions, ...)),
    if (!solutions) saving_section(course, answers_file)
  )
}

handout_head <- function(course, student, solutions) {
  title <- if (course$topic %in% lesson_topics) {
    lesson_titles[[course$topic]]
  } else {
    as_markdown_text(course$topic)
  }
  encoded <- vapply(c(course$topic, student %||% ""), utils::URLencode, "", TRUE, TRUE)
  c(
    "---",
    paste0("title: \"", title, if (solutions) ": key" else ": exercises", "\""),
    if (!is.null(student)) paste0("author: \"", as_markdown_text(student), "\""),
    "output:",
    # MathML needs no network.
    "  html_document:",
    "    math_method: mathml",
    "  word_document: default",
    "---",
    "",
    if (!solutions) paste("<!-- oddpoint hand-out:", encoded[1], encoded[2], "-->"),
    "",
    if (!course$own) paste0("These exercises go with `vignette(\"", course$topic, "\")`."),
    "Run the first chunk to get your data.",
    "In each chunk after it, put your result in place of `NULL`: a number, or several in `c()`.",
    "Give at least three significant digits. Then knit, and hand in the HTML or Word file.",
    ""
  )
}

# A lecturer's data comes as plain values, since the code that drew it could give the key away.
data_lines <- function(course, student, data) {
  named <- paste("student <-", as_code(student))
  if (!course$own) {
    given <- paste0("given <- lesson_data(\"", course$topic, "\", student)")
    return(c(named, given, paste0(names(data), " <- given$", names(data))))
  }
  questions <- unlist(lapply(course$exercises, `[[`, "question"))
  is_named <- function(name) any(grepl(paste0("`", name, "`"), questions, fixed = TRUE))
  values <- lapply(Filter(is_named, names(data)), function(name) {
    exact <- c("keepNA", "keepInteger", "niceNames", "showAttributes", "digits17")
    code <- deparse(data[[name]], 80, control = exact)
    c(paste(deparse1(as.name(name), backtick = TRUE), "<-", code[1]), code[-1])
  })
  c(named, unlist(values))
}

handout_section <- function(course, solutions, exercise, number, data) {
  answer <- paste0("answer_", number)
  work <- if (solutions) {
    c(exercise$solution, paste(answer, "<- answer"), answer)
  } else {
    c("# Your code here.", "", paste(answer, "<- NULL"))
  }
  check <- if (!course$own) {
    sprintf("check_answer(\"%s\", %s, %s, student)", course$topic, number, answer)
  }
  c(
    paste0("## ", number, ". ", exercise$title),
    question_text(exercise, data),
    r_chunk(c(work, check), paste0(" exercise-", number)),
    if (solutions) exercise$explanation else c("", "*Your comments:*"),
    ""
  )
}

folded_section <- function(exercise, number, data) {
  c(
    paste0("**", number, ". ", exercise$title, "**"),
    question_text(exercise, data),
    "<details><summary>Solution</summary>",
    "",
    r_chunk(c(exercise$solution, "answer")),
    exercise$explanation,
    "",
    "</details>",
    ""
  )
}

saving_section <- function(course, answers_file) {
  questions <- fingerprints(course)
  code <- c(
    paste("questions <-", deparse1(questions)),
    "answers <- lapply(paste0(\"answer_\", names(questions)), get0, environment())",
    sprintf(
      "saved <- save_answers(%s, answers, %s, student, questions)",
      as_code(course$topic),
      as_code(answers_file)
    ),
    "cat(attr(saved, \"record\"))"
  )
  c(
    "This line records your answers for marking. Leave it as it is.",
    "",
    r_chunk(code, " save, echo = FALSE, error = FALSE, comment = \"\"")
  )
}

r_chunk <- function(code, options = "") c(paste0("```{r", options, "}"), code, "```")

# A string as R code that reads the same in every locale.
as_code <- function(text) {
  if (is.null(text)) {
    return("NULL")
  }
  escaped <- with_codes(text, "[^ !#-&(-[\\]-~]", "\\U{%x}")
  paste0("\"", escaped, "\"")
}

# Each sign is written by its character code, which is never read as Markdown or YAML.
as_markdown_text <- function(text) with_codes(text, "[^ A-Za-z0-9]", "&#%d;")

with_codes <- function(text, pattern, format) {
  codes <- utf8ToInt(enc2utf8(text))
  signs <- intToUtf8(codes, multiple = TRUE)
  paste(ifelse(grepl(pattern, signs, perl = TRUE), sprintf(format, codes), signs), collapse = "")
}
