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

# Rows, scores, flags, p-values, the cutoff and coefficients stay as they are.
migrate <- function(part) {
  if (!is.list(part) || is.data.frame(part)) {
    return(part)
  }
  # The tails of format 2 have one curve for both their near and their far part.
  if (all(c("knee", "start", "shape") %in% names(part))) {
    return(c(part, list(power = Inf, far_shape = part$shape)))
  }
  # Their noise was taken to be known exactly.
  if (all(c("scales", "tail_freedom") %in% names(part))) {
    return(c(part, list(freedom = Inf)))
  }
  part <- `attributes<-`(lapply(unclass(part), migrate), attributes(part))
  if (inherits(part, "oddpoint")) {
    if (part$format_version == 1 && inherits(part, c("oddpoint_abod", "oddpoint_parzen"))) {
      part$tail <- fit_tail(part$score)
    }
    part$format_version <- format_version
  }
  part
}
