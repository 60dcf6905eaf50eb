# Opening a stored fit. A change to the stored form raises `format_version`, and adds a step to
# migrate(). No other code knows of earlier formats.

format_version <- 3L

# Checks that `fit` is a fit, and gives it in today's format.
open_fit <- function(fit) {
  version <- if (inherits(fit, "oddpoint")) fit[["format_version"]]
  if (!is.numeric(version)) {
    abort("`fit` must be a fit from oddpoint, not ", describe(fit), ".")
  }
  if (version > format_version) {
    abort(
      "This fit was saved in format version ",
      version,
      ", and this oddpoint reads up to version ",
      format_version,
      ".",
      hint = "Update oddpoint to open it."
    )
  }
  if (version < format_version) migrate(fit) else fit
}

# Rows, scores, flags, p-values, the cutoff, members' columns and coefficients stay as they are.
# Fits hold other fits, so this walks through every list.
migrate <- function(part) {
  if (is.data.frame(part)) {
    return(with_tibble_shell(part))
  }
  if (!is.list(part)) {
    return(part)
  }
  # A tail had one curve for both its near and its far part, and noise was known exactly.
  if (all(c("knee", "start", "shape") %in% names(part))) {
    return(c(part, list(power = Inf, far_shape = part$shape)))
  }
  if (all(c("scales", "tail_freedom") %in% names(part))) {
    return(c(part, list(freedom = Inf)))
  }
  part <- `attributes<-`(lapply(unclass(part), migrate), attributes(part))
  if (!inherits(part, "oddpoint")) {
    return(part)
  }
  if (part$format_version == 1) {
    part <- from_format_1(part)
  }
  part$format_version <- format_version
  if (!is.null(part$recipe[["compression"]])) {
    part$compression <- part$recipe$compression[c("origin", "factor")]
    class(part) <- c("oddpoint_compressed", class(part))
  }
  if (identical(class(part)[1], "oddpoint_screen")) refit_screen(part) else part
}

with_tibble_shell <- function(data) {
  if (is.null(attr(data, "was_tibble"))) {
    data
  } else {
    as_table(keep_tibble(`attr<-`(data, "was_tibble", NULL), TRUE), "data")
  }
}

# Format 1 had no tail and no model frame, and called the response of an `x, y` fit `y`.
from_format_1 <- function(fit) {
  if (inherits(fit, c("oddpoint_abod", "oddpoint_parzen"))) {
    fit$tail <- fit_tail(fit$score)
  }
  if (inherits(fit, "oddpoint_ransac") && !is.null(fit$terms)) {
    # Its `data` is the frame itself if no data frame was given.
    names <- names(attr(fit$terms, "dataClasses"))
    is_frame <- all(names %in% names(fit$data))
    fit$frame <- take_rows(
      if (is_frame) fit$data[names] else model_frame(fit$terms, fit$data),
      fit$used
    )
  }
  names(fit)[names(fit) == "y"] <- "outcome"
  fit
}

# An old screen keeps its results, and gets today's members for new rows and reasons.
refit_screen <- function(old) {
  density <- old$fits$parzen
  recipe <- old[["recipe"]] %||% density$recipe
  table <- old[["table"]] %||%
    list(values = take_rows(density$x, per_input_row(density, seq_len(nrow(density$x)))))
  recipe$columns <- column_names(table$values)
  input <- list(
    values = table$values,
    categories = table$categories,
    data = old$data,
    recipe = recipe
  )
  screen <- fit_screen(c(input, list(formula = TRUE, regression = old$fits$ransac$terms)), NULL)
  log_p <- old_log_p(old)
  cutoffs <- vapply(names(log_p), function(name) old$fits[[name]]$cutoff %||% 1, 1)
  evidence <- lapply(log_p, `/`, log(default_alpha))
  # A fit's vote went by its own cutoff.
  for (name in names(old$fits)) {
    is_vote <- is_flagged(old$fits[[name]])
    evidence[[name]] <- ifelse(
      is_vote,
      pmax(evidence[[name]], 1 + tie_width),
      pmin(evidence[[name]], 1)
    )
  }
  kept <- c("score", "cutoff", "cutoff_rule", "used")
  screen[kept] <- lapply(kept, function(name) old[[name]])
  screen[c("evidence", "scores", "member_cutoffs")] <- list(
    evidence,
    lapply(old$fits, `[[`, "score"),
    cutoffs
  )
  screen$fits <- c(screen$fits, old$fits[!names(old$fits) %in% names(screen$fits)])
  screen
}

# Format 2 stored its members' p-values before it allowed for levels apart and for minorities.
old_log_p <- function(old) {
  log_p <- c(lapply(old$fits, function(fit) log_p_value(fit, fit$score)), old[["checks"]])
  for (name in names(old[["model"]]$categories)) {
    rows <- which(old$model$categories[[name]]$apart[old$table$categories[[name]]])
    silent <- setdiff(names(log_p), c("categories", "combinations", "ransac"))
    log_p[silent] <- lapply(log_p[silent], replace, rows, NA)
  }
  raised <- log_p
  for (minority in old[["model"]]$minorities) {
    rows <- which((old$table$values[, minority$column] == minority$value) != minority$is_rest)
    for (name in names(minority$tails)) {
      within <- tail_log_p(minority$tails[[name]], -log_p[[name]][rows])
      raised[[name]][rows] <- pmax(raised[[name]][rows], log(minority$share) + within)
    }
  }
  raised
}
