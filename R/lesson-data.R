#' A student's data for the exercises
#'
#' Every hand-out from [lesson()] starts with this call. The data and its planted
#' outliers follow from the student's name, so they are the same every time and on
#' every computer. Your random number generator is left as it was.
#'
#' @param topic A string: `"ransac"`, `"abod"` or `"parzen"`.
#' @param student A string, such as a name or a student number. Letter case and
#'   spaces around it do not count. `NULL` gives the data of the vignettes.
#' @return A named list of the objects that the exercises mention.
#' @examples
#' str(lesson_data("parzen", "s1042"))
#' @export
lesson_data <- function(topic, student = NULL) {
  topic <- check_choice(topic, "topic", lesson_topics)
  student <- check_student(student)
  make <- switch(
    topic,
    ransac = ransac_lesson_data,
    abod = abod_lesson_data,
    parzen = parzen_lesson_data
  )
  with_seed(
    student_seed(student),
    make(is.null(student)),
    "Mersenne-Twister",
    "Inversion",
    "Rejection"
  )
}

lesson_topics <- c("ransac", "abod", "parzen")

check_student <- function(student) {
  if (is.null(student)) {
    return(NULL)
  }
  is_one <- (is.character(student) || is.numeric(student) || is.factor(student)) &&
    length(student) == 1 &&
    !is.na(student)
  name <- if (is_one) {
    clean_text(
      if (is.numeric(student)) format(student, scientific = FALSE) else as.character(student)
    )
  }
  if (!is_one || name == "" || grepl("[[:cntrl:]]", name)) {
    abort("`student` must be one name or number on one line, not ", describe(student), ".")
  }
  name
}

# Only A to Z are folded, as tolower() differs between locales.
student_key <- function(student) {
  chartr(paste(LETTERS, collapse = ""), paste(letters, collapse = ""), student)
}

student_seed <- function(student) {
  codes <- if (!is.null(student)) utf8ToInt(student_key(student))
  Reduce(function(seed, code) (seed * 1009 + code) %% .Machine$integer.max, codes, 1)
}

one_of <- function(values) values[sample.int(length(values), 1)]

ransac_lesson_data <- function(is_default) {
  x <- round(seq(0.5, 20, by = 0.5) + stats::runif(40, -0.2, 0.2), 2)
  strays <- sample(40, one_of(9:14))
  y <- stats::runif(1, 0, 5) + stats::runif(1, 0.5, 2) * x + stats::runif(40, -0.5, 0.5)
  y[strays] <- y[strays] +
    sample(c(-1, 1), length(strays), TRUE) * stats::runif(length(strays), 6, 16)
  good <- setdiff(1:40, strays)
  near <- round(stats::runif(30, 0, 10), 1)
  list(
    rate = if (is_default) 4 else one_of(seq(1.5, 5, by = 0.1)),
    chance = if (is_default) 0.99 else one_of(c(0.9, 0.95, 0.99, 0.999)),
    spoilt = one_of(seq(0.5, 0.8, by = 0.01)),
    trials = one_of(3:8),
    readings = data.frame(x, y = round(y, 2)),
    pair = good[one_of(5:20) + 0:1],
    levered = data.frame(
      x = c(near, 40, 40.5, 41),
      y = round(c(stats::runif(1, 1.5, 3) * near, -20, -20, -20) + stats::runif(33, -1, 1), 2)
    )
  )
}

abod_lesson_data <- function(is_default) {
  five <- rbind(0, c(1, 0), c(0, 2), c(-3, -1), c(4, 4))
  if (!is_default) {
    five[-1, ] <- five[-1, ] +
      cbind(c(one_of(0:2), -one_of(0:1), -one_of(0:2), one_of(-1:2)), sample(0:2, 4, TRUE))
  }
  height <- stats::rnorm(60, 131, 5)
  children <- data.frame(height, weight = 28 + 0.6 * (height - 131) + stats::rnorm(60, sd = 2))
  children[one_of(1:60), ] <- c(stats::runif(1, 156, 162), stats::runif(1, 24, 27))
  list(
    five = five,
    stretch = if (is_default) 10 else one_of(2:20),
    children = round(children, 2),
    clusters = rbind(
      c(0.5, 0),
      matrix(stats::rnorm(200, sd = 0.05), 100),
      matrix(stats::rnorm(200, 10, 2), 100)
    )
  )
}

parzen_lesson_data <- function(is_default) {
  six <- c(-2.1, -1.3, -0.4, 1.9, 5.1, 6.2)
  spots <- matrix(stats::rnorm(400), 200)
  angles <- 2 * pi * (stats::runif(1) + 1:4 / 4)
  spots[sample(200, 4), ] <- stats::runif(4, 5.5, 7) * cbind(cos(angles), sin(angles))
  is_long <- stats::runif(200) < stats::runif(1, 0.45, 0.65)
  list(
    six = if (is_default) six else round(six + stats::runif(6, -0.4, 0.4), 1),
    at = if (is_default) 0 else one_of(seq(-1.5, 1, by = 0.5)),
    draws = round(stats::rnorm(80, sd = stats::runif(1, 0.7, 2)), 3),
    minutes = round(stats::rnorm(200, ifelse(is_long, 4.3, 2), ifelse(is_long, 0.4, 0.25)), 2),
    spots = round(spots, 2)
  )
}
