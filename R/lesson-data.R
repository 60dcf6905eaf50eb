#' A student's data for the exercises
#'
#' Every hand-out from [lesson()] starts with this call. The data and its planted
#' outliers follow from the student's name, so they are the same every time and on
#' every computer. Your random number generator is left as it was.
#'
#' @param topic A string: `"ransac"`, `"abod"` or `"parzen"`.
#' @param student A string, such as a name or a student number. Letter case, spaces
#'   around it, and how an accent is encoded do not count. `NULL` gives the data of the vignettes.
#' @return A named list of the objects that the exercises mention.
#' @examples
#' str(lesson_data("parzen", "s1042"))
#' @export
lesson_data <- function(topic, student = NULL) {
  draw_lesson_data(check_choice(topic, "topic", lesson_topics), check_student(student))
}

lesson_topics <- c("ransac", "abod", "parzen")

# Saved answers name the edition of the data that they go with. A change to any draw needs a new
# edition, and earlier ones must stay as they are. Edition 2 redraws parts of edition 1, so that a
# wrong method gives a wrong answer.
lesson_edition <- 2

draw_lesson_data <- function(topic, student, edition = lesson_edition) {
  draws <- switch(
    topic,
    ransac = list(ransac_lesson_data, telling_readings),
    abod = list(abod_lesson_data, telling_five),
    parzen = list(parzen_lesson_data, telling_spots)
  )
  with_student_seed(student, edition, {
    data <- draws[[1]](is.null(student))
    again <- if (edition > 1) draws[[2]](data)
    replace(data, names(again), again)
  })
}

with_student_seed <- function(student, edition, code) {
  # Edition 1 folded only A to Z.
  key <- if (edition == 1) chartr("A-Z", "a-z", student %||% "") else student_key(student %||% "")
  with_seed(checksum(key), code, "Mersenne-Twister", "Inversion", "Rejection")
}

checksum <- function(text) {
  Reduce(function(sum, code) (sum * 1009 + code) %% .Machine$integer.max, utf8ToInt(text), 1)
}

check_text <- function(text, name) {
  if (!rlang::is_string(text) || text == "" || grepl("[[:cntrl:]]", text, useBytes = FALSE)) {
    abort("`", name, "` must be text on one line, not ", describe(text), ".")
  }
  text
}

student_names <- function(students) {
  names <- if (is.numeric(students)) number_text(students, 15, 100) else as.character(students)
  clean_text(with_context(utf8::utf8_normalize(names), "A student's name is not valid text"))
}

check_student <- function(student) {
  if (is.null(student)) {
    return(NULL)
  }
  is_one <- is.atomic(student) && !is.logical(student) && length(student) == 1 && !is.na(student)
  name <- if (is_one) student_names(student)
  if (!is_one || name == "" || grepl("[[:cntrl:]]", name)) {
    abort("`student` must be one name or number on one line, not ", describe(student), ".")
  }
  name
}

# A roster's different students. A blank entry is none.
check_students <- function(students) {
  names <- student_names(unlist(students))
  is_blank <- is.na(names) | names == ""
  if (any(is_blank)) {
    inform("Left out the blank entry ", enumerate(which(is_blank)), " of the students.")
  }
  names <- vapply(names[!is_blank], check_student, "", USE.NAMES = FALSE)
  names[!duplicated(student_key(names))]
}

student_key <- function(student) utf8::utf8_normalize(student, map_case = TRUE)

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

# The `telling_` functions redraw a part of the data until each usual slip gives a wrong answer.

# The strays lie on one side and at one end, so least squares leans towards them, and its largest
# residuals are not theirs. The line through the `pair` of rows must also get a different count of
# inliers if distances are taken at right angles, or with their sign.
telling_readings <- function(data) {
  x <- data$readings$x
  repeat {
    strays <- sample(21:40, one_of(10:14))
    y <- stats::runif(1, 0, 5) + stats::runif(1, 1, 2) * x + stats::runif(40, -0.5, 0.5)
    y[strays] <- y[strays] + one_of(c(-1, 1)) * stats::runif(length(strays), 4.5, 16)
    y <- round(y, 2)
    pair <- setdiff(1:40, strays)[one_of(5:20) + 0:1]
    slope <- diff(y[pair]) / diff(x[pair])
    off <- y - y[pair[1]] - slope * (x - x[pair[1]])
    counts <- c(sum(abs(off) <= 1.5), sum(abs(off) <= 1.5 * sqrt(1 + slope^2)), sum(off <= 1.5))
    plain <- abs(stats::lm.fit(cbind(1, x), y)$residuals)
    is_clear <- min(abs(abs(off) - 1.5)) > 0.02 && anyDuplicated(counts) == 0
    if (is_clear && min(plain[strays]) < max(plain[-strays])) {
      return(list(readings = data.frame(x, y), pair = pair))
    }
  }
}

# Leaving the ABOF's weights out of its mean, or out of its variance, must change the answer.
telling_five <- function(data) {
  five <- data$five
  repeat {
    r <- sqrt(rowSums(five[-1, ]^2))
    value <- tcrossprod(five[-1, ] / r^2)[upper.tri(diag(4))]
    weight <- tcrossprod(1 / r)[upper.tri(diag(4))]
    about <- function(centre) stats::weighted.mean((value - centre)^2, weight)
    others <- c(about(mean(value)), stats::var(value) * c(1, 5 / 6))
    if (all(abs(others / about(stats::weighted.mean(value, weight)) - 1) > 2 * answer_tolerance)) {
      return(list(five = five))
    }
    five <- abod_lesson_data(FALSE)$five
  }
}

# Two more far pairs of rows. One is just close enough to pass the threshold, although it is the
# farthest from the centre. The other just fails it, so no other threshold gives the same rows.
telling_spots <- function(data) {
  spots <- data$spots
  is_far <- rowSums(spots^2) > 25
  turn <- atan2(spots[is_far, 2], spots[is_far, 1])[1] + pi * c(1, 1, 5, 5) / 4
  spots[sample(which(!is_far), 4), ] <- c(9, 9.945, 5.5, 6.485) * cbind(cos(turn), sin(turn))
  list(spots = round(spots, 2))
}
