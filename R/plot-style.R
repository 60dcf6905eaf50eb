# The one visual style, and the frames and panels in which every view is drawn. A `look`
# holds the arguments of plot(), with the graphical ones in `user`.

# Colours from Okabe and Ito's palette.
ink <- list(
  ordinary = "#7F8B96",
  flagged = "#D55E00",
  fit = "#0072B2",
  band = "#DCEBF5",
  dark = "#333333",
  faint = "#E4E4E4",
  series = c("#0072B2", "#009E73", "#CC79A7", "#E69F00", "#56B4E9"),
  shapes = c(16, 15, 18, 8, 3, 2, 1, 0, 4)
)

# An empty plot around `x` and `y`. The user's arguments win over those in `...`.
draw_frame <- function(look, x, y, ...) {
  defaults <- list(xlim = axis_range(x), ylim = axis_range(y), bty = "l", cex.main = 1.1, ...)
  labelled <- which(c(is.object(x), is.object(y)))
  defaults[c("xaxt", "yaxt")[labelled]] <- "n"
  user <- look$user[setdiff(names(look$user), c("col", "pch", "cex", "bg", "lty", "lwd"))]
  arguments <- c(defaults[setdiff(names(defaults), names(user))], user)
  heading <- grepl("main$", names(arguments))
  if (!is.null(look$next_panel)) {
    look$next_panel()
  }
  do.call(
    graphics::plot.default,
    c(list(x = NA, y = NA, type = "n"), arguments[!heading]),
    quote = TRUE
  )
  for (side in setdiff(labelled, which(c("xaxt", "yaxt") %in% names(user)))) {
    draw_axis(list(x, y)[[side]], side)
  }
  # The title sits above the legend, which sits above the data.
  line <- max(if (is.null(look$next_panel)) graphics::par("mar")[3] - 1.7, 0.4)
  room <- if (is.null(look$next_panel)) {
    0.9 * graphics::par("fin")[1]
  } else {
    1.2 * graphics::par("pin")[1]
  }
  arguments$cex.main <- fitting_cex(arguments[["main"]], room, arguments$cex.main)
  do.call(graphics::title, c(arguments[heading], list(line = line)), quote = TRUE)
}

# Text shrinks from `cex` until it fits in this many inches.
fitting_cex <- function(text, room, cex) {
  min(cex, 0.95 * room / max(graphics::strwidth(text %||% "", "inches", font = 2)))
}

axis_range <- function(x) if (is.factor(x)) c(0.5, nlevels(x) + 0.5) else finite_range(as.double(x))

# Levels by name, and dates as dates.
draw_axis <- function(x, side) {
  if (is.factor(x)) {
    graphics::axis(side, seq_len(nlevels(x)), strtrim(levels(x), 16), gap.axis = 0.25)
  } else {
    graphics::Axis(if (inherits(x, c("Date", "POSIXt"))) x else as.double(x), side = side)
  }
}

# Rows of one level are spread a little, so that all are seen. `...` goes to irregular_steps().
position <- function(x, ...) {
  as.double(x) + if (is.factor(x)) 0.5 * (irregular_steps(length(x), ...) - 0.5) else 0
}

finite_range <- function(x) {
  if (!any(is.finite(x))) {
    return(0:1)
  }
  ends <- range(x[is.finite(x)])
  # An axis cannot resolve a range that is lost in rounding.
  if (diff(ends) < 1e-12 * abs(ends[1])) ends + c(-1e-6, 1e-6) * abs(ends[1]) else ends
}

# Draws panels in a `layout` of rows and columns, under one title and legend. R cannot
# report the user's own layout(), and so could not restore it. The panels therefore share one
# figure of it, and each is placed by its margins.
with_panels <- function(layout, look, title, draw) redrawn(draw_panels, layout, look, title, draw)

# Calls draw(...) now, and again whenever the device changes its size.
at_each_size <- function(draw, ...) {
  parts <- list(draw = draw, arguments = list(...))
  grDevices::recordGraphics(do.call(parts$draw, parts$arguments), list(parts = parts), baseenv())
}

# The same in a new figure with no margins.
redrawn <- function(draw, ...) {
  previous <- graphics::par(mar = rep(0, 4))
  on.exit(graphics::par(previous))
  graphics::plot.new()
  at_each_size(draw, ...)
}

draw_panels <- function(layout, look, title, draw) {
  previous <- graphics::par(c("cex", "mar", "mgp"))
  on.exit(graphics::par(previous))
  graphics::par(mgp = c(2.2, 0.7, 0))
  figure <- graphics::par("fin")
  # Text shrinks until each panel is nine lines wide and high.
  line <- min(0.85 * previous$cex * graphics::par("cin")[2], figure / (9 * rev(layout) + c(0, 3.4)))
  graphics::par(cex = line / graphics::par("cin")[2])
  cell <- (figure - c(0, 3.4 * line)) / rev(layout)
  drawn <- 0
  look$next_panel <- function() {
    before <- c(drawn %% layout[2], drawn %/% layout[2])
    after <- rev(layout) - before - 1
    others <- c(after[2], before[1], before[2], after[1]) * cell[c(2, 1, 2, 1)]
    graphics::par(mai = others + line * c(3.6, 3.6, 1.8 + 3.4, 0.8), new = TRUE)
    drawn <<- drawn + 1
  }
  main <- look$user[["main"]] %||% title
  look$user[["main"]] <- NULL
  keys <- draw(look)
  top <- 3.4 * line / figure[2]
  graphics::text(
    graphics::grconvertX(0.5, "nfc"),
    graphics::grconvertY(1 - 0.3 * top, "nfc"),
    main,
    cex = fitting_cex(main, figure[1], 1.25),
    font = 2,
    xpd = NA
  )
  do.call(draw_legend, c(keys, list(height = 1 - top)))
}

panel_layout <- function(count) {
  across <- if (count == 4) 2 else min(count, 3)
  c(ceiling(count / across), across)
}
