# Is a shape more than a chance alignment of clutter?
#
# The points in its band are counted against those in the strips on either side. The chance
# of so many is multiplied by the number of shapes that could have been found instead
# (Desolneux, Moisan and Morel, 2000). Lengths here are multiples of the shape's threshold.

# The number of shapes that pure clutter is expected to give.
false_shapes <- 0.01

# Noise crowds the middle of the band, so narrower bands are tried too.
tested_widths <- c(1, 1 / 2, 1 / 4)

# The strips reach as far as the shape's points spread along it, and at least this far.
least_strip_reach <- 3

# Clutter is seldom even. It may be this many times denser in the band than beside it.
clutter_contrast <- 1.25

# This many points are plenty to tell a shape from clutter.
judged_points <- 2048

# A scanner's points repeat a pattern, which even steps could follow.
judged_rows <- function(rows) thin_out(rows, judged_points, back = irregular_steps(judged_points))

# The shape was found among the `rows` of `x` that the `earlier` shapes left.
stands_out <- function(found, shape, x, rows, earlier) {
  rows <- judged_rows(rows)
  residuals <- found$residuals[rows] / found$threshold
  members <- rows[abs(residuals) <= 1]
  if (length(members) <= shape_kinds[[shape]]$sample_size) {
    return(FALSE)
  }
  along <- stats::prcomp(x[members, ])$x[, shape_kinds[[shape]]$dimension]
  spread <- stats::mad(along, constant = 1) / found$threshold
  volume <- layer_volume(shape_form(shape, ncol(x)), found$figure[7] / found$threshold, ncol(x))
  log_chance <- band_log_chance(residuals, volume, max(spread, least_strip_reach))
  # The shape is about four spreads long. Each of its free numbers can move it by that much,
  # in steps of the band's width.
  log_shapes <- shape_freedom(shape, ncol(x)) * log(4 * spread / tested_widths)
  # Points that spread less along the band than across it are a blob, and no shape.
  is_thin <- spread > 1
  is_unlikely <- min(log_chance + log_shapes) < log(false_shapes)
  is_shape <- (is_thin && is_unlikely) || is_all_shape(found, shape, members, rows, along, ncol(x))
  is_shape && is_clear(found, members, earlier, claimed_reach)
}

# With hardly any points beside the band, there is no clutter to count against. The question is then
# whether a cloud of that length would be so thin by chance. A given threshold has answered it.
is_all_shape <- function(found, shape, members, rows, along, cols) {
  if (length(members) < dominant_share * length(rows)) {
    return(FALSE)
  }
  half_length <- diff(range(along)) / 2
  if (is.null(found$noise) && length(members) == length(rows)) {
    return(found$threshold < half_length)
  }
  kind <- shape_kinds[[shape]]
  # A cloud can be a few times longer than wide, and still be no shape.
  log_thinness <- log(background_breadth * max(found$score[members]) / half_length) *
    (cols - kind$dimension)
  log_shapes <- lchoose(length(rows), length(members)) + lchoose(length(members), kind$sample_size)
  isTRUE(log_shapes + (length(members) - kind$sample_size) * log_thinness < log(false_shapes))
}

# For each tested width, the log chance that clutter puts as many points in the band.
band_log_chance <- function(residuals, volume, reach) {
  inside <- vapply(tested_widths, function(width) sum(abs(residuals) <= width), 1)
  band <- clutter_contrast * volume(-tested_widths, tested_widths)
  beside <- residuals[abs(residuals) > 1 & abs(residuals) <= reach]
  strips <- c(volume(-reach, -1), volume(1, reach))
  # One strip may lie outside the cloud, so both count as being as dense as the denser one.
  density <- max(c(sum(beside < 0), sum(beside > 0)) / strips, na.rm = TRUE)
  # This is the binomial tail, for a count that need not be whole.
  log(stats::pbeta(band / (band + sum(strips)), inside, density * sum(strips) + 1))
}

# A function that gives the volume between two signed distances from a shape, up to a constant.
layer_volume <- function(form, radius, cols) {
  if (form == "flat") {
    return(function(from, to) to - from)
  }
  # A line in space has layers like a circle of radius 0. The differences of squares and
  # cubes are factored, since the radius of an exact shape would drown them in rounding.
  function(from, to) {
    from <- pmax(from, -radius)
    to <- pmax(to, -radius)
    inner <- radius + from
    outer <- radius + to
    is_sphere <- form == "round" && cols == 3
    (to - from) * if (is_sphere) inner^2 + inner * outer + outer^2 else inner + outer
  }
}

# How many numbers fix a shape. Each point of a sample fixes one for each direction across it.
shape_freedom <- function(shape, cols) {
  shape_kinds[[shape]]$sample_size * (cols - shape_kinds[[shape]]$dimension)
}
