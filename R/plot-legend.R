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
