render_template <- function(template, ...) {
  skip_on_cran()
  skip_if_not_installed("rmarkdown")
  skip_if_not(rmarkdown::pandoc_available())
  folder <- withr::local_tempdir()
  source <- file.path(folder, "draft.Rmd")
  rmarkdown::draft(source, template, "oddpoint", edit = FALSE)
  output <- rmarkdown::render(source, "html_document", ..., quiet = TRUE, envir = new.env())
  lines <- readLines(output, encoding = "UTF-8")
  # Without the head and the embedded pictures.
  body <- lines[-seq_len(match("<body>", lines))]
  paste(body[nchar(body) < 2000], collapse = " ")
}

test_that("both templates render, with no progress output", {
  withr::local_options(oddpoint.progress = TRUE, cli.progress_show_after = 0)
  expect_match(render_template("coursework"), "RANSAC regression")
  report <- render_template("outlier-report", params = list(data = quakes[rep(1:1000, 8), ]))
  expect_match(report, "The data has 8,000 rows")
  expect_false(grepl("Measuring angles", report))
})

test_that("names stay text in the report", {
  data <- stats::setNames(trees, c("<i>tag</i>", "a | *b*", "`c` $d$"))
  data[c("Ozone (ppb)", "log[gdp]")] <- list(sin(1:31), cos(1:31))
  data[3, ] <- c(600, 900, 900, 700, 800)
  report <- render_template("outlier-report", params = list(data = data))
  for (shown in c("&lt;i&gt;tag&lt;/i&gt;", "a | *b*", "`c` $d$", "Ozone (ppb)", "log[gdp]")) {
    expect_match(report, shown, fixed = TRUE)
  }
})
