# Reads the exercises, each written once in inst/lessons/<topic>.md.
#
# An exercise has a heading, a question, a `solution` block that sets `answer`, an
# optional explanation, and `slip` blocks. Each slip has its hint on the fence and
# gives the wrong answer. {{name}} stands for a value of the student's data. After
# the heading, {exact} allows no rounding, and {rows} asks for a set of row numbers.

read_exercises <- function(topic) {
  path <- system.file("lessons", paste0(topic, ".md"), package = "oddpoint")
  lines <- readLines(path, encoding = "UTF-8")
  unname(lapply(split(lines, cumsum(startsWith(lines, "## "))), parse_exercise))
}

parse_exercise <- function(lines) {
  fences <- matrix(which(startsWith(lines, "```")), 2)
  between <- function(from, to) lines[seq_len(to - from - 1) + from]
  blocks <- Map(between, fences[1, ], fences[2, ])
  list(
    title = sub("^## (.*?)( \\{\\w+\\})?$", "\\1", lines[1], perl = TRUE),
    kind = if (endsWith(lines[1], "}")) sub(".*\\{(\\w+)\\}$", "\\1", lines[1]) else "rounded",
    question = between(1, fences[1, 1]),
    solution = blocks[[1]],
    explanation = between(fences[2, 1], c(fences[1, -1], length(lines) + 1)[1]),
    slips = stats::setNames(blocks[-1], sub("^```slip ", "", lines[fences[1, -1]]))
  )
}

question_text <- function(exercise, data) {
  points <- data[["five"]]
  data$listed <- if (is.null(points)) {
    data[["six"]]
  } else {
    sprintf("(%g, %g)", points[, 1], points[, 2])
  }
  text <- exercise$question
  for (name in names(Filter(function(value) is.vector(value) && length(value) <= 8, data))) {
    text <- gsub(
      paste0("{{", name, "}}"),
      enumerate(as.character(data[[name]])),
      text,
      fixed = TRUE
    )
  }
  text
}

# Runs the package's own code for a solution or a slip, and never a student's.
run_exercise_code <- function(code, data) {
  scope <- list2env(data, parent = lesson_scope())
  value <- with_seed(1, eval(parse(text = code), scope))
  as.double(get0("answer", scope, inherits = FALSE, ifnotfound = value))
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

r_chunk <- function(code, options = "") c(paste0("```{r", options, "}"), code, "```")

data_chunk <- function(topic, student) {
  names <- names(lesson_data(topic, student))
  c(
    paste0("given <- lesson_data(\"", topic, "\"", if (!is.null(student)) ", student", ")"),
    paste0(names, " <- given$", names)
  )
}

# The exercises with their solutions folded away, as R Markdown for a vignette.
vignette_exercises <- function(topic) {
  data <- lesson_data(topic)
  exercises <- read_exercises(topic)
  shown <- function(exercise, number) {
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
  c(r_chunk(data_chunk(topic, NULL)), "", unlist(Map(shown, exercises, seq_along(exercises))))
}
