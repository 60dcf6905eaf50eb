#' Screen a data set with every method
#'
#' One call gives each method's score, and a combined score and flag.
#'
#' Each member is blind to something that another sees:
#'
#' * `abod` and `parzen`, with their defaults, see rows that are alone.
#' * `core` sees loose groups, and rows that are odd in many columns. It is a
#'   Parzen density on `asinh()` of the robustly scaled columns, in which the
#'   fifth of the rows with the lowest density count a tenth.
#' * `ellipsoid` sees groups of up to a quarter of the rows, and broken linear
#'   relations. It is the squared Mahalanobis distance from the tightest 73% of
#'   the rows and those that they find ordinary.
#' * `ransac` runs given a two-sided formula, and sees where that is broken. The
#'   other members then use the formula's numeric variables.
#'
#' The screen's p-value is the weighted harmonic mean of the members' p-values
#' (Wilson, 2019), which stays valid although the members agree with each other.
#' `core` ranks rows best, so it has half of the weight. The score is
#' `log(p) / log(0.001)`, so the default cutoff is 1.
#'
#' A cluster with up to a quarter of the rows counts as outlying, unless the other
#' rows form clusters too and it lies near them. Where such clusters are
#' ordinary, use [parzen()].
#'
#' A member that cannot run is left out, and the printout says why. The
#' ellipsoid takes up to 500 columns and needs `5 (d + 1)` rows for `d` of them.
#' Where exact ABOD would take more than a few seconds, its nearest-neighbour
#' form is used. The time is then that of two [parzen()] fits.
#'
#' @param x A data frame, numeric matrix, numeric vector or formula. See
#'   [oddpoint_input].
#' @inheritParams abod
#' @param ... Must be empty.
#' @return A list of class `c("oddpoint_screen", "oddpoint")`, with each method's
#'   own fit in `$fits`; see [oddpoint_results]. Its table has each method's own
#'   score under that method's name, and `votes`, the number that flag the row
#'   on their own.
#' @references Wilson, D. J. (2019). The harmonic mean p-value for combining
#'   dependent tests. *PNAS*, 116, 1195--1200. \doi{10.1073/pnas.1814092116}
#' @examples
#' screen <- screen_outliers(Ozone ~ Wind + Temp, data = airquality)
#' screen
#' outlier_rows(screen)
#' plot(screen)
#' @export
screen_outliers <- function(x, data = NULL, threads = NULL, ...) {
  check_no_dots(...)
  fits <- list()
  if (!inherits(x, "formula")) {
    if (!is.null(data)) {
      abort("`data` needs a formula as `x`.")
    }
    input <- read_input(x)
  } else if (length(x) == 2) {
    input <- read_formula(x, data)
  } else {
    fits$ransac <- ransac(x, data, threads = threads)
    # The regression has already said what it left out.
    input <- suppressMessages(read_formula(x, data, numeric_only = TRUE))
  }

  size <- dim(input$values)
  is_quick <- cpp_abod_plan(size[1], size[2], size[1], TRUE)$cycles < 2e10
  plain <- parzen(input, threads = threads)
  input <- complete_input(input, least = 2)
  summary <- column_summary(input$x, threads)
  # Parzen has accepted the data, so a refusal here is about that member alone.
  or_reason <- function(member) tryCatch(member, oddpoint_error = conditionMessage)
  members <- list(
    abod = or_reason(abod(input, method = if (is_quick) "exact" else "knn", threads = threads)),
    parzen = plain,
    core = core_density(input, plain, summary, threads),
    ellipsoid = or_reason(consensus_ellipsoid(input, summary))
  )
  model <- list(
    fits = c(Filter(is.list, members), fits),
    left_out = unlist(Filter(is.character, members))
  )
  score <- combined_score(member_log_p(model, seq_len(size[1])))
  new_fit("screen", list(data = input$data, rows = size[1]), score, 1, model)
}

member_log_p <- function(screen, rows) {
  lapply(screen$fits, function(member) log_p_value(member, member$score[rows]))
}

# The log of each member's weight over its p-value.
weighted_evidence <- function(log_p) {
  weights <- ifelse(names(log_p) == "core", length(log_p) - 1, 1)
  Map(`-`, log(weights / sum(weights)), lapply(log_p, pmax, -.Machine$double.xmax))
}

combined_score <- function(log_p) pmax(log_sum(weighted_evidence(log_p)), 0) / -log(default_alpha)

#' @export
log_p_value.oddpoint_screen <- function(fit, score) pmax(score, 0) * log(default_alpha)

#' @export
alpha_cutoff.oddpoint_screen <- function(fit, alpha) log(alpha) / log(default_alpha)

screen_columns <- function(fit, scores) {
  c(scores, list(votes = Reduce(`+`, Map(is_flagged, fit$fits, scores))))
}

#' @export
own_columns.oddpoint_screen <- function(fit) screen_columns(fit, lapply(fit$fits, `[[`, "score"))

#' @export
judge.oddpoint_screen <- function(fit, newdata, ...) {
  scores <- lapply(fit$fits, function(part) judge(part, newdata, ...)$score)
  c(list(score = combined_score(Map(log_p_value, fit$fits, scores))), screen_columns(fit, scores))
}

#' @export
parts.oddpoint_screen <- function(fit) {
  data.frame(
    method = names(fit$fits),
    cutoff = vapply(fit$fits, `[[`, 1, "cutoff"),
    outliers = vapply(fit$fits, function(part) sum(is_flagged(part), na.rm = TRUE), 1L),
    row.names = NULL
  )
}

#' @export
settings.oddpoint_screen <- function(fit) {
  list(
    methods = length(fit$fits),
    unanimous = sum(own_columns(fit)$votes == length(fit$fits), na.rm = TRUE)
  )
}

#' @export
overview.oddpoint_screen <- function(fit) {
  methods <- parts(fit)
  list(
    title = "Outlier screen",
    facts = c(
      Columns = column_list(fit$fits$parzen$x),
      Model = if (!is.null(fit$fits$ransac)) model_text(fit$fits$ransac),
      Flags = toString(paste(methods$method, big_number(methods$outliers))),
      `Left out` = if (length(fit$left_out) > 0) {
        paste0(names(fit$left_out), ": ", fit$left_out, collapse = " ")
      }
    )
  )
}

#' @export
contributions.oddpoint_screen <- function(fit, rows) {
  strongest <- max.col(do.call(cbind, weighted_evidence(member_log_p(fit, rows))), "first")
  found <- lapply(unique(strongest), function(i) contributions(fit$fits[[i]], rows[strongest == i]))
  names <- unique(unlist(lapply(found, column_names)))
  blame <- matrix(0, length(rows), length(names), dimnames = list(NULL, names))
  for (i in seq_along(found)) {
    blame[strongest == unique(strongest)[i], match(column_names(found[[i]]), names)] <- found[[i]]
  }
  blame
}

#' @export
views.oddpoint_screen <- function(fit) list(agreement = plot_agreement, data = plot_data)
