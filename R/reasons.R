#' Why a row is an outlier
#'
#' Names the odd cells of each flagged row, with their values and what the rest
#' of the row would lead one to expect.
#'
#' For [abod()] and [parzen()], the row is compared with the ordinary rows
#' nearest to it. A column's contribution is its share of the squared gap to
#' them. That catches a row whose values are each common but whose combination is
#' not. The expected value is the median of the ten ordinary rows that are most
#' like it in the other columns.
#'
#' For [ransac()], the reason is the response, and the expected value is the
#' fitted one. A predictor takes the blame only if it is itself far out. Its
#' expected value is the one that would put the row on the fit. For a
#' [ransac_custom()] model, the only reason known is the residual.
#'
#' For [screen_outliers()], the reasons are the fewest cells that must be emptied to
#' make the row ordinary. If two cells contradict each other, emptying either will do,
#' and the likelier culprit is named; check both. A label is named only if another level
#' would suit the row. If no few cells explain it, the column is `"(whole row)"`.
#'
#' @param fit A fit from this package.
#' @param rows A vector of row numbers, or `NULL` for the flagged rows.
#' @param least A number from 0 to 1. A column is listed if it contributes at
#'   least this much of what the row's first reason does. 0 lists every column.
#'   A screen always lists all the cells that cause the flag.
#' @param newdata A data frame or matrix of new rows to explain, or `NULL` for
#'   the fitted rows.
#' @return A data frame of `row`, `column`, `contribution`, `value` and
#'   `expected`, with the worst row first and, within a row, the largest
#'   contribution first. A row's contributions over all columns add up to 1.
#'   `value` and `expected` are in your units. They are numeric if the fit uses
#'   only numbers, and character if it also uses categories, dates or durations.
#'   If the rows have names or an identifier, a last column `name` holds them.
#' @seealso [repair_outliers()]
#' @examples
#' outlier_reasons(parzen(state.x77))
#' outlier_reasons(abod(mtcars), rows = 31)
#'
#' flowers <- iris[c(1, 51), ]
#' flowers$Species[1] <- "virginica"
#' flowers$Petal.Width[2] <- 14
#' outlier_reasons(screen_outliers(iris), newdata = flowers)
#' @export
outlier_reasons <- function(fit, rows = NULL, least = 1 / 3, newdata = NULL) {
  fit <- open_fit(fit)
  found <- find_reasons(fit, rows, check_number(least, "least", 0, 1), newdata)
  is_plain <- all(fit$recipe$kinds == "number") &&
    all(is.na(found$value_text)) &&
    length(fit$recipe$levels) == 0 &&
    !any(vapply(fit$recipe$constants, is.character, NA))
  if (!is_plain) {
    found$value <- as.character(ifelse(
      is.na(found$value_text),
      number_text(found$value, 15),
      found$value_text
    ))
    found$expected <- as.character(ifelse(
      is.na(found$expected_text),
      number_text(found$expected, 4),
      found$expected_text
    ))
  }
  found <- found[1:5]
  found$name <- row_names_of(
    if (is.null(newdata)) fit$data else as_table(newdata, "newdata"),
    found$row
  )
  found
}

# A reason_table() for these `rows`, or for the flagged ones.
find_reasons <- function(fit, rows = NULL, least = 1 / 3, newdata = NULL) {
  judged <- ranked_rows(fit, newdata)
  rows <- if (is.null(rows)) judged$worst else check_scored_rows(rows, judged$score)
  if (length(rows) > 0) {
    return(reasons(fit, unique(rows), least, newdata))
  }
  nothing <- matrix(0, 0, 1)
  reason_table(fit, list(blame = nothing, value = nothing, expected = nothing), rows, least)
}

number_text <- function(numbers, digits, scientific = 8) {
  text <- vapply(numbers, format, "", digits = digits, scientific = scientific, decimal.mark = ".")
  replace(text, is.na(numbers), NA)
}

# One phrase for each reason.
reason_text <- function(reasons) {
  shown <- function(cells, digits) {
    is_long <- is.numeric(cells) | grepl("^-?\\d+\\.\\d{7,}(e.*)?$", cells)
    replace(as.character(cells), is_long, number_text(as.double(cells[is_long]), digits))
  }
  expected <- ifelse(
    is.na(reasons$expected),
    "",
    paste0(" (expected ", shown(reasons$expected, 4), ")")
  )
  value <- ifelse(is.na(reasons$value), "", paste0(" = ", shown(reasons$value, 6)))
  paste0(reasons$column, value, expected, recycle0 = TRUE)
}

check_scored_rows <- function(rows, score, name = "rows") {
  rows <- as.integer(check_numbers(rows, name, 1, length(score), whole = TRUE))
  if (anyNA(score[rows])) {
    abort("`", name, "` includes row ", rows[is.na(score[rows])][1], ", which was not scored.")
  }
  rows
}

# A reason_table() for these distinct `rows` of `newdata`, or of the fitted data.
reasons <- function(fit, rows, least, newdata) UseMethod("reasons")

# Each cell's share of its row's blame. A gap has none.
blame_shares <- function(blame) {
  blame <- pmin(pmax(blame, 0), 1e300)
  blame <- blame + (rowSums(blame, na.rm = TRUE) == 0)
  blame / rowSums(blame, na.rm = TRUE)
}

is_listed <- function(shares, least) {
  !is.na(shares) & shares >= least * row_norms(replace(shares, is.na(shares), 0), Inf)
}

# `cells` has matrices of the `blame`, `value` and `expected` value, with a row for
# each of `rows`. Levels and dates come as numbers, and get their text here.
reason_table <- function(fit, cells, rows, least) {
  shares <- blame_shares(cells$blame)
  listed <- which(is_listed(shares, least), arr.ind = TRUE)
  listed <- listed[order(listed[, 1], -shares[listed]), , drop = FALSE]
  found <- list(
    row = rows[listed[, 1]],
    column = column_names(shares, listed[, 2]),
    contribution = shares[listed],
    value = cells$value[listed],
    expected = cells$expected[listed]
  )
  levels <- cells[["levels"]] %||% fit$recipe$levels
  kinds <- fit$recipe$kinds
  labelled <- intersect(
    found$column,
    c(names(levels), (names(kinds) %||% fit$recipe$names)[kinds != "number"])
  )
  for (part in c("value", "expected")) {
    text <- rep(NA_character_, nrow(listed))
    for (name in labelled) {
      own <- which(found$column == name & !is.na(found[[part]]))
      shown <- in_user_units(fit, name, found[[part]][own], levels)
      text[own] <- if (is.factor(shown)) as.character(shown) else trimws(format(shown))
    }
    found[[paste0(part, "_text")]] <- text
  }
  stray <- match(paste(cells$strays$row, cells$strays$column), paste(listed[, 1], listed[, 2]))
  found$value_text[stray] <- as.character(cells$strays$text)
  list2DF(found)
}

in_row_order <- function(found, rows) {
  `rownames<-`(found[order(match(found$row, rows)), , drop = FALSE], NULL)
}

# A new level or a changed constant is the whole reason.
with_departures <- function(cells, table, rows) {
  cells$blame[has_departed(table, rows), ] <- 0
  for (name in names(table$departures)) {
    found <- table$departures[[name]]
    if (!is.null(found$expected)) {
      column <- function(values) {
        matrix(as.double(values), length(rows), dimnames = list(NULL, name))
      }
      cells$blame <- cbind(cells$blame, column(NA))
      cells$value <- cbind(cells$value, column(found$value[rows]))
      cells$expected <- cbind(cells$expected, column(found$expected))
    }
    cells$levels[[name]] <- levels(found$value)
    cells$blame[which(found$departed[rows]), match(name, colnames(cells$blame))] <- 1
  }
  cells
}

whole_row <- "(whole row)"

# A row with no cell to blame says so.
with_whole_rows <- function(cells) {
  is_whole <- rowSums(cells$blame, na.rm = TRUE) == 0
  cells$blame <- cbind(cells$blame, ifelse(is_whole, 1, NA))
  colnames(cells$blame)[ncol(cells$blame)] <- whole_row
  cells[c("value", "expected")] <- lapply(cells[c("value", "expected")], cbind, NA)
  cells
}
