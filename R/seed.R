# R's random number generator, which belongs to the user.

generator_state <- function() globalenv()$.Random.seed

restore_generator <- function(state) {
  if (!is.null(state)) {
    assign(".Random.seed", state, globalenv())
  } else if (!is.null(generator_state())) {
    rm(".Random.seed", envir = globalenv())
  }
}

draw_seed <- function() floor(stats::runif(1) * 2^32)

# Runs `code` under a seed, and puts the user's generator back. `...` are its kinds.
with_seed <- function(seed, code, ...) {
  state <- generator_state()
  kinds <- RNGkind()
  on.exit({
    if (is.null(state)) {
      suppressWarnings(do.call(RNGkind, as.list(kinds)))
    }
    restore_generator(state)
  })
  set.seed(seed, ...)
  code
}
