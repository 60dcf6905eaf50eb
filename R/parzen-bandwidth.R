# Bandwidths: the user's own, and the rules.

bandwidth_rules <- c("auto", "scott", "silverman", "sj", "cv")

# A number, one number per column, or a symmetric positive definite matrix.
check_bandwidth <- function(bandwidth, x) {
  d <- ncol(x)
  if (is.matrix(bandwidth)) {
    return(check_bandwidth_matrix(bandwidth, x))
  }
  if (is.numeric(bandwidth) && !length(bandwidth) %in% c(1, d)) {
    abort(
      "`bandwidth` must have one value, or one for each column in use (",
      enumerate(ticked(column_names(x))),
      "), not ",
      length(bandwidth),
      "."
    )
  }
  if (length(bandwidth) > 1) {
    bandwidth <- bandwidth[bandwidth_order(names(bandwidth), x)]
  }
  values <- check_numbers(bandwidth, "bandwidth", 0, open = c(TRUE, TRUE))
  if (length(values) > 1) {
    names(values) <- colnames(x)
  }
  values
}

check_bandwidth_matrix <- function(bandwidth, x) {
  d <- ncol(x)
  check_numbers(bandwidth, "bandwidth", open = c(TRUE, TRUE))
  if (any(dim(bandwidth) != d)) {
    abort(
      "A `bandwidth` matrix must be ",
      d,
      " by ",
      d,
      ", not ",
      nrow(bandwidth),
      " by ",
      ncol(bandwidth),
      "."
    )
  }
  order <- bandwidth_order(colnames(bandwidth), x)
  bandwidth <- bandwidth[order, order, drop = FALSE]
  if (!isSymmetric(unname(bandwidth), tol = 1e-8)) {
    abort("A `bandwidth` matrix must be symmetric.")
  }
  with_context(chol(bandwidth), "A `bandwidth` matrix must be positive definite")
  bandwidth
}

bandwidth_order <- function(names, x) {
  if (is.null(names) || is.null(colnames(x))) {
    return(seq_len(ncol(x)))
  }
  missing <- setdiff(colnames(x), names)
  if (length(missing) > 0) {
    abort("`bandwidth` has names, but none for ", enumerate(ticked(missing)), ".")
  }
  match(colnames(x), names)
}

# Each rule finds the standard deviation for a Gaussian kernel. Any other kernel
# is then sized to have the same.
rule_bandwidth <- function(model, x, weights, summary, threads) {
  rule <- model$rule
  if (!any(summary$varies)) {
    abort(
      "No `bandwidth` can be learnt, because all rows are the same.",
      hint = "Give it as a number."
    )
  }
  size <- kernel_sd(model$kernel, model$power, ncol(x))
  if (model$metric != "mahalanobis") {
    return(stats::setNames(gaussian_widths(rule, x, weights, summary, threads) / size, colnames(x)))
  }

  # The rule runs on whitened data, and gives one multiple of the covariance.
  tame <- tame_rows(x, summary)
  covariance <- regular_covariance(x[tame, , drop = FALSE], weights[tame], summary$spread)
  white <- whiten(x, summary$centre, chol(covariance))
  white_summary <- column_summary(white, threads)
  white_summary$varies <- column_sds(white[tame, , drop = FALSE], NULL) > 0.01
  white_summary$spread[] <- 1
  widths <- gaussian_widths(rule, white, weights, white_summary, threads)
  covariance * (stats::median(widths[white_summary$varies]) / size)^2
}

gaussian_widths <- function(rule, x, weights, summary, threads) {
  d <- sum(summary$varies)
  n <- if (is.null(weights)) nrow(x) else sum(weights)^2 / sum(weights^2)
  scott <- n^(-1 / (d + 4))
  silverman <- scott * (4 / (d + 2))^(1 / (d + 4))
  if (rule == "auto") {
    return(summary$spread * outlier_factor(x, summary, silverman, threads))
  }
  tame <- tame_rows(x, summary)
  x <- x[tame, , drop = FALSE]
  sd <- column_sds(apply_scaling(x, robust_scaling(summary)), weights[tame])
  sd <- ifelse(sd > 1e-3, sd, 1) * summary$spread
  switch(
    rule,
    scott = sd * scott,
    silverman = sd * silverman,
    sj = sheather_jones(x, summary$centre, sd) * scott / nrow(x)^(-1 / 5),
    cv = sd * scott * likelihood_multiple(x, weights[tame], summary$centre, sd, d, threads)
  )
}

# A bandwidth for drawing a curve shrinks until most rows stand alone in many
# dimensions, and then all look like outliers. So it is kept wide enough to
# reach a tenth of the data.
outlier_factor <- function(x, summary, reference, threads) {
  share <- max(0.1, min(0.5, 8 / nrow(x)))
  distance <- run_core(cpp_neighbor_distance, x, robust_scaling(summary), share, threads = threads)
  d <- sum(summary$varies)
  if (d <= 3 && distance > 0) {
    # Clusters are tighter than the overall spread says, as that distance shows.
    median_density <- exp(-stats::qchisq(0.5, d) / 2) / (2 * pi)^(d / 2)
    if_normal <- (share / median_density / c(2, pi, 4 * pi / 3)[d])^(1 / d)
    reference <- reference * min(1, 1.25 * distance / if_normal)
  }
  max(reference, distance / 2)
}

# Rows within 10 robust spreads in every column, if that is most of them.
tame_rows <- function(x, summary) {
  if (all(summary$range <= 10 * summary$spread)) {
    return(seq_len(nrow(x)))
  }
  reach <- row_norms(apply_scaling(x, robust_scaling(summary)), Inf)
  which(reach <= max(10, cpp_quantiles(reach, 0.75)))
}

column_sds <- function(x, weights) {
  share <- if (is.null(weights)) rep(1 / nrow(x), nrow(x)) else weights / sum(weights)
  centred <- x - rep(drop(share %*% x), each = nrow(x))
  sqrt(drop(share %*% centred^2) / max(1 - sum(share^2), 1e-8))
}

sheather_jones <- function(x, centre, sd) {
  sd *
    vapply(
      seq_len(ncol(x)),
      function(j) {
        z <- (x[, j] - centre[j]) / sd[j]
        # Ties drive the rule towards 0, or make it fail.
        found <- tryCatch(stats::bw.SJ(z), error = function(error) 1.06 * length(z)^(-1 / 5))
        gaps <- diff(sort(unique(z)))
        max(found, if (2 * length(gaps) < length(z)) min(stats::median(gaps), 2, na.rm = TRUE) / 2)
      },
      1
    )
}

# The multiple of Scott's rule with the best leave-one-out likelihood. A row's
# copies are left out with it, or ties would drive the bandwidth to 0.
likelihood_multiple <- function(x, weights, centre, sd, d, threads) {
  rows <- cpp_representative_rows(
    x,
    list(origin = centre, factor = 1 / sd),
    min(4000, max(200, 2e4 / sqrt(d)))
  )
  z <- apply_scaling(x[rows, , drop = FALSE], list(origin = centre, factor = 1 / sd))
  weights <- weights[rows] %||% rep(1, length(rows))
  scott <- (sum(weights)^2 / sum(weights^2))^(-1 / (d + 4))
  scaling <- no_scaling(ncol(z))
  group <- cpp_row_groups(z, scaling)
  if (max(group) < 2) {
    return(1)
  }
  weights <- drop(rowsum(weights, group))
  model <- list(
    x = z[match(seq_along(weights), group), , drop = FALSE],
    weights = weights / max(weights),
    kernel = "gaussian",
    power = 2,
    tolerance = 1e-6
  )
  likelihood <- function(log_multiple) {
    width <- scott * exp(log_multiple)
    geometry <- list(scaling = scaling, width = width, log_size = d * log(width))
    sum(
      weights * parzen_sums(c(model, list(geometry = geometry)), NULL, threads, FALSE)$log_density
    )
  }
  exp(stats::optimize(likelihood, log(c(0.02, 5)), maximum = TRUE, tol = 0.005)$maximum)
}

max_matrix_cols <- 2000

# The sample covariance. Directions in which collinear columns do not vary get a
# sliver of variance, so that it can be inverted.
regular_covariance <- function(x, weights, fallback_sd) {
  if (ncol(x) > max_matrix_cols) {
    abort(
      "`x` has ",
      counted(ncol(x), "column"),
      ", and the limit of the Mahalanobis metric is ",
      big_number(max_matrix_cols),
      ".",
      hint = "Use `metric = \"euclidean\"`."
    )
  }
  covariance <- if (is.null(weights)) stats::cov(x) else stats::cov.wt(x, weights)$cov
  constant <- which(diag(covariance) == 0)
  diag(covariance)[constant] <- fallback_sd[constant]^2
  if (!all(is.finite(covariance)) || min(diag(covariance)) < .Machine$double.xmin) {
    abort("The covariance of `x` is out of range.", hint = "Rescale its columns.")
  }
  sd <- sqrt(diag(covariance))
  parts <- eigen(covariance / tcrossprod(sd), symmetric = TRUE)
  if (min(parts$values) < 1e-10) {
    root <- parts$vectors * rep(sqrt(pmax(parts$values, 1e-8)), each = ncol(x))
    covariance[] <- tcrossprod(root * sd)
  }
  covariance
}

# Coordinates in which the matrix t(root) %*% root becomes the identity.
whiten <- function(x, centre, root) {
  cpp_transform(x, list(origin = centre, factor = rep(1, ncol(x))), backsolve(root, diag(ncol(x))))
}
