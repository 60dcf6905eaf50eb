# ransac() on curves and generalised linear models: how often it recovers the truth among outliers,
# beside robustbase, and how much clean data it flags.
#
#   Rscript bench/curves.R
source("bench/common.R")
library(oddpoint)

runs <- 100

# Each model has its predictor `x`, its true `mean`, and a way to `draw` responses around that.
with_noise <- function(sd) function(mean) mean + rnorm(length(mean), sd = sd)
doses <- rep(10^seq(-2.5, 2.5, length.out = 12), 4)
along <- seq(0, 1, length.out = 300)
curves <- list(
  "Four-parameter logistic" = list(
    formula = y ~ SSfpl(log(x), low, high, middle, scale),
    x = doses,
    mean = 10 + 90 * plogis(log(doses)),
    draw = with_noise(3),
    peer = y ~ low + (high - low) / (1 + exp((middle - log(x)) / scale)),
    peer_start = list(low = 0, high = 110, middle = 0.5, scale = 1.3)
  ),
  "Michaelis-Menten" = list(
    formula = y ~ SSmicmen(x, top, half),
    x = rep(2^(-3:8) / 10, 4),
    mean = rep(200 * 2^(-3:8) / (8 + 2^(-3:8)), 4),
    draw = with_noise(6),
    peer = y ~ top * x / (half + x),
    peer_start = list(top = 150, half = 1.2)
  ),
  "Exponential decay" = list(
    formula = y ~ a * exp(-k * x) + b,
    start = list(a = 50, k = 0.2, b = 0),
    x = 0:47 / 4,
    mean = 100 * exp(-0.4 * 0:47 / 4) + 10,
    draw = with_noise(3)
  )
)
families <- list(
  Poisson = list(family = poisson(), draw = function(mean) rpois(300, mean)),
  Gamma = list(family = Gamma("log"), draw = function(mean) rgamma(300, 20, 20 / mean))
)
families <- lapply(families, c, list(formula = y ~ x, x = along, mean = exp(1 + 2 * along)))

ours <- function(model, data) {
  ransac(model$formula, data, family = model$family, start = model$start)
}
peer <- function(model, data) {
  if (is.null(model$family)) {
    start <- model$peer_start %||% model$start
    robustbase::nlrob(model[["peer"]] %||% model$formula, data, start, maxit = 100)
  } else {
    robustbase::glmrob(model$formula, model$family, data)
  }
}
`%||%` <- function(a, b) if (is.null(a)) b else a

# Bad responses lie anywhere from 0 to 3 times the largest mean, or to 10 times for a family.
sample_of <- function(model, seed, share) {
  set.seed(seed)
  y <- model$draw(model$mean)
  bad <- sample(length(y), round(share * length(y)))
  wild <- runif(length(bad), 0, max(model$mean) * if (is.null(model$family)) 3 else 10)
  y[bad] <- if (is.integer(y)) round(wild) else wild
  data.frame(x = model$x, y)
}

# A fit has recovered the model if, on average, it is nearer to the truth than a good response is.
recovered <- function(model, fit, share) {
  good <- sample_of(model, 0, 0)$y
  count <- function(seed) {
    found <- try(suppressWarnings(fitted(fit(model, sample_of(model, seed, share)))), silent = TRUE)
    is.numeric(found) && mean(abs(found - model$mean)) < mean(abs(good - model$mean))
  }
  sum(vapply(seq_len(runs), count, NA))
}
models <- c(curves, families)
shares <- c(0.1, 0.3, 0.5)
has_peer <- requireNamespace("robustbase", quietly = TRUE)
cells <- t(vapply(
  models,
  function(model) {
    by_peer <- if (has_peer) vapply(shares, recovered, 1, model = model, fit = peer) else NA
    paste0(vapply(shares, recovered, 1, model = model, fit = ours), " (", by_peer, ")")
  },
  character(3)
))
print_table(setNames(data.frame(names(models), cells), c("Model", paste0(100 * shares, "% bad"))))

as_poisson <- function(...) utils::modifyList(families$Poisson, list(...))
clean <- c(
  models,
  list(
    "Decay, noise of 5%" = utils::modifyList(
      curves[[3]],
      list(draw = function(mean) mean * rnorm(48, 1, 0.05))
    ),
    "Poisson, mostly 0" = as_poisson(mean = exp(2 * along - 2.5)),
    "Negative binomial, size 5" = as_poisson(draw = function(mean) rnbinom(300, 5, mu = mean)),
    "Negative binomial, size 1" = as_poisson(draw = function(mean) rnbinom(300, 1, mu = mean)),
    "Gamma, shape 1" = as_poisson(family = Gamma("log"), draw = function(mean) rexp(300, 1 / mean)),
    "0 and 1" = as_poisson(
      family = binomial(),
      draw = function(mean) rbinom(300, 1, plogis(6 * along - 3))
    ),
    "0 and 1, steep" = as_poisson(
      family = binomial(),
      draw = function(mean) rbinom(300, 1, plogis(30 * along - 15))
    )
  )
)
flagged <- vapply(
  clean,
  function(model) {
    shares <- vapply(
      seq_len(runs),
      function(seed) 100 * mean(predict(ours(model, sample_of(model, seed, 0)), type = "outlier")),
      1
    )
    sprintf("%.2f (%.0f)", mean(shares), max(shares))
  },
  ""
)
print_table(data.frame(Data = names(clean), Flagged = flagged))
