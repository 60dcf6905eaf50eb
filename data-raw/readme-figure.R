# Draws the README's picture: one panel for each method.
library(oddpoint)

states <- data.frame(state.x77[, c("Population", "Area")] / 1000)
names(states) <- c("Millions of people", "Thousands of square miles")
grDevices::png("man/figures/README-methods.png", width = 1800, height = 640, res = 130)
graphics::layout(rbind(1:3))
graphics::par(cex = 0.85)
plot(ransac(y ~ x, two_trends), main = "RANSAC: off the trend", label = 0)
plot(abod(states), main = "ABOD: outside the rest", label = 4)
plot(parzen(rbind(faithful, c(2, 85))), main = "Parzen: where few others are", label = 0)
invisible(grDevices::dev.off())
