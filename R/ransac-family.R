# Generalised linear models: the family, its responses, and its residuals.

# A family object, or NULL for least squares.
check_family <- function(family, env) {
  if (rlang::is_string(family)) {
    family <- get0(family, env, "function", ifnotfound = family)
  }
  if (is.function(family)) {
    family <- with_context(family(), "`family` failed")
  }
  if (!is.null(family) && !inherits(family, "family")) {
    abort("`family` must be a family such as poisson(), not ", describe(family), ".")
  }
  # Until its `link` argument is evaluated, a family holds on to all of its caller's variables, and
  # a saved fit would carry them. Looking the argument up evaluates it.
  local_value("link", environment(family$aic %||% c) %||% baseenv())
  if (!is.null(family) && (variance_name(family) != "constant" || family$link != "identity")) family
}

variances <- c(
  gaussian = "constant",
  poisson = "mu",
  quasipoisson = "mu",
  binomial = "mu(1-mu)",
  quasibinomial = "mu(1-mu)",
  Gamma = "mu^2",
  inverse.gaussian = "mu^3"
)

variance_name <- function(family) {
  if (startsWith(family$family, "Negative Binomial")) {
    return("negative binomial")
  }
  name <- family[["varfun"]] %||% unname(variances[family$family])
  if (!name %in% variances) {
    abort("`family` must be from stats, or MASS::negative.binomial(), not ", family$family, ".")
  }
  name
}

# The core knows a link by its name, or as a power of the mean.
core_link <- function(family) {
  if (family$link %in% c("log", "logit", "probit", "cloglog", "cauchit")) {
    return(list(link = family$link, power = 1))
  }
  power <- -log2(family$linkfun(0.5))
  if (!isTRUE(all.equal(family$linkfun(c(0.1, 0.9)), c(0.1, 0.9)^power))) {
    abort("`family` must have one of the links of make.link() or power(), not ", family$link, ".")
  }
  list(link = "power", power = power)
}

# A list of the numeric `values` of a response. A binomial one may also have `trials` or `levels`.
read_response <- function(response, name, family) {
  if (is.null(family) || variance_name(family) != "mu(1-mu)") {
    return(list(values = response))
  }
  if (is.numeric(response) && NCOL(response) == 2) {
    if (any(response < 0, na.rm = TRUE)) {
      refuse_response(name, "counts of 0 or more", pmin(response[, 1], response[, 2]), response < 0)
    }
    trials <- as.vector(rowSums(response))
    return(list(
      values = as.vector(response[, 1]) / replace(trials, trials == 0, 1),
      trials = trials
    ))
  }
  if (!is.factor(response) && !is.character(response)) {
    return(list(values = response))
  }
  # As in glm(), the first level is failure.
  levels <- levels(factor(response))
  list(values = as.double(response != levels[1]), levels = levels)
}

refuse_response <- function(name, wanted, values, is_bad, used = NULL) {
  first <- (which(is_bad)[1] - 1) %% length(values) + 1
  abort(
    "The response ",
    ticked(name),
    " must hold ",
    wanted,
    " for this family, but row ",
    used[first] %||% first,
    " is ",
    format(values[first]),
    ".",
    hint = "Set it to NA if it stands for a missing value."
  )
}

check_response <- function(y, name, family, used) {
  variance <- variance_name(family)
  rule <- switch(
    variance,
    constant = list("numbers", FALSE),
    "mu(1-mu)" = list("values from 0 to 1, or cbind(successes, failures),", y < 0 | y > 1),
    "mu^2" = ,
    "mu^3" = list("numbers above 0", y <= 0),
    list("counts of 0 or more", y < 0)
  )
  if (any(rule[[2]], na.rm = TRUE)) refuse_response(name, rule[[1]], y, rule[[2]], used)
}

is_binary <- function(y) y[1] %in% 0:1 && all(y == 0 | y == 1)

is_binary_model <- function(model) {
  family <- model[["family"]]
  !is.null(family) && variance_name(family) == "mu(1-mu)" && is_binary(model$response)
}

# Each response on the scale of the link. Those at a limit are moved off it, as glm() moves them.
linked_response <- function(family, y, weights = NULL) {
  weights <- weights %||% 1
  family$linkfun(switch(
    variance_name(family),
    mu = y + 0.1,
    "mu(1-mu)" = (weights * y + 0.5) / (weights + 1),
    "negative binomial" = y + (y == 0) / 6,
    constant = if (family$link == "identity") y else pmax(y, stats::median(abs(y)) / 100),
    y
  ))
}

# What the core needs of the family, and of these `rows` of the problem.
core_family <- function(problem, rows) {
  family <- problem[["family"]]
  if (is.null(family)) {
    return(list())
  }
  variance <- variance_name(family)
  y <- take_rows(problem$response, rows)
  counts <- y * if (variance == "mu(1-mu)") take_rows(problem$weights, rows) %||% 1 else 1
  is_binary <- is_binary_model(problem)
  is_count <- !variance %in% c("constant", "mu^2", "mu^3") &&
    (!startsWith(family$family, "quasi") || all(abs(counts - round(counts)) < 1e-6))
  typical <- if (!is_binary) typical_weight(problem$weights)
  c(
    core_link(family),
    list(
      variance = variance,
      theta = 1 / (family$variance(1) - 1),
      least_scale = (is_count || is_binary) / sqrt(typical %||% 1),
      is_binary = is_binary,
      observed = y,
      offset = take_rows(problem[["offset"]], rows)
    )
  )
}

# The residuals that scores are made of. With a family they are deviance residuals, which are about
# equally wide for small and large means.
scored_residuals <- function(family, y, fitted) {
  if (is.null(family)) {
    return(y - fitted)
  }
  known <- which(!is.na(y + fitted))
  deviance <- suppressWarnings(family$dev.resids(y[known], fitted[known], rep(1, length(known))))
  # No residual is larger than that of an impossible mean.
  deviance[is.na(deviance) | family$variance(fitted[known]) < 0] <- .Machine$double.xmax
  sign(y - fitted) * restore_rows(sqrt(pmax(deviance, 0)), known, length(y))
}

note_missing_family <- function(problem) {
  if (
    is.null(problem[["family"]]) &&
      is_binary(problem$response) &&
      any(problem$response != problem$response[1])
  ) {
    inform(
      "The response ",
      ticked(response_name(problem)),
      " has only 0 and 1, and is fitted by a straight line. For a logistic regression, set ",
      "`family = binomial()`."
    )
  }
}
