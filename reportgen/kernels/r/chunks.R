# Runs a chunk with the evaluate package, and lists what each statement did.

# Returns steps: runs of lines that end with a statement, each with its events in order.
run_chunk <- function(lines, id, allow_error, size, digits, tables) {
  statements <- tryCatch(parse(text = lines, keep.source = TRUE), error = identity)
  if (inherits(statements, "error")) return(list(unparsed_step(statements, lines, id)))
  steps <- steps_of(statements, length(lines))
  if (length(statements) == 0) return(steps)

  # R starts with its compiler off, since compiling our own code would take longer than a short handout runs.
  # A lesson's functions are called only a few times, unless it has a loop. An author's may be called often.
  worth_compiling <- c("for", "while", "repeat", if (!is.null(knitting$label)) "function")
  if (any(worth_compiling %in% all.names(statements))) compiler::enableJIT(3)
  if (!is.null(digits)) {
    usual <- options(digits = digits)
    on.exit(options(usual))
  }
  # For an author's chunk the recorder is open already, and stays so until knitr's hooks have run.
  state$size <- size
  state$tables <- tables
  if (is.null(state$recorder)) {
    open_recorder()
    on.exit(close_recorder(), add = TRUE)
  }
  events <- capture(lines, id, vapply(steps, `[[`, 0L, "first"), allow_error, size)
  # We reset par() and the folder after each chunk. The epilogue is the code that does so in a script.
  steps[[length(steps)]]$epilogue <- paste(collapse = "", c(
    if (any(c("par", "layout") %in% all.names(statements))) par_reset(size),
    if (getwd() != state$folder) sprintf("setwd(%s)\n", deparse(way_home()))
  ))
  at <- vapply(events, `[[`, 0L, "step")
  for (i in unique(at)) {
    steps[[i]]$events <- lapply(events[at == i], function(event) {
      if (event$kind == "plot") plot_event(event$plot, size) else event
    })
  }
  steps
}

new_step <- function(first, last, events = list(), parsed = TRUE) {
  list(first = first, last = last, events = events, parsed = parsed, epilogue = "")
}

# Statements that share a line are one step, as they are for evaluate.
steps_of <- function(statements, line_count) {
  if (length(statements) == 0) return(list(new_step(1L, line_count)))
  first <- vapply(attr(statements, "srcref"), `[`, 0L, 7)
  last <- vapply(attr(statements, "srcref"), `[`, 0L, 8)
  is_apart <- first[-1] != last[-length(last)]
  Map(new_step, first[c(TRUE, is_apart)], c(last[c(is_apart, FALSE)], line_count))
}

# Not every syntax error names its line, so find the shortest start of the chunk that has the same one.
unparsed_step <- function(error, lines, id) {
  complaint <- function(n) tryCatch(parse(text = lines[1:n], keep.source = TRUE), error = conditionMessage)
  line <- Position(function(n) identical(complaint(n), conditionMessage(error)), seq_along(lines))
  message <- sub("^<text>:[0-9]+:[0-9]+: ", "", strsplit(conditionMessage(error), "\n")[[1]][1])
  new_step(line, length(lines), list(error_event(simpleError(message), list(list(id, line)))), parsed = FALSE)
}

# The relative path from the current directory back to the one in which the chunk began.
way_home <- function() {
  parts <- lapply(c(getwd(), state$folder), function(path) strsplit(path, "/", fixed = TRUE)[[1]])
  common <- seq_len(min(lengths(parts)))
  shared <- seq_len(sum(cumprod(parts[[1]][common] == parts[[2]][common])))
  paste(c(rep("..", length(parts[[1]][-shared])), parts[[2]][-shared]), collapse = "/")
}

capture <- function(lines, id, first_lines, allow_error, size) {
  events <- list()
  step <- 0L
  last_plot <- 0
  frames <- list()
  add <- function(event) {
    events[[length(events) + 1]] <<- c(event, step = step)
    invisible()
  }
  add_error <- function(error, frames) add(error_event(error, c(list(list(id, first_lines[step])), frames)))
  handler <- evaluate::new_output_handler(
    source = function(source) {
      if (any(grepl("^\\s*[^#[:space:]]", strsplit(source$src, "\n", fixed = TRUE)[[1]]))) {
        step <<- step + 1L
        signal(first_lines[step])
        keep_seeded()
        if (is.null(grDevices::dev.list())) open_recorder()
      }
      source
    },
    text = function(text) add(list(kind = "text", text = text)),
    message = function(message) add(list(kind = "message", text = toString(conditionMessage(message)))),
    warning = function(warning) add(list(kind = "warning", text = condition_text("Warning", warning))),
    error = function(error) if (allow_error) add_error(error, list()),
    graphics = function(plot) {
      # Loading grid, as ggplot2 does, changes the record of a plot although nothing is drawn.
      if (last_plot && identical(plot[[1]], events[[last_plot]]$plot[[1]])) return()
      if (!isTRUE(state$every_plot) && last_plot && extends(plot, events[[last_plot]]$plot)) events[[last_plot]] <<- NULL
      add(list(kind = "plot", plot = plot))
      last_plot <<- length(events)
    },
    value = function(value) {
      for (event in show_value(value)) add(event)
      invisible()
    }
  )
  # Left to catch errors itself, evaluate 0.20 passes over a stack overflow in silence.
  tryCatch(
    withCallingHandlers(
      evaluate::evaluate(
        paste(lines, collapse = "\n"), globalenv(),
        stop_on_error = if (allow_error) 0L else 2L, new_device = FALSE,
        output_handler = handler, filename = sprintf("<chunk %d>", id)
      ),
      error = function(error) frames <<- author_frames()
    ),
    error = function(error) add_error(error, frames)
  )
  keep_seeded()
  events
}

# Prints a visible value or, where knitr would not just print it, returns its events.
show_value <- function(value) {
  if (inherits(value, "htmlwidget")) return(list(widget_event(value, state$size)))
  if (state$tables && is_plain_table(value)) return(list(table_event(value)))
  if (inherits(value, "knit_image_paths")) {
    return(lapply(as.character(value), function(file) {
      if (grepl("^https?://", file)) return(list(kind = "markdown", text = sprintf("\n![](<%s>)\n", file)))
      list(kind = "image", file = normalizePath(file, mustWork = FALSE))
    }))
  }
  is_html <- inherits(value, c("html", "shiny.tag", "shiny.tag.list")) ||
    (inherits(value, "knitr_kable") && identical(attr(value, "format"), "html"))
  if (is_html) return(list(list(kind = "html", text = paste(as.character(value), collapse = "\n"))))
  if (!inherits(value, "knit_asis")) {
    printer <- if (isS4(value)) methods::show else print
    if (is_for_knitr(value)) printer <- knitr::knit_print
    value <- eval(quote(print(x)), list(print = printer, x = value), globalenv())
  }
  if (inherits(value, "knit_asis")) list(list(kind = "markdown", text = paste(value, collapse = "\n")))
}

# That knitr is loaded is not reason enough, since a spare process loads it before its document is known.
is_for_knitr <- function(value) {
  isNamespaceLoaded("knitr") &&
    (!is.null(knitting$own) || inherits(value, "knitr_kable") || length(getNamespaceUsers("knitr")) > 0)
}

condition_text <- function(kind, condition) {
  call <- conditionCall(condition)
  call <- if (!is.null(call)) deparse(call, nlines = 1)
  # A condition at the top level names the call by which evaluate, or we, ran the code.
  is_authors <- length(call) && !grepl("^(base::)?eval\\((expr|base::|parse\\(text = code)", call)
  place <- if (is_authors) paste0(" in ", trimws(call))
  paste0(kind, place, ": ", paste(conditionMessage(condition), collapse = "\n"))
}

# The (chunk, line) of each call under way that the author typed.
author_frames <- function() {
  frames <- lapply(sys.calls(), function(call) {
    place <- attr(call, "srcref")
    file <- attr(place, "srcfile")$filename
    if (length(file) && grepl("^<chunk [0-9]+>$", file)) list(as.integer(gsub("\\D", "", file)), place[7])
  })
  unique(Filter(length, frames))
}

error_event <- function(error, frames = list()) {
  refused <- inherits(error, "reportgen_refusal")
  text <- if (refused) conditionMessage(error) else condition_text("Error", error)
  names <- if (grepl("could not find function", text)) {
    unlist(lapply(search(), ls))
  } else if (grepl("not found", text)) {
    tables <- Filter(is.data.frame, as.list(globalenv()))
    c(ls(globalenv()), unlist(lapply(tables, names), use.names = FALSE))
  }
  list(kind = "error", text = text, refused = refused, frames = frames, names = as.list(names))
}
