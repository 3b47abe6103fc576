# Recorded plots as files, and the labels that describe them.

MOST_SVG_BYTES <- 6e5 # about 1,500 points; a heavier plot becomes a PNG
MOST_RECORDED_BYTES <- 1e6 # a recording this large is not even tried as SVG
FAMILY <- "serif" # as on the page

open_png <- function(file, size, dpi) {
  type <- if (has_cairo()) list(type = "cairo", family = FAMILY)
  do.call(grDevices::png, c(list(file, size$width, size$height, units = "in", res = dpi), type))
}

# On macOS, R claims to have cairo even where the libraries that it needs are missing.
has_cairo <- function() {
  if (is.null(state$cairo)) {
    state$cairo <- capabilities("cairo") && tryCatch(
      {
        grDevices::svg(tempfile())
        grDevices::dev.off()
        TRUE
      },
      condition = function(problem) FALSE
    )
  }
  state$cairo
}

# The device that code draws on has the fonts of the final one, so that a legend's box fits its text.
# It is also R's default device. evaluate watches one device number, and closing the old recorder frees
# that number for the new one, so plots made after dev.off() or dev.new() are seen.
open_recorder <- function() {
  close_recorder()
  if (has_cairo()) {
    open_png(file.path(exchange, "recorder.png"), state$size, 72)
  } else {
    grDevices::pdf(NULL, state$size$width, state$size$height)
  }
  grDevices::dev.control(displaylist = "enable")
  state$recorder <- grDevices::dev.cur()
}

close_recorder <- function() {
  if (isTRUE(state$recorder %in% grDevices::dev.list())) grDevices::dev.off(state$recorder)
  state$recorder <- NULL
}

# The call that takes back the graphical parameters that code has set, or nothing if it has set none.
par_reset <- function(size) {
  if (is.null(grDevices::dev.list())) return(NULL)
  now <- graphics::par(no.readonly = TRUE)
  current <- grDevices::dev.cur()
  grDevices::pdf(NULL, size$width, size$height)
  usual <- graphics::par(no.readonly = TRUE)
  grDevices::dev.off()
  grDevices::dev.set(current)
  # These follow from the others or from the last plot, or differ from one device to another.
  derived <- c("bg", "cxy", "fig", "fin", "mai", "mfcol", "mfg", "new", "omd", "omi", "pin", "plt", "ps", "usr")
  names <- setdiff(names(usual), c(derived, "xaxp", "xlog", "yaxp", "ylog"))
  changed <- usual[Filter(function(name) !isTRUE(all.equal(now[[name]], usual[[name]])), names)]
  values <- lapply(changed, deparse, control = NULL)
  if (length(changed)) sprintf("par(%s)\n", paste(names(values), "=", values, collapse = ", "))
}

# Whether `later` is `earlier` with lines, a legend or the like added.
extends <- function(later, earlier) {
  steps <- as.list(earlier[[1]])
  length(later[[1]]) > length(steps) && identical(as.list(later[[1]])[seq_along(steps)], steps)
}

# Cairo writes an axis's negative numbers with hyphens. Its ticks are known only once it is being drawn.
with_true_minus <- function(plot) {
  for (i in seq_along(plot[[1]])) {
    call <- as.list(plot[[1]][[i]][[2]])
    is_axis <- length(call) > 4 && is.list(call[[1]]) && identical(call[[1]]$name, "C_axis")
    if (is_axis && (is.null(call[[4]]) || isTRUE(call[[4]]))) {
      plot[[1]][[i]] <- pairlist(deferring(), pairlist(quote(draw_axis(call)), list(call = call), environment()))
    }
  }
  plot
}

# `call` is the routine, then the side, the ticks' places, their labels, whether to draw them, and the rest.
draw_axis <- function(call) {
  at <- do.call(.External.graphics, replace(call, 4:5, FALSE), quote = TRUE)
  if (any(at < 0, na.rm = TRUE) && all(is.finite(at))) {
    call[3:4] <- list(at, chartr("-", "\u2212", format(at, digits = 7, trim = TRUE)))
  }
  do.call(.External.graphics, call, quote = TRUE)
}

# The routine by which a recorded plot runs R code while it is drawn. It can only be taken from a recording.
deferring <- function() {
  if (is.null(state$deferring)) {
    grDevices::pdf(NULL)
    on.exit(grDevices::dev.off())
    grDevices::dev.control("enable")
    grDevices::recordGraphics(NULL, list(), baseenv())
    state$deferring <- grDevices::recordPlot()[[1]][[1]][[1]]
  }
  state$deferring
}

plot_event <- function(plot, size) {
  drawn <- with_true_minus(plot)
  replay <- function() {
    on.exit(grDevices::dev.off())
    suppressMessages(suppressWarnings(grDevices::replayPlot(drawn)))
  }
  file <- tempfile(fileext = ".svg")
  if (has_cairo() && utils::object.size(plot[[1]]) < MOST_RECORDED_BYTES) {
    grDevices::svg(file, size$width, size$height, family = FAMILY)
    replay()
  }
  if (!file.exists(file) || file.size(file) > MOST_SVG_BYTES) {
    file <- tempfile(fileext = ".png")
    open_png(file, size, size$dpi)
    replay()
  }
  list(kind = "plot", file = file, width = size$width, labels = plot_labels(plot))
}

# Returns a plot's title, x label and y label, any of which may be empty.
plot_labels <- function(plot) {
  calls <- lapply(unname(as.list(plot[[1]])), function(step) unname(as.list(step[[2]])))
  titles <- Filter(function(call) is.list(call[[1]]) && identical(call[[1]]$name, "C_title"), calls)
  grobs <- lapply(calls, function(call) if (length(call) > 1 && is.list(call[[2]])) call[[2]][["x"]])
  grobs <- Filter(function(grob) inherits(grob, "grob"), grobs)
  c(
    lapply(titles, function(call) lapply(call[c(2, 4, 5)], label_text)),
    list(lapply(c("^title$|[.]main$", "^xlab|[.]xlab$", "^ylab|[.]ylab$"), grob_text, grobs))
  )
}

# ggplot2 draws one table whose cells are named; lattice draws a named grob for each label.
grob_text <- function(pattern, grobs) {
  named <- function(grob) {
    if (inherits(grob, "gtable")) return(grob$grobs[grepl(pattern, grob$layout$name)])
    list(grob)[grepl(pattern, grob$name)]
  }
  text_in <- function(part) c(label_text(part[["label"]]), unlist(lapply(part[["children"]], text_in)))
  trimws(paste(unlist(lapply(do.call(c, lapply(grobs, named)), text_in)), collapse = " "))
}

label_text <- function(label) {
  if (is.list(label) && length(label)) label <- label[[1]] # the rest is its size and colour
  paste(if (is.call(label)) deparse(label) else as.character(label), collapse = " ")
}
