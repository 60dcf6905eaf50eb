# How ABOD's scores are read as lengths.

# From a distance r, the arrows have a length of 1 / r, and their products of 1 / r^2 differ by a
# share of 1 / r. So the variance of the products falls as this power of r.
far_power <- 6

# Cosines have no length. Angles of 1 / r make them differ by 1 / r^2.
cosine_power <- 4

# In dense data the typical ABOF is set by the nearest neighbours, and says little of the cloud's
# size. So it counts as that of a row at least this many spreads out.
least_typical_length <- 2 / 3

abod_tail <- function(model, summary, score, kind) {
  typical <- cpp_quantiles(score, 0.5)
  if (!is.null(model[["fallback"]])) {
    return(fit_tail(score, power_ruler(typical, far_power)))
  }
  # A polynomial kernel raises each distance to its degree.
  power <- (if (model$variant == "cosine") cosine_power else far_power) *
    (if (model$kernel == "polynomial") model$degree else 1)
  if (model$variant == "cosine" || model$kernel != "linear") {
    return(fit_tail(score, power_ruler(typical, power), kind))
  }
  # The score of a row that is one spread out. An ABOF has the units of a distance to the power -4.
  one_spread <- if (model$scale) 0 else 4 * log(max(summary$spread[summary$varies]))
  ruler <- power_ruler(max(typical, one_spread + power * log(least_typical_length)), power)
  # In many columns all rows are far apart, yet half a spread is still a natural unit.
  fit_tail(score, ruler, kind, least = least_scale * as_length(ruler, one_spread) / 2)
}
