# Tells an option that the author typed as a constant from one that a condition or a hook has set.
#
# Code that `echo = FALSE` hides belongs in the script. Code that `echo = params$solutions` hides does not.

# The options by which a chunk, or a part of it, is left off the page.
HIDING <- c("echo", "include", "output", "results", "fig.show", "fig.keep")

is_constant <- function(code) all(all.names(code) %in% c("c", "-", ":", "(", "T", "F"))

# Whether the option hides something, and got its value from a condition or a hook.
# `given` holds the options in the chunk's header, as code, and `settled` the values that knitr came to.
is_conditional <- function(name, given, settled) {
  value <- settled[[name]]
  shows_all <- isTRUE(value) || is.null(value) || (is.character(value) && !any(value %in% c("hide", "none")))
  if (shows_all) return(FALSE)
  # If only some statements are shown, we cannot tell whether a hook has hidden others.
  if (is.numeric(value) && any(c("source", "chunk") %in% names(authors_hooks()))) return(TRUE)
  if (name %in% names(given)) {
    return(!is_constant(given[[name]]) || !identical(eval(given[[name]], baseenv()), value))
  }
  hooks <- authors_option_hooks()
  is_steered <- !is.null(settled$opts.label) || mentioned(name, hooks[names(hooks) %in% names(settled)])
  is_steered || !identical(knitting$constants[[name]], value)
}

# Notes the defaults that the code sets outright, in a statement of their own or of a file that it sources.
note_constants <- function(code, follow = TRUE) {
  if (!any(grepl("opts_chunk|source\\(", code))) return()
  statements <- tryCatch(as.list(parse(text = code, keep.source = FALSE)), error = function(error) list())
  for (call in Filter(is.call, statements)) {
    name <- sub("^knitr::", "", deparse(call[[1]])[1])
    if (name == "opts_chunk$set") {
      given <- as.list(call)[intersect(names(call), HIDING)]
      knitting$constants[names(given)] <- lapply(given, function(code) if (is_constant(code)) eval(code, baseenv()))
    } else if (follow && name == "source" && is.character(call[[2]]) && file.exists(call[[2]])) {
      note_constants(readLines(call[[2]], warn = FALSE), follow = FALSE)
    }
  }
}

authors_hooks <- function() changed_by_author("hooks", knitr::knit_hooks$get())

authors_option_hooks <- function() {
  hooks <- knitr::opts_hooks$get()
  hooks[names(hooks) != "reportgen"]
}

# Those of `names` that mean something to the author's hooks, engines or choices of chunks.
read_by_author <- function(names) {
  hooks <- c(authors_hooks(), authors_option_hooks(), changed_by_author("engines", knitr::knit_engines$get()))
  lines <- grep("opts_current|all_labels", unlist(knitr::knit_code$get()), value = TRUE)
  readers <- c(hooks, knitting$choices, lines, names(knitr::opts_knit$get("aliases")))
  names <- unlist(names)
  as.list(names[names %in% names(hooks) | mentioned(names, readers)])
}

mentioned <- function(names, code) {
  names %in% unlist(strsplit(as.character(unlist(lapply(code, deparse))), "[^[:alnum:]._]+"))
}
