# Scores as lengths.
#
# A score is a logarithm, so a row twice as far out does not score twice as high. The tail
# reads it as a length, which does double. A `ruler` says how.

# For a score that grows as `power` times the log of a row's distance, as -log(ABOF) does.
# A row with the `typical` score has a length of 2, so ordinary rows lie within about 1 of it.
power_ruler <- function(typical, power) list(knee = typical - power * log(2), power = power)

# For a score that is half a squared distance above the `knee`, as a Gaussian -log(density) is
# where a row has no neighbours. Below the knee, the score itself serves as the length.
square_ruler <- function(knee = Inf) list(knee = knee, power = Inf)

as_length <- function(ruler, score) {
  knee <- ruler$knee
  if (is.finite(ruler$power)) {
    return(exp((score - knee) / ruler$power))
  }
  # The two parts join with the same slope.
  beyond <- which(score > knee)
  score[beyond] <- knee + sqrt(2) * sqrt(score[beyond] - knee + 0.5) - 1
  score
}

# The score of one length.
as_score <- function(ruler, length) {
  knee <- ruler$knee
  if (is.finite(ruler$power)) {
    knee + ruler$power * log(length)
  } else if (length > knee) {
    knee + ((length - knee + 1)^2 - 1) / 2
  } else {
    length
  }
}
