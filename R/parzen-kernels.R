# The kernels and metrics of the Parzen estimate. The core evaluates them by name.

parzen_metrics <- c("euclidean", "manhattan", "maximum", "minkowski", "mahalanobis")

# The kernel (1 - u^2)^power.
cap_kernel <- function(power) {
  list(
    is_compact = TRUE,
    log_moment = function(d) lbeta(d / 2, power + 1) - log(2),
    draw_radii = function(count, d) sqrt(stats::rbeta(count, d / 2, power + 1))
  )
}

# Each kernel K(u) is one record:
# - `is_compact`: is it 0 from u = 1 on?
# - `log_moment(d)`: the log of the integral of K(u) u^(d - 1) over positive u.
# - `draw_radii(count, d)`: draws of u in `d` dimensions.
kernel_records <- list(
  gaussian = list(
    is_compact = FALSE,
    log_moment = function(d) (d / 2 - 1) * log(2) + lgamma(d / 2),
    draw_radii = function(count, d) sqrt(stats::rchisq(count, d))
  ),
  exponential = list(
    is_compact = FALSE,
    log_moment = function(d) lgamma(d),
    draw_radii = function(count, d) stats::rgamma(count, d)
  ),
  uniform = cap_kernel(0),
  triangular = list(
    is_compact = TRUE,
    log_moment = function(d) lbeta(d, 2),
    draw_radii = function(count, d) stats::rbeta(count, d, 2)
  ),
  epanechnikov = cap_kernel(1),
  biweight = cap_kernel(2),
  triweight = cap_kernel(3),
  cosine = list(
    is_compact = TRUE,
    # The series of sin(pi (1 - u) / 2), integrated term by term.
    log_moment = function(d) {
      odd <- 2 * (0:12) + 1
      falling <- cumprod(1 / (d + seq_len(max(odd))))[odd]
      log(sum((-1)^(0:12) * (pi / 2)^odd * falling) / d)
    },
    # By rejection from the triangular kernel, which lies above it.
    draw_radii = function(count, d) {
      radii <- double()
      while (length(radii) < count) {
        u <- kernel_records$triangular$draw_radii(count, d)
        radii <- c(radii, u[stats::runif(count) * pi / 2 * (1 - u) <= cospi(u / 2)])
      }
      radii[seq_len(count)]
    }
  )
)

parzen_kernels <- names(kernel_records)

# log V(1): the kernel's integral over d dimensions at a bandwidth of 1.
log_kernel_volume <- function(kernel, power, d) {
  log_ball <- d * (log(2) + lgamma(1 + 1 / power)) - lgamma(1 + d / power)
  log_ball + log(d) + kernel_records[[kernel]]$log_moment(d)
}

# The standard deviation of one coordinate under the kernel, at a bandwidth of 1.
kernel_sd <- function(kernel, power, d) {
  in_ball <- lgamma(1 + 3 / power) -
    log(3) -
    lgamma(1 + 1 / power) +
    lgamma(1 + d / power) -
    lgamma(1 + (d + 2) / power)
  log_moment <- kernel_records[[kernel]]$log_moment
  radial <- log_moment(d + 2) - log_moment(d)
  exp((in_ball + log1p(2 / d) + radial) / 2)
}

# Draws from the kernel at a bandwidth of 1, one per row.
draw_kernel <- function(count, kernel, power, d) {
  # Coordinates with density exp(-|x|^power) point evenly over the unit ball.
  z <- matrix(stats::runif(count * d, -1, 1), count, d)
  if (is.finite(power)) {
    z <- z * stats::rgamma(count * d, 1 + 1 / power)^(1 / power)
  }
  z / row_norms(z, power) * kernel_records[[kernel]]$draw_radii(count, d)
}

row_norms <- function(z, power) {
  z <- abs(z)
  largest <- z[cbind(seq_len(nrow(z)), max.col(z, "first"))]
  if (is.finite(power)) largest * rowSums((z / largest)^power)^(1 / power) else largest
}
