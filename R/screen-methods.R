# What a screen supplies to the methods that all fits share.

#' @export
log_p_value.oddpoint_screen <- function(fit, score) pmax(score, 0) * log(default_alpha)

#' @export
alpha_cutoff.oddpoint_screen <- function(fit, alpha) log(alpha) / log(default_alpha)

#' @export
own_columns.oddpoint_screen <- function(fit) member_columns(fit)

#' @export
judge.oddpoint_screen <- function(fit, newdata, threads = NULL, distribute = FALSE, ...) {
  table <- screen_rows(fit, newdata)
  judged <- judge_table(fit, table, threads = threads, distribute = distribute)
  c(list(score = with_departed(judged$score, table)), member_columns(judged))
}

# A member that is a fit shows its own score, and any other its evidence.
member_columns <- function(judged) {
  votes <- Reduce(`+`, lapply(judged$evidence, function(score) (score > 1) %in% TRUE), 0L)
  is_silent <- Reduce(`&`, lapply(judged$evidence, is.na))
  c(utils::modifyList(judged$evidence, judged$scores), list(votes = replace(votes, is_silent, NA)))
}

#' @export
parts.oddpoint_screen <- function(fit) {
  data.frame(
    method = names(fit$evidence),
    cutoff = fit$member_cutoffs,
    outliers = vapply(fit$evidence, function(score) sum(score > 1, na.rm = TRUE), 1L),
    row.names = NULL
  )
}

#' @export
settings.oddpoint_screen <- function(fit) {
  methods <- nrow(parts(fit))
  list(methods = methods, unanimous = sum(own_columns(fit)$votes == methods, na.rm = TRUE))
}

#' @export
overview.oddpoint_screen <- function(fit) {
  methods <- parts(fit)
  numbers <- fit$variables[seq_len(number_count(fit))]
  list(
    title = "Outlier screen",
    facts = c(
      column_facts(fit, matrix(0, 0, length(numbers), dimnames = list(NULL, numbers))),
      Time = time_text(fit),
      Model = if (!is.null(fit$fits$ransac)) model_text(fit$fits$ransac),
      Flags = toString(paste(methods$method, big_number(methods$outliers))),
      Estimate = if (fit$rows > screen_sample_size(length(numbers)) && length(numbers) > 0) {
        paste(
          "the members' models are estimates, from",
          big_number(length(fit$basis$sample)),
          "rows"
        )
      },
      Kinds = kinds_text(fit),
      `Left out` = if (length(fit$left_out) > 0) left_out_text(fit$left_out, identity)
    )
  )
}

#' @export
views.oddpoint_screen <- function(fit) {
  is_series <- "time" %in% names(fit$members)
  c(
    series = if (is_series) plot_series,
    cells = plot_cells,
    agreement = plot_agreement,
    data = plot_data
  )
}
