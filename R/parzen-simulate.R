#' Draw from a Parzen estimate
#'
#' Picks training rows at random, by their weights, and adds noise from the
#' kernel. Draws stay within any `bounds`.
#'
#' @param object A fit from [parzen()].
#' @param nsim A whole number: how many rows to draw.
#' @param seed A whole number for [set.seed()], or `NULL`. The generator's state
#'   is put back afterwards.
#' @param ... Must be empty.
#' @return A data frame with `nsim` rows and the fit's columns. Dates are numbers.
#'   Its `"seed"` attribute is as for [stats::simulate()].
#' @examples
#' fit <- parzen(faithful, bandwidth = "sj")
#' plot(simulate(fit, 500, seed = 1))
#' @export
simulate.oddpoint_parzen <- function(object, nsim = 1, seed = NULL, ...) {
  check_no_dots(...)
  object <- open_fit(object)
  if (inherits(object, "oddpoint_grouped")) {
    abort("A grouped fit has no single estimate.", hint = "Draw from one of its `$groups`.")
  }
  check_size(check_count(nsim, "nsim", 0), ncol(object$x), "nsim")
  if (!is.null(seed)) {
    check_count(seed, "seed", -.Machine$integer.max)
    drawn <- with_seed(seed, draw_from_estimate(object, nsim))
    return(structure(drawn, seed = structure(seed, kind = as.list(RNGkind()))))
  }
  if (is.null(generator_state())) {
    set.seed(NULL)
  }
  state <- generator_state()
  structure(draw_from_estimate(object, nsim), seed = state)
}

draw_from_estimate <- function(object, nsim) {
  x <- object$x
  geometry <- object$geometry
  rows <- sample.int(nrow(x), nsim, replace = TRUE, prob = object$weights)
  noise <- draw_kernel(nsim, object$kernel, object$power, ncol(x)) *
    rep(geometry$width / geometry$scaling$factor, each = nsim)
  if (!is.null(geometry$root)) {
    noise <- noise %*% geometry$root
  }
  noise[, is_dummy(object$recipe, x)] <- 0
  points <- x[rows, , drop = FALSE] + noise
  if (!is.null(object[["bounds"]])) {
    points <- folded(points, object$bounds)
  }
  drawn <- as_frame(`rownames<-`(decode(object$recipe, points), NULL))
  for (name in names(object$recipe$levels)) {
    codes <- draw_levels(drawn[[name]], length(object$recipe$levels[[name]]))
    drawn[[name]] <- in_user_units(object, name, codes)
  }
  drawn
}
