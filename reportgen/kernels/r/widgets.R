# An htmlwidget, such as plotly's or DT's, as a frame that holds its scripts and styles.

widget_event <- function(widget, size) {
  # Its own random name would make each build differ from the last.
  state$widgets <- sum(state$widgets, 1)
  if (is.null(widget$elementId)) widget$elementId <- paste0("widget-", state$widgets)
  if (is.null(widget$width)) widget$width <- "100%"
  if (is.null(widget$height)) widget$height <- round(96 * size$height)
  parts <- htmltools::renderTags(widget)
  needs <- unlist(lapply(htmltools::resolveDependencies(parts$dependencies), dependency_tags))
  page <- paste(c('<!DOCTYPE html><meta charset="utf-8">', needs, parts$head, parts$html), collapse = "\n")
  # A table is as long as its rows make it, so the frame follows what it holds.
  fit <- paste0(
    "const page = this.contentDocument.body; ",
    "new ResizeObserver(() => this.style.height = page.scrollHeight + 24 + 'px').observe(page)"
  )
  frame <- sprintf(
    '<iframe title="Interactive %s" style="width:100%%;border:0" onload="%s" srcdoc="%s"></iframe>',
    class(widget)[1], htmltools::htmlEscape(fit), htmltools::htmlEscape(page, attribute = TRUE)
  )
  list(kind = "widget", text = frame)
}

dependency_tags <- function(dependency) {
  if (is.null(dependency$src$file)) return(htmltools::renderDependencies(list(dependency), "href"))
  read <- function(name) {
    file <- file.path(dependency$src$file, if (is.list(name)) name$src else name)
    paste(readLines(file, warn = FALSE, encoding = "UTF-8"), collapse = "\n")
  }
  scripts <- if (is.null(names(dependency$script))) dependency$script else list(dependency$script)
  c(
    sprintf("<style>%s</style>", vapply(dependency$stylesheet, read, "")),
    sprintf("<script>%s</script>", gsub("</script", "<\\/script", vapply(scripts, read, ""), fixed = TRUE)),
    dependency$head
  )
}
