# Where scores turn into flags.

#' Move the cutoff
#'
#' Changes which rows are flagged, without refitting. Give exactly one rule. The
#' result does not depend on any earlier call.
#'
#' @section P-values and the default cutoff:
#' Every row has a `p_value`: the chance that an ordinary row scores as high.
#' [abod()], [parzen()] and [screen_outliers()] flag a row when it is below
#' 0.001, so about 1 clean row in 1,000 is flagged by chance.
#'
#' For most rows, the p-value is simply the share of the rows that score as high.
#' That cannot work for the highest scores, which may be the outliers themselves.
#' So a curve is fitted to the way in which high scores thin out, and it gives
#' their p-values. `plot(fit, type = "tail")` shows it.
#'
#' The scores are first turned into lengths, so that a row twice as far out counts
#' twice as much. The curve is a generalised Pareto tail for the longest fifth. It
#' starts from the lowest 73% of the rows, and takes in higher ones as long as they
#' are plausible. So outliers beyond a gap cannot change it.
#'
#' Small p-values are rough. In a dozen rows, a long tail and an error look the same,
#' and the curve believes the error. No data shows how ordinary rows behave past
#' the cutoff, so there the curve is cautious: twice as far out only halves the p-value.
#'
#' `fdr` is as good as those p-values. On 2,000 rows it holds for data that is
#' roughly normal. Clean data with long tails, in up to three columns, still gets
#' a false flag in up to 3 fits of 10, and on 200 rows in most fits. With the
#' screen, very heavy tails get one in most fits of any size. Take the logarithm of such
#' columns first.
#'
#' For [ransac()], the p-value comes from the noise that the fit found, and the
#' default cutoff is its threshold.
#'
#' @param fit A fit from this package.
#' @param score A number: rows with a higher score are flagged.
#' @param density A positive number, for a [parzen()] fit: rows with a lower
#'   density are flagged, and no others.
#' @param contamination A number from 0 to 1: the share of the scored rows to
#'   flag. Tied scores stay together, so fewer may be flagged.
#' @param labels A logical or 0/1 vector with a value for each input row: `TRUE`
#'   for a known anomaly, `NA` where unknown. In a factor of two levels, the second
#'   is the anomaly, as in [glm()]. The cutoff with the best F1 score
#'   is taken. Its precision and recall are shown by `print()` and [glance()].
#' @param alpha A number between 0 and 1: rows with a lower p-value are flagged.
#' @param fdr A number between 0 and 1: the share of the flags that may be false,
#'   by the rule of Benjamini and Hochberg. See below for how well it holds.
#' @param n A whole number: how many rows to flag. Tied scores stay together, so
#'   fewer may be flagged.
#' @param ... Must be empty.
#' @return The fit, with the new cutoff in `$cutoff`.
#' @examples
#' fit <- parzen(~ Ozone + Wind, data = airquality)
#' set_cutoff(fit, alpha = 0.05)
#' set_cutoff(fit, n = 3)
#' set_cutoff(fit, density = 2e-5)
#' set_cutoff(fit, labels = airquality$Ozone > 110)
#' @export
set_cutoff <- function(
  fit,
  ...,
  score = NULL,
  density = NULL,
  contamination = NULL,
  labels = NULL,
  alpha = NULL,
  fdr = NULL,
  n = NULL
) {
  fit <- open_fit(fit)
  check_no_dots(...)
  given <- Filter(
    Negate(is.null),
    list(
      score = score,
      density = density,
      contamination = contamination,
      labels = labels,
      alpha = alpha,
      fdr = fdr,
      n = n
    )
  )
  if (length(given) != 1) {
    abort(
      "Give exactly one of `score`, `density`, `contamination`, `labels`, `alpha`, `fdr` and `n`."
    )
  }
  if (inherits(fit, "oddpoint_grouped")) {
    return(set_group_cutoffs(fit, given))
  }
  scored <- sum(!is.na(fit$score))
  rule <- switch(
    names(given),
    score = list(cutoff = check_number(score, "score")),
    density = density_cutoff(fit, density),
    contamination = count_cutoff(
      fit$score,
      round(scored * check_number(contamination, "contamination", 0, 1))
    ),
    n = count_cutoff(fit$score, check_count(n, "n", 0, scored)),
    labels = labelled_cutoff(fit$score, check_labels(labels, fit$rows)),
    alpha = list(cutoff = alpha_cutoff(fit, check_chance(alpha, "alpha"))),
    fdr = list(cutoff = fdr_cutoff(fit, check_chance(fdr, "fdr")))
  )
  fit$cutoff <- rule$cutoff
  fit$cutoff_rule <- c(list(by = names(given)), rule[-1])
  fit
}

density_cutoff <- function(fit, density) {
  if (!inherits(fit, "oddpoint_parzen")) {
    abort("`density` needs a fit from parzen().")
  }
  density <- check_number(density, "density", 0, open = c(TRUE, TRUE))
  list(cutoff = parzen_scores(fit, list(log_density = log(density))))
}

count_cutoff <- function(score, count) {
  if (anyNA(score)) {
    score <- score[!is.na(score)]
  }
  spared <- length(score) - count
  if (spared == 0) {
    return(list(cutoff = -Inf))
  }
  if (count == 0) {
    return(list(cutoff = max(score) + tie_width))
  }
  around <- spared + 0:1
  list(cutoff = between(sort(score, partial = around)[around]))
}

# Midway between two scores, yet below the higher one even if they nearly tie.
between <- function(scores) {
  middle <- mean(scores)
  if (middle < max(scores)) middle else min(scores)
}

check_labels <- function(labels, rows) {
  if (is.factor(labels) && nlevels(labels) == 2) {
    inform("Taking the second level of `labels`, ", quoted(levels(labels)[2]), ", as the anomaly.")
    labels <- as.integer(labels) == 2
  }
  is_binary <- is.logical(labels) || (is.numeric(labels) && all(labels %in% c(0, 1, NA)))
  if (!is_binary || length(labels) != rows) {
    abort(
      "`labels` must be TRUE, FALSE or NA, or a factor of two levels, for each of the ",
      counted(rows, "row"),
      ", not ",
      describe(labels),
      "."
    )
  }
  as.logical(labels)
}

labelled_cutoff <- function(score, labels) {
  known <- which(!is.na(score) & !is.na(labels))
  known <- known[order(score[known], decreasing = TRUE)]
  sorted <- score[known]
  found <- cumsum(labels[known])
  anomalies <- sum(labels[known])
  if (anomalies == 0) {
    abort("`labels` marks no scored row as an anomaly.")
  }
  # A cutoff cannot fall between tied scores.
  ends <- which(c(diff(sorted) < 0, TRUE))
  f1 <- 2 * found[ends] / (ends + anomalies)
  best <- ends[which.max(f1)]
  below <- if (best < length(sorted)) {
    sorted[best + 1]
  } else {
    max(score[which(score < sorted[best])], -Inf)
  }
  list(
    cutoff = between(c(below, sorted[best])),
    precision = found[best] / best,
    recall = found[best] / anomalies,
    f1 = max(f1)
  )
}
