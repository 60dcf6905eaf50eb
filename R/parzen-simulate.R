#' Draw from a Parzen estimate
#'
#' Picks training rows at random, by their weights, and adds noise from the
#' kernel.
#'
#' @param object A fit from [parzen()].
#' @param nsim A whole number: how many rows to draw.
#' @param seed A whole number for [set.seed()], or `NULL`. The generator's state
#'   is put back afterwards.
#' @param ... Must be empty.
#' @return A data frame with `nsim` rows and the fit's columns. Dates are numbers.
#' @examples
#' fit <- parzen(faithful, bandwidth = "sj")
#' plot(simulate(fit, 500, seed = 1))
#' @export
simulate.oddpoint_parzen <- function(object, nsim = 1, seed = NULL, ...) {
  check_no_dots(...)
  check_fit(object)
  if (inherits(object, "oddpoint_grouped")) {
    abort("A grouped fit has no single estimate.", hint = "Draw from one of its `$groups`.")
  }
  x <- object$x
  check_size(check_count(nsim, "nsim", 0), ncol(x), "nsim")
  if (!is.null(seed)) {
    check_count(seed, "seed", -.Machine$integer.max)
    if (is.null(globalenv()$.Random.seed)) {
      stats::runif(1)
    }
    state <- globalenv()$.Random.seed
    on.exit(assign(".Random.seed", state, globalenv()))
    set.seed(seed)
  }
  geometry <- object$geometry
  rows <- sample.int(nrow(x), nsim, replace = TRUE, prob = object$weights)
  noise <- draw_kernel(nsim, object$kernel, object$power, ncol(x)) *
    rep(geometry$width / geometry$scaling$factor, each = nsim)
  if (!is.null(geometry$root)) {
    noise <- noise %*% geometry$root
  }
  noise[, is_dummy(object$recipe, x)] <- 0
  drawn <- as_frame(`rownames<-`(decode(object$recipe, x[rows, , drop = FALSE] + noise), NULL))
  for (name in names(object$recipe$levels)) {
    codes <- draw_levels(drawn[[name]], length(object$recipe$levels[[name]]))
    drawn[[name]] <- in_user_units(object, name, codes)
  }
  drawn
}
