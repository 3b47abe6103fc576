# Hands an author's chunk to knitr, which settles its options, finds its code and applies the author's hooks.
#
# knitr runs no code itself: its `evaluate` hook asks Python to, as for a lesson. What knitr makes of the
# results is Markdown, in which our own hooks have set each result between two marks.

knitting <- new.env()

# Returns whether a knitr that is new enough (it has sew) is installed.
start_knitr <- function(document, defaults, settings) {
  if (!requireNamespace("knitr", quietly = TRUE) || !"sew" %in% getNamespaceExports("knitr")) return(FALSE)
  if (!is.null(knitting$own)) return(TRUE)  # for an earlier chapter, whose options and hooks stay
  inside <- asNamespace("knitr")
  knitting$inside <- inside$.knitEnv
  knitting$inside$input.dir <- home
  inside$knit_concord$set(infile = document)
  options(knitr.in.progress = TRUE, knitr.duplicate.label = "allow")
  knitr::pat_md()
  # As a child, each chunk leaves its options and hooks to the next.
  knitr::opts_knit$set(
    child = TRUE, output.dir = home, progress = FALSE, global.device = TRUE,
    out.format = "markdown", rmarkdown.pandoc.to = "html"
  )
  knitr::opts_chunk$set(error = FALSE, fig.height = 5, fig.path = file.path(exchange, ""))
  knitr::knit_hooks$set(
    source = source_hook, output = text_hook("output"), message = text_hook("message"),
    warning = text_hook("warning"), error = text_hook("error"), plot = plot_hook,
    evaluate = evaluate_hook
  )
  knitr::knit_engines$set(block = block_engine, block2 = block_engine)
  registerS3method("sew", "reportgen_result", sew_result, inside)
  registerS3method("is_low_change", "reportgen_result", function(p1, p2) FALSE, inside)
  knitting$own <- list(
    options = knitr::opts_chunk$get(), hooks = knitr::knit_hooks$get(), engines = knitr::knit_engines$get()
  )
  defaults <- lapply(defaults, as_code)
  knitr::opts_chunk$set(defaults)
  knitr::opts_knit$set(lapply(lapply(settings, as_code), eval, globalenv()))
  knitting$constants <- lapply(Filter(is_constant, defaults), eval, baseenv())
  knitting$depth <- 0
  TRUE
}

# Code may hide a part of the document by its front matter, which R Markdown keeps in rmarkdown::metadata.
give_metadata <- function(metadata) {
  give <- function(...) {
    inside <- asNamespace("rmarkdown")
    unlockBinding("metadata", inside)
    inside$metadata <- metadata
  }
  force(metadata)
  if (isNamespaceLoaded("rmarkdown")) give() else setHook(packageEvent("rmarkdown", "onLoad"), give)
}

# A syntax error is raised when the option is evaluated, and so at its own chunk.
as_code <- function(text) {
  tryCatch(str2lang(text), error = function(error) {
    call("stop", sub("^<text>:[0-9:]+ ", "", conditionMessage(error)), call. = FALSE)
  })
}

# Lets `ref.label`, `<<label>>` and all_labels() find a chunk, even from above it.
know_chunk <- function(label, code, options) {
  options <- c(list(label = label), lapply(options, as_code))
  knitting$choices <- c(knitting$choices, Filter(is.call, options["ref.label"]))
  # An empty chunk stands for the code that another chunk, or read_chunk(), has given its label.
  if (any(grepl("[^ \t]", code))) knitr::knit_code$set(structure(list(structure(code, chunk_opts = options)), names = label))
}

forget_chunks <- function(labels) knitr::knit_code$delete(unlist(labels))

# `options` holds R source. The chunk is knitted empty, so knitr takes the code that is known by its label.
knit_chunk <- function(label, options) {
  given <- lapply(options, as_code)
  old <- base::options(reportgen.given = given)
  on.exit({
    base::options(old)
    close_recorder()
    knitting$label <- state$every_plot <- NULL
  })
  knitting$label <- label
  knitting$options <- NULL
  # Set each time, as code may restore knitr's defaults. Our option hook has to come after the author's.
  knitr::opts_chunk$set(reportgen = TRUE)
  knitr::knit_hooks$set(reportgen = last_hook)
  knitr::opts_hooks$delete("reportgen")
  knitr::opts_hooks$set(reportgen = options_hook)
  names <- encodeString(names(given), quote = '"')
  header <- sprintf(", %1$s = base::eval(base::getOption('reportgen.given')[[%1$s]], base::globalenv())", names)
  # Older knitr takes `code.fold` for `code`, and `filename` for `file`, unless those are there too.
  for (name in setdiff(c("code", "file"), names(given))) {
    if (any(startsWith(as.character(names(given)), name))) header <- c(header, sprintf(", %s = NULL", name))
  }
  header <- paste0("```{r, label = ", encodeString(label, quote = '"'), paste(header, collapse = ""), "}")
  text <- knitr::knit(text = c(header, "```"), envir = globalenv(), quiet = TRUE)
  knitr::opts_knit$restore(knitting$settings)
  settled <- knitting$options
  conditional <- Filter(function(name) is_conditional(name, given, settled), HIDING)
  note_constants(settled$code)
  list(
    text = text, options = reported(settled), conditional = as.list(conditional),
    hooks = as.list(names(authors_hooks())), folder = chunk_folder(), ended = has_ended()
  )
}

# What the author has added to, or changed in, one of knitr's lists.
changed_by_author <- function(kind, now) {
  now <- unclass(now)[names(now) != "reportgen"]
  now[!as.logical(.mapply(identical, list(now, knitting$own[[kind]][names(now)]), NULL))]
}

reported <- function(options) {
  given <- c(names(getOption("reportgen.given")), names(changed_by_author("options", options)))
  options <- Filter(Negate(is.null), unclass(options)[names(options) %in% given])
  options[c("code", "params.src", "reportgen")] <- NULL
  lapply(options, function(value) if (is.atomic(value)) plain(value) else "(not a plain value)")
}

options_hook <- function(options) {
  aliases <- knitr::opts_knit$get("aliases")
  for (alias in intersect(names(aliases), names(options))) options[[aliases[[alias]]]] <- options[[alias]]
  # Any other chunk is one that the author's code knits itself, as with knit_child().
  is_ours <- knitting$depth == 0 && identical(options$label, knitting$label)
  if (is_ours) knitting$options <- unclass(options)
  options$reportgen <- list(marked = is_ours, engine = tolower(options$engine), options = reported(options))
  if (options$reportgen$engine %in% c("r", "python")) {
    options$engine <- "R"
    # Opened now, because a hook of the author's may call par().
    state$size <- figure_size(options)
    state$every_plot <- !identical(options$fig.keep, "high")
    open_recorder()
  }
  # These would leave files beside the document, or show other code than runs.
  options[c("cache", "tidy", "dev", "animation.hook")] <- list(FALSE, FALSE, "png", NULL)
  options
}

figure_size <- function(options) {
  size <- as.numeric(c(options$fig.width[1], options$fig.height[1]))
  if (length(options$fig.dim) == 2) size <- as.numeric(options$fig.dim)
  if (is.null(options$fig.dim) && is.numeric(options$fig.asp)) size[2] <- size[1] * options$fig.asp
  if (length(size) < 2 || anyNA(size) || any(size <= 0 | size > 50)) size <- c(7, 5) # Python will say what is wrong
  list(width = size[1], height = size[2])
}

last_hook <- function(before, options) {
  if (before || !options$reportgen$marked) return(NULL)
  knitting$settings <- knitr::opts_knit$get() # saved here, because knit() resets them as it returns
  for (name in knitr::opts_knit$get("eval.after")) {
    knitting$options[[name]] <- if (!is.language(options[[name]])) options[[name]]
  }
  NULL
}

evaluate_hook <- function(code, ...) {
  options <- knitr::opts_current$get()
  code <- paste(code, collapse = "\n")
  outer <- state$folder
  state$folder <- getwd()
  knitting$depth <- knitting$depth + 1
  on.exit({
    state$folder <- outer
    knitting$depth <- knitting$depth - 1
  })
  results <- ask_python(c(options$reportgen, code = code, folder = getwd()))
  ends <- unlist(lapply(results, `[[`, "ends_at"))
  sources <- split_source(code, options$reportgen$engine, ends)
  do.call(c, lapply(results, function(result) {
    switch(result$kind,
      # Code that is not shown leaves a mark in its place, so that a hook can hide it from the script too.
      code = c(
        if (!isTRUE(options$echo)) list(new_result(result)),
        lapply(sources[[match(result$ends_at, ends)]], function(src) structure(list(src = src), class = "source"))
      ),
      output = list(result$text),
      markdown = list(knitr::asis_output(marked(result$text, options))),
      figure = list(new_result(result, "knit_other_plot")),
      record = list(new_result(result)),
      list(new_result(c(result, message = paste0(result$text, "\n")), c(result$kind, "condition")))
    )
  }))
}

# Splits code into the statements and comments that `echo = 2:3` counts, and groups them into runs.
# `ends` gives the last line of each run, counting only lines that are not blank.
split_source <- function(code, engine, ends) {
  sources <- paste0(strsplit(code, "\n", fixed = TRUE)[[1]], "\n")
  if (engine == "r") sources <- tryCatch(as.character(evaluate::parse_all(code)$src), error = function(e) sources)
  counts <- vapply(strsplit(sources, "\n", fixed = TRUE), function(lines) sum(grepl("[^ \t]", lines)), 0)
  run <- pmin(findInterval(cumsum(counts) + (counts == 0) / 2, ends, left.open = TRUE) + 1, length(ends))
  split(sources, factor(run, seq_along(ends)))
}

new_result <- function(result, class = NULL) structure(result, class = c("reportgen_result", class))

sew_result <- function(x, options, ...) {
  switch(x$kind,
    code = ,
    record = if (options$reportgen$marked) marked(x$id, options, "record") else x$text,
    figure = knitr::knit_hooks$get("plot")(x$text, replace(options, "fig.cur", x$id)),
    knitr::knit_hooks$get(x$kind)(x$message, options)
  )
}

marked <- function(text, options, kind = "markdown") {
  if (isTRUE(options$reportgen$marked)) paste0("\001", kind, "\002", text, "\003") else text
}

# A code block as knitr writes one, since an author's hook may go on to edit it.
fenced <- function(lines, language = "") {
  text <- sub("\n+$", "", paste(lines, collapse = "\n"))
  fence <- strrep("`", max(2, attr(gregexpr("`+", text)[[1]], "match.length")) + 1)
  paste0("\n\n", fence, language, "\n", text, "\n", fence, "\n\n")
}

source_hook <- function(x, options) {
  block <- fenced(x, options$reportgen$engine)
  if (options$engine == "R") marked(block, options, "source") else block
}

text_hook <- function(kind) {
  function(x, options) {
    if (kind == "output" && identical(options$results, "asis")) return(x)
    lines <- unlist(strsplit(paste(x, collapse = "\n"), "\n", fixed = TRUE))
    if (kind == "output" && isTRUE(nzchar(options$comment, keepNA = TRUE))) {
      commented <- startsWith(lines, options$comment)
      lines[commented] <- substring(lines[commented], nchar(options$comment) + 2)
    }
    marked(fenced(lines), options, kind)
  }
}

plot_hook <- function(x, options) {
  caption <- if (!options$reportgen$marked && is.character(options$fig.cap)) options$fig.cap[1] else ""
  sprintf("\n\n![%s](<%s>)\n\n", caption, x)
}

# knitr's own engines for these blocks need pandoc, or write LaTeX for bookdown to take out again.
block_engine <- function(options) {
  if (isFALSE(options$echo)) return("")
  text <- paste(options$code, collapse = "\n")
  if (is.null(options$type)) text else sprintf("\n::: {.%s}\n%s\n:::\n", options$type[1], text)
}

# The value of `r code` in the text.
knit_value <- function(code) {
  setwd(chunk_folder())
  result <- evaluate_quietly(code)
  value <- if (result$visible) result$value
  hook <- authors_hooks()[["inline"]]
  if (inherits(value, "knitr_kable")) value <- knitr::knit_print(value)
  is_markdown <- is.character(value) && inherits(value, c("knit_asis", "AsIs", "html"))
  if (!is.null(hook) && length(value)) {
    value <- paste(hook(value), collapse = "")
    is_markdown <- TRUE
  }
  list(value = plain(value), markdown = is_markdown, ended = has_ended())
}

has_ended <- function() !is.null(knitting$inside$terminate)

# The chunk that names a child document lends its options to the child's chunks.
enter_child <- function(folder, options) {
  given <- lapply(options, as_code)
  lent <- lapply(given, eval, globalenv())
  before <- list(
    folder = knitting$inside$input.dir, constants = knitting$constants,
    options = knitr::opts_chunk$get()[names(lent)], lent = lent
  )
  knitting$children <- c(list(before), knitting$children)
  knitting$inside$input.dir <- folder
  knitr::opts_chunk$set(lent)
  knitting$constants[names(lent)] <- Map(function(code, value) if (is_constant(code)) value, given, lent)
}

# Returns whether the whole document has ended.
leave_child <- function() {
  before <- knitting$children[[1]]
  knitting$children <- knitting$children[-1]
  knitting$inside$input.dir <- before$folder
  for (i in seq_along(before$lent)) {
    name <- names(before$lent)[i]
    if (identical(before$lent[[i]], knitr::opts_chunk$get(name))) {
      knitr::opts_chunk$set(structure(before$options[i], names = name))
      knitting$constants[name] <- list(before$constants[[name]])
    }
  }
  if (isFALSE(knitting$inside$terminate_fully)) knitting$inside$terminate <- NULL
  has_ended()
}

chunk_folder <- function() {
  root <- knitr::opts_knit$get("root.dir")
  normalizePath(if (is.null(root)) knitting$inside$input.dir else root, mustWork = FALSE)
}
