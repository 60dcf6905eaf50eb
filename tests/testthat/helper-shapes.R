usual_columns <- function(shape) if (shape %in% c("line", "circle")) 2 else 3

# A list of points `x`, the first 30% of them on a shape at a random angle, and the true
# `centre` and `axis`. The rest is clutter in a unit cube around `origin`.
shape_cloud <- function(shape, rows = 300, origin = 0, cols = usual_columns(shape), sd = 0.005) {
  count <- 0.3 * rows
  axes <- qr.Q(qr(matrix(stats::rnorm(cols^2), cols)))
  points <- if (shape %in% c("circle", "sphere")) {
    directions <- matrix(stats::rnorm(count * cols), count)
    0.3 * directions / sqrt(rowSums(directions^2))
  } else {
    along <- seq_len(if (shape == "line") 1 else 2)
    tcrossprod(matrix(stats::runif(count * length(along), -0.5, 0.5), count), axes[, along])
  }
  clutter <- matrix(stats::runif((rows - count) * cols, -0.5, 0.5), ncol = cols)
  list(
    x = origin + rbind(points + stats::rnorm(count * cols, sd = sd), clutter),
    centre = rep(origin, cols),
    axis = axes[, if (shape == "line") 1 else cols]
  )
}

square_walls <- function(each, clutter) {
  along <- matrix(stats::runif(4 * each), ncol = 2)
  side <- rep(0:1, each)
  walls <- cbind(x = c(along[, 1], side), y = c(side, along[, 2]))
  walls <- walls + stats::rnorm(8 * each, sd = 0.005)
  rbind(walls, matrix(stats::runif(2 * clutter, -0.2, 1.2), ncol = 2))
}
