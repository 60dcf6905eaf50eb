# A function that sends WebDriver commands to a headless Chromium on this machine.
local_browser <- function(env = parent.frame()) {
  skip_on_cran()
  skip_under_sanitizer()
  for (package in c("shiny", "callr", "curl", "jsonlite", "processx")) {
    skip_if_not_installed(package)
  }
  skip_if(any(Sys.which(c("chromium", "chromedriver")) == ""), "Chromium is not installed")
  port <- parallelly::freePort()
  driver <- processx::process$new("chromedriver", paste0("--port=", port), cleanup_tree = TRUE)
  withr::defer(driver$kill_tree(), env)
  send <- function(path, body) {
    handle <- curl::new_handle(
      postfields = jsonlite::toJSON(body, auto_unbox = TRUE),
      noproxy = "*"
    )
    reply <- curl::curl_fetch_memory(paste0("http://127.0.0.1:", port, "/session", path), handle)
    jsonlite::fromJSON(rawToChar(reply$content))$value
  }
  flags <- c(
    "--headless",
    "--disable-gpu",
    "--disable-background-networking",
    "--disable-component-update",
    "--no-first-run",
    if (Sys.info()[["user"]] == "root") "--no-sandbox"
  )
  options <- list("goog:chromeOptions" = list(binary = unname(Sys.which("chromium")), args = flags))
  session <- eventually(send("", list(capabilities = list(alwaysMatch = options)))$sessionId)
  function(command, ...) send(paste0("/", session, "/", command), list(...))
}

# Tries again until the code gives something.
eventually <- function(code) {
  code <- substitute(code)
  for (attempt in 1:600) {
    value <- tryCatch(eval(code, parent.frame()), error = function(error) NULL)
    if (length(value) > 0) {
      return(value)
    }
    Sys.sleep(0.1)
  }
  stop("It never happened: ", deparse1(code))
}

test_that("each app draws its plot, and follows its sliders in a browser", {
  skip_if_not_really_installed()
  browser <- local_browser()
  run <- function(script) browser("execute/sync", script = script, args = list())
  # The picture's alternative text is the reading, so both have arrived when it matches.
  shown <- function(pattern) {
    eventually(grep(pattern, run("return $('#plot img').attr('alt')"), value = TRUE))
  }
  moves <- list(
    ransac = list(c(trial = 9, threshold = 15), "^In trial 1,", "^In trial 9,.*with 40"),
    abod = list(c(height = 131.5, weight = 28), "rank 1 of 61", "rank [56]\\d of 61"),
    parzen = list(c(bandwidth = 0.2), "[012] of the 3", "3 of the 3")
  )
  for (topic in names(moves)) {
    port <- parallelly::freePort()
    app <- callr::r_bg(
      function(topic, port) shiny::runApp(oddpoint::explore_lesson(topic), port),
      list(topic, port)
    )
    withr::defer(app$kill())
    address <- paste0("http://127.0.0.1:", port)
    eventually(curl::curl_fetch_memory(address, curl::new_handle(noproxy = "*")))
    browser("url", url = address)
    shown(moves[[topic]][[2]])
    sliders <- moves[[topic]][[1]]
    run(paste0(
      "$('#",
      names(sliders),
      "').data('ionRangeSlider').update({from: ",
      sliders,
      "});",
      collapse = ""
    ))
    expect_identical(shown(moves[[topic]][[3]]), run("return $('#reading').text()"))

    # Tab picks the first slider, and Home moves it.
    before <- run("return $('#reading').text()")
    keys <- lapply(c("\ue004", "\ue011"), function(key) {
      list(list(type = "keyDown", value = key), list(type = "keyUp", value = key))
    })
    browser("actions", actions = list(list(type = "key", id = "keys", actions = do.call(c, keys))))
    expect_false(eventually(setdiff(run("return $('#reading').text()"), before)) == "")
    expect_identical(run("return getComputedStyle(document.activeElement).outlineStyle"), "solid")

    for (width in c(375, 1024)) {
      browser(
        "goog/cdp/execute",
        cmd = "Emulation.setDeviceMetricsOverride",
        params = list(width = width, height = 768, deviceScaleFactor = 1, mobile = FALSE)
      )
      fits <- "return Math.abs($('#plot img')[0].naturalWidth - $('#plot').width()) < 2 || null"
      expect_true(eventually(run(fits)))
      expect_identical(run("return $('.shiny-output-error').length"), 0L)
    }
  }
})

test_that("a hand-out shows its formulas with no network", {
  skip_if_not_really_installed()
  browser <- local_browser()
  skip_if_not(rmarkdown::pandoc_available())
  file <- lesson("abod", file.path(withr::local_tempdir(), "lab.Rmd"))
  page <- rmarkdown::render(file, "html_document", quiet = TRUE, envir = new.env())
  offline <- list(offline = TRUE, latency = 0, download_throughput = 0, upload_throughput = 0)
  browser("chromium/network_conditions", network_conditions = offline)
  browser("url", url = paste0("file://", page))
  run <- function(script) browser("execute/sync", script = script, args = list())
  expect_gt(run("return document.querySelector('math').getBoundingClientRect().width"), 50)
  expect_false(grepl("\\langle", run("return document.body.innerText"), fixed = TRUE))
})
