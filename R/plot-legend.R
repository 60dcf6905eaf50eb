# Legends. A key describes one or more of their entries.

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
  if (length(keys) > 0) {
    at_each_size(fit_legend, keys, height)
  }
}

fit_legend <- function(keys, height) {
  field <- function(name) unlist(lapply(keys, function(key) rep_len(key[[name]], length(key$text))))
  region <- if (is.null(height)) "npc" else "nfc"
  show <- function(cex, plot, lines = 1) {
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
      ncol = ceiling(length(field("text")) / lines),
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
  share <- function(lines) {
    room / (show(0.85, FALSE, lines)$rect$w / abs(usr[2] - usr[1]) * graphics::par("pin")[1])
  }
  # On a narrow screen it takes two lines of smaller text.
  if (share(1) > 0.7) {
    show(0.85 * min(1, share(1)), TRUE)
  } else {
    show(0.85 * min(0.7, share(2)), TRUE, 2)
  }
}
