#' Screen a data set with every method
#'
#' One call gives each method's score, and a combined score and flag.
#'
#' The screen runs [abod()] and [parzen()] with their defaults, and a second
#' density estimate, `parzen_wide`, whose broader kernel follows each column's
#' range. It sees far groups that a narrow kernel takes for clusters. With a
#' two-sided formula it also runs [ransac()], and the other methods use the
#' formula's numeric variables. Where exact ABOD would take more than a few
#' seconds, its nearest-neighbour form is used. The time is then that of two
#' [parzen()] fits.
#'
#' Each method's score is rescaled to be 0 for the median row and 1 at its
#' cutoff. The combined score is the mean of the two density scores, which rank
#' ordinary rows most steadily. Any method that puts a row above 1/2 can raise
#' that, to twice its score less 1. So the combined cutoff is 1, and a row is
#' flagged exactly when at least one method flags it.
#'
#' @param x A data frame, numeric matrix, numeric vector or formula. See
#'   [oddpoint_input].
#' @inheritParams abod
#' @param ... Must be empty.
#' @return A list of class `c("oddpoint_screen", "oddpoint")`, with each method's
#'   own fit in `$fits`; see [oddpoint_results]. Its table has each method's own
#'   score under that method's name, and `votes`, the number that flag the row.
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
  fits$abod <- abod(input, method = if (is_quick) "exact" else "knn", threads = threads)
  fits$parzen <- parzen(input, threads = threads)
  fits$parzen_wide <- parzen(input, wide_bandwidth(fits$parzen, threads), threads = threads)
  fits <- fits[intersect(c("abod", "parzen", "parzen_wide", "ransac"), names(fits))]
  model <- list(fits = fits, typical = vapply(fits, function(fit) median_score(fit$score), 1))
  score <- combined_score(relative_scores(model, lapply(fits, `[[`, "score")))
  new_fit("screen", list(data = input$data, rows = size[1]), score, 1, model)
}

median_score <- function(score) cpp_quantiles(score[!is.na(score)], 0.5)

# On columns scaled to their range, the typical distance to a tenth of the rows.
wide_bandwidth <- function(fit, threads) {
  x <- fit$x
  range <- column_summary(x, threads)$range
  range[range == 0] <- 1
  distance <- run_core(
    cpp_neighbor_distance,
    x,
    list(origin = x[1, ], factor = 1 / range),
    0.1,
    threads = threads
  )
  unname(range * max(distance, 1.5 * stats::median(fit$bandwidth / range)))
}

relative_scores <- function(screen, scores) {
  Map(
    function(score, fit, typical) {
      # The median row of a RANSAC fit can itself be an outlier.
      if (inherits(fit, "oddpoint_ransac") || typical >= fit$cutoff) {
        typical <- fit$cutoff - max(abs(fit$cutoff), 1e-300)
      }
      (score - typical) / (fit$cutoff - typical)
    },
    scores,
    screen$fits,
    screen$typical
  )
}

combined_score <- function(relative) {
  strongest <- do.call(pmax, unname(relative))
  pmin(pmax((relative$parzen + relative$parzen_wide) / 2, 2 * strongest - 1), .Machine$double.xmax)
}

screen_columns <- function(fit, scores) {
  c(scores, list(votes = Reduce(`+`, Map(is_flagged, fit$fits, scores))))
}

#' @export
own_columns.oddpoint_screen <- function(fit) screen_columns(fit, lapply(fit$fits, `[[`, "score"))

#' @export
judge.oddpoint_screen <- function(fit, newdata, ...) {
  scores <- lapply(fit$fits, function(part) judge(part, newdata, ...)$score)
  c(list(score = combined_score(relative_scores(fit, scores))), screen_columns(fit, scores))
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
      Flags = toString(paste(methods$method, big_number(methods$outliers)))
    )
  )
}

#' @export
contributions.oddpoint_screen <- function(fit, rows) {
  relative <- do.call(
    cbind,
    relative_scores(fit, lapply(fit$fits, function(part) part$score[rows]))
  )
  strongest <- max.col(relative, "first")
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
