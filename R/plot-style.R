# The one visual style, and the pieces from which every view is drawn. A `look`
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
  do.call(graphics::title, c(arguments[heading], list(line = line)), quote = TRUE)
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

# Rows of one level are spread a little, by the golden ratio, so that all are seen.
position <- function(x, phase = 0.618034) {
  as.double(x) + if (is.factor(x)) 0.5 * ((seq_along(x) * phase) %% 1 - 0.5) else 0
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
with_panels <- function(layout, look, title, draw) {
  previous <- graphics::par(c("cex", "mar", "mgp"))
  on.exit(graphics::par(previous))
  graphics::par(mar = rep(0, 4), mgp = c(2.2, 0.7, 0))
  graphics::plot.new()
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
    cex = 1.25,
    font = 2,
    xpd = NA
  )
  do.call(draw_legend, c(keys, list(height = 1 - top)))
}

panel_layout <- function(count) {
  across <- if (count == 4) 2 else min(count, 3)
  c(ceiling(count / across), across)
}

# One of `col`, `pch` and `cex`, for these rows.
row_style <- function(look, name, rows, flagged, total) {
  defaults <- list(
    col = c(ink$ordinary, ink$flagged),
    pch = c(16, 17),
    cex = c(0.8, 1) * if (total > 1000) 0.6 else 1
  )
  value <- look$user[[name]] %||% defaults[[name]]
  if (length(value) > 2 && length(value) == total) value[rows] else rep_len(value, 2)[flagged + 1]
}

# `x` and `y` have a value for each input row.
draw_rows <- function(fit, look, x, y, flagged = is_flagged(fit)) {
  x <- position(x)
  y <- position(y, phase = 0.414214)
  rows <- which(is.finite(x) & is.finite(y) & !is.na(flagged))
  worst <- utils::head(worst_first(fit, rows[is_flagged(fit)[rows]]), look$label)
  if (length(rows) > 10000) {
    rows <- rows[!duplicated(pixel_of(x[rows], y[rows]) * 2L + flagged[rows])]
  }
  rows <- rows[order(flagged[rows])]
  style <- function(name) row_style(look, name, rows, flagged[rows], fit$rows)
  graphics::points(
    x[rows],
    y[rows],
    col = style("col"),
    pch = style("pch"),
    cex = style("cex"),
    bg = look$user$bg %||% NA
  )
  if (length(worst) > 0) draw_labels(fit, worst, x, y)
}

pixel_of <- function(x, y) {
  cell <- function(position) as.integer(pmin(pmax(300 * position, -1), 301))
  cell(graphics::grconvertX(x, to = "npc")) * 512L + cell(graphics::grconvertY(y, to = "npc"))
}

# Each name takes the first side of its point that is inside the plot and free.
draw_labels <- function(fit, rows, x, y) {
  labels <- strtrim(row_titles(fit$data, rows), 24)
  across <- graphics::grconvertX(x[rows], to = "inches")
  up <- graphics::grconvertY(y[rows], to = "inches")
  region <- c(
    graphics::grconvertX(0:1, "npc", "inches"),
    graphics::grconvertY(0:1, "npc", "inches")
  )
  height <- 1.5 * graphics::strheight("0", "inches", cex = 0.75)
  taken <- cbind(across, up, 0.07, 0.07)
  is_rug <- all(y == 0, na.rm = TRUE)
  for (i in which(is.finite(across + up))) {
    width <- graphics::strwidth(labels[i], "inches", cex = 0.75) + 0.02
    # Along a rug, the neighbours are all to the left and right.
    centre_x <- across[i] + (if (is_rug) double(4) else c(1, -1, 0, 0)) * (width / 2 + 0.06)
    centre_y <- up[i] + (if (is_rug) 1.4 * 1:4 else c(0, 0, 1, -1)) * (height / 2 + 0.06)
    is_free <- vapply(
      1:4,
      function(side) {
        !any(
          abs(taken[, 1] - centre_x[side]) < (taken[, 3] + width) / 2 &
            abs(taken[, 2] - centre_y[side]) < (taken[, 4] + height) / 2,
          na.rm = TRUE
        )
      },
      NA
    )
    is_inside <- centre_x - width / 2 >= region[1] &
      centre_x + width / 2 <= region[2] &
      centre_y > region[3] &
      centre_y < region[4]
    side <- which(is_free & is_inside)[1]
    if (is.na(side)) {
      next
    }
    taken <- rbind(taken, c(centre_x[side], centre_y[side], width, height))
    graphics::text(
      graphics::grconvertX(centre_x[side], "inches"),
      graphics::grconvertY(centre_y[side], "inches"),
      labels[i],
      cex = 0.75,
      col = ink$dark,
      xpd = NA
    )
  }
}

point_key <- function(text, col, pch) list(text = text, col = col, pch = pch, lty = 0, lwd = 1)

line_key <- function(text, col, lty = 1, lwd = 2) {
  list(text = text, col = col, pch = NA, lty = lty, lwd = lwd)
}

row_keys <- function(fit, look) {
  if (length(look$user[["col"]]) > 2 || length(look$user$pch) > 2) {
    return(NULL)
  }
  style <- function(name) row_style(look, name, NULL, c(FALSE, TRUE), fit$rows)
  point_key(c("ordinary", "outlier"), style("col"), style("pch"))
}

# One line in the top margin, where it cannot cover any data. Above several panels, it
# sits at a `height` that is a share of the figure's.
draw_legend <- function(..., height = NULL) {
  keys <- Filter(length, list(...))
  if (length(keys) == 0) {
    return(invisible())
  }
  field <- function(name) unlist(lapply(keys, function(key) rep_len(key[[name]], length(key$text))))
  region <- if (is.null(height)) "npc" else "nfc"
  show <- function(cex, plot) {
    graphics::legend(
      graphics::grconvertX(0.5, region),
      graphics::grconvertY(height %||% 1, region),
      paste0(field("text"), "    "),
      col = field("col"),
      pch = field("pch"),
      lty = field("lty"),
      lwd = field("lwd"),
      xjust = 0.5,
      yjust = 0.05,
      horiz = TRUE,
      bty = "n",
      xpd = NA,
      cex = cex,
      plot = plot,
      seg.len = 1.5,
      x.intersp = 0.5,
      text.width = NA
    )
  }
  usr <- graphics::par("usr")
  room <- graphics::par(if (is.null(height)) "pin" else "fin")[1]
  needed <- show(0.85, FALSE)$rect$w / abs(usr[2] - usr[1]) * graphics::par("pin")[1]
  # In a very narrow panel it could not be read.
  if (room > 0.6 * needed) show(0.85 * min(1, room / needed), TRUE)
}
