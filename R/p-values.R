# What each kind of fit says about the chance of a score.

# The log of the chance that an ordinary row scores as high as `score`.
log_p_value <- function(fit, score) UseMethod("log_p_value")

# The score above which the p-value is below `alpha`.
alpha_cutoff <- function(fit, alpha) UseMethod("alpha_cutoff")

# A fit that gets its p-values and its default cutoff from the tail of its scores.
new_tail_fit <- function(method, input, score, model, tail) {
  new_fit(method, input, score, tail_cutoff(tail, default_alpha), c(model, list(tail = tail)))
}

#' @export
log_p_value.oddpoint <- function(fit, score) tail_log_p(fit$tail, score)

#' @export
alpha_cutoff.oddpoint <- function(fit, alpha) tail_cutoff(fit$tail, alpha)

# The rule of Benjamini and Hochberg (1995). It flags nothing if no row passes,
# and then a new row must do what the first flag would have had to.
fdr_cutoff <- function(fit, fdr) {
  score <- fit$score[!is.na(fit$score)]
  passing <- sum(stats::p.adjust(exp(log_p_value(fit, score)), "BH") <= fdr)
  if (passing == 0) {
    return(max(score, alpha_cutoff(fit, fdr / length(score))))
  }
  count_cutoff(score, passing)$cutoff
}

# log(exp(a) + exp(b) + ...) for a list of vectors, without underflow.
log_sum <- function(terms) {
  top <- pmax(do.call(pmax, unname(terms)), -.Machine$double.xmax)
  top + log(Reduce(`+`, lapply(terms, function(term) exp(term - top))))
}

# The log of the weighted harmonic mean of a list of log p-values (Wilson, 2019).
# Each row's mean is over those that are not NA.
harmonic_mean <- function(log_p, weights = rep(1, length(log_p)), threads = 1) {
  run_core(cpp_harmonic_mean, unname(log_p), weights, threads = threads)
}
