# What a screen supplies to the methods that all fits share.

#' @export
log_p_value.oddpoint_screen <- function(fit, score) pmax(score, 0) * log(default_alpha)

#' @export
alpha_cutoff.oddpoint_screen <- function(fit, alpha) log(alpha) / log(default_alpha)

#' @export
own_columns.oddpoint_screen <- function(fit) {
  member_columns(fit, lapply(fit$fits, `[[`, "score"), member_log_p(fit))
}

#' @export
judge.oddpoint_screen <- function(fit, newdata, ...) {
  screen <- current_screen(fit)
  table <- read_new_table(screen$recipe, newdata)
  judged <- judge_members(screen, newdata, table, ...)
  columns <- c(
    list(score = combined_log_p(judged$log_p) / log(default_alpha)),
    member_columns(screen, judged$scores, judged$log_p)
  )
  # A copy of a fitted row gets that row's results.
  original <- match_rows(as_cells(table), as_cells(screen$table))
  copies <- which(!is.na(original))
  if (length(copies) > 0) {
    rows <- original[copies]
    scores <- lapply(screen$fits, function(member) member$score[rows])
    fitted <- c(
      list(score = screen$score[rows]),
      member_columns(screen, scores, member_log_p(screen, rows))
    )
    columns <- Map(replace, columns, list(copies), fitted)
  }
  columns$score[has_departed(table)] <- .Machine$double.xmax
  columns
}

#' @export
parts.oddpoint_screen <- function(fit) {
  log_p <- member_log_p(fit)
  cutoffs <- vapply(names(log_p), function(name) fit$fits[[name]]$cutoff %||% 1, 1)
  columns <- own_columns(fit)[names(log_p)]
  count <- function(score, cutoff, log_p) sum(score > cutoff & !is.na(log_p), na.rm = TRUE)
  data.frame(
    method = names(log_p),
    cutoff = cutoffs,
    outliers = mapply(count, columns, cutoffs, log_p),
    row.names = NULL
  )
}

#' @export
settings.oddpoint_screen <- function(fit) {
  methods <- length(fit$fits) + length(fit[["checks"]])
  list(methods = methods, unanimous = sum(own_columns(fit)$votes == methods, na.rm = TRUE))
}

#' @export
overview.oddpoint_screen <- function(fit) {
  methods <- parts(fit)
  apart <- unlist(Map(
    function(category, name) {
      if (any(category$apart)) paste(name, "=", fit$recipe$levels[[name]][category$apart])
    },
    fit[["model"]]$categories,
    names(fit[["model"]]$categories)
  ))
  list(
    title = "Outlier screen",
    facts = c(
      column_facts(fit, fit[["table"]]$values %||% fit$fits$parzen$x),
      Model = if (!is.null(fit$fits$ransac)) model_text(fit$fits$ransac),
      Flags = toString(paste(methods$method, big_number(methods$outliers))),
      Estimate = sample_text(fit$fits$parzen),
      Apart = if (length(apart) > 0) {
        paste0(enumerate(apart), ", whose rows are compared only with each other")
      },
      Minorities = minorities_text(fit),
      `Left out` = if (length(fit$left_out) > 0) left_out_text(fit$left_out, identity)
    )
  )
}

#' @export
views.oddpoint_screen <- function(fit) list(agreement = plot_agreement, data = plot_data)
