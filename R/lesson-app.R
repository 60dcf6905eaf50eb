#' Explore a lesson with sliders
#'
#' Opens a small Shiny app. It needs the shiny package. The sliders also follow the
#' keyboard: Tab picks one, and the arrow keys, Home and End move it.
#'
#' * `"ransac"`: step through the trials, and change the threshold.
#' * `"abod"`: move a point, and watch its angles and its ABOF.
#' * `"parzen"`: change the bandwidth and the density threshold.
#'
#' @inheritParams lesson_data
#' @return A Shiny app, which runs when it is printed.
#' @seealso [lesson()]
#' @examples
#' if (interactive()) {
#'   explore_lesson("abod")
#' }
#' @export
explore_lesson <- function(topic) {
  topic <- check_choice(topic, "topic", lesson_topics)
  if (!requireNamespace("shiny", quietly = TRUE)) {
    abort("explore_lesson() needs the shiny package.", hint = "Run install.packages(\"shiny\").")
  }
  app <- switch(topic, ransac = ransac_app(), abod = abod_app(), parzen = parzen_app())
  page <- shiny::fluidPage(
    shiny::includeScript(system.file("sliders.js", package = "oddpoint")),
    shiny::tags$style(".form-group:focus { outline: 3px solid #0072B2; outline-offset: 4px; }"),
    shiny::titlePanel(lesson_titles[[topic]]),
    shiny::sidebarLayout(
      shiny::sidebarPanel(app$sliders, shiny::helpText(app$task)),
      shiny::mainPanel(
        shiny::plotOutput("plot", height = "520px"),
        shiny::textOutput("reading", shiny::h4)
      )
    )
  )
  shiny::shinyApp(page, function(input, output) {
    state <- shiny::reactive(app$state(input))
    output$plot <- shiny::renderPlot(do.call(plot, state()$plot), res = 96, alt = function() {
      state()$reading
    })
    output$reading <- shiny::renderText(state()$reading)
  })
}

# Each app is a list of its `sliders`, a `task`, and a function from the sliders'
# values to the arguments of plot() and a `reading` in words.

ransac_app <- function() {
  readings <- lesson_data("ransac")$readings
  list(
    sliders = list(
      shiny::sliderInput("trial", "Trial", 1, 30, 1, 1, animate = TRUE),
      shiny::sliderInput("threshold", "Threshold", 0.1, 15, 1.5, 0.1)
    ),
    task = "Step through the trials. Then widen the threshold until a bad line wins.",
    state = function(input) {
      fit <- with_seed(
        3,
        ransac(
          y ~ x,
          readings,
          threshold = input$threshold,
          max_trials = 30,
          refine = FALSE,
          keep_trials = TRUE
        )
      )
      counts <- fit$trials$inliers
      best <- which.max(counts[seq_len(input$trial)])
      list(
        plot = list(
          fit,
          "trials",
          trials = c(input$trial, best),
          main = "This trial, and the best so far"
        ),
        reading = sprintf(
          "In trial %d, %d of 40 rows agree. The best so far is trial %d, with %d.",
          input$trial,
          counts[input$trial],
          best,
          counts[best]
        )
      )
    }
  )
}

abod_app <- function() {
  children <- lesson_data("abod")$children
  children <- children[-which.max(children$height), ]
  list(
    sliders = list(
      shiny::sliderInput("height", "Height of child A (cm)", 105, 165, 152, 0.5, ticks = FALSE),
      shiny::sliderInput("weight", "Weight of child A (kg)", 12, 45, 23, 0.5, ticks = FALSE)
    ),
    task = "Walk child A into the crowd. Where does its spectrum of angles spread out?",
    state = function(input) {
      class <- rbind(c(input$height, input$weight), c(131, 28), children)
      rownames(class) <- c("A", "B", seq_len(nrow(children)) + 2)
      fit <- abod(class, scale = FALSE)
      abof <- stats::predict(fit)
      list(
        plot = list(fit, "angles", rows = 1:2),
        reading = sprintf(
          "A has an ABOF of %.2g, and rank %d of %d. Rank 1 is the oddest.",
          abof[1],
          rank(abof, ties.method = "min")[1],
          nrow(class)
        )
      )
    }
  )
}

parzen_app <- function() {
  minutes <- data.frame(minutes = c(lesson_data("parzen")$minutes, 0.6, 3, 6.3))
  list(
    sliders = list(
      shiny::sliderInput("bandwidth", "Bandwidth h (minutes)", 0.02, 1.5, 1, 0.02, ticks = FALSE),
      shiny::sliderInput("threshold", "Density threshold t", 0.005, 0.3, 0.04, 0.005, ticks = FALSE)
    ),
    task = paste(
      "Eruptions of 0.6, 3 and 6.3 minutes were added, and are drawn larger. Which bandwidths flag",
      "all three, and few others? Each row is judged without its own bump, so its density is a",
      "little below the curve."
    ),
    state = function(input) {
      fit <- set_cutoff(parzen(minutes, input$bandwidth), density = input$threshold)
      flags <- is_flagged(fit)
      list(
        plot = list(fit, label = 0, xlim = c(0, 7), cex = rep(c(0.8, 2.2), c(200, 3))),
        reading = sprintf(
          "Flagged: %d of the 3 added eruptions, and %d of the 200 others.",
          sum(flags[201:203]),
          sum(flags[1:200])
        )
      )
    }
  )
}
