# Runs `code` under a seed, and puts the user's generator back. `...` are its kinds.
with_seed <- function(seed, code, ...) {
  state <- globalenv()$.Random.seed
  kinds <- RNGkind()
  on.exit({
    if (is.null(state)) {
      suppressWarnings(do.call(RNGkind, as.list(kinds)))
      rm(".Random.seed", envir = globalenv())
    } else {
      assign(".Random.seed", state, globalenv())
    }
  })
  set.seed(seed, ...)
  code
}
