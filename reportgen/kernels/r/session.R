# The state that lasts from chunk to chunk: options, variables and random numbers.

state <- new.env()
state$folder <- home # in which code starts

begin <- function(seed, digits) {
  set.seed(seed)
  Sys.unsetenv("R_ENABLE_JIT")
  state$size <- list(width = 7, height = 7)
  options(digits = digits, width = 80, device = function(...) open_recorder())
  attach(stand_ins, name = "reportgen", warn.conflicts = FALSE)
}

refuse <- function(message) stop(errorCondition(message, class = "reportgen_refusal"))
refuse_quit <- function(...) refuse("the code calls quit(), which would end the build")
refuse_input <- function(...) refuse("the code asks for keyboard input, as readline() does")

# Our requests arrive on standard input, so code that read it would wait for ever.
stand_ins <- list(
  q = refuse_quit,
  quit = refuse_quit,
  readline = refuse_input,
  readLines = function(con = stdin(), ...) {
    source <- if (inherits(con, "connection")) summary(con)$description else con
    if (identical(source, "stdin")) refuse_input()
    base::readLines(con, ...)
  }
)

define <- function(name, value) assign(name, value, envir = globalenv())

snapshot <- function() {
  state$snapshot <- as.list(globalenv())
  as.list(names(state$snapshot))
}

changed <- function() {
  as.list(Filter(function(name) !identical(get(name, globalenv()), state$snapshot[[name]]), ls(globalenv())))
}

recover_variable <- function(name, into) define(into, state$snapshot[[name]])

random_state <- function() get0(".Random.seed", globalenv(), inherits = FALSE)

save_random_state <- function() state$saved <- c(list(random_state()), state$saved)

restore_random_state <- function() {
  define(".Random.seed", state$saved[[1]])
  state$saved <- state$saved[-1]
}

# After rm(list = ls(all.names = TRUE)), R would seed itself from the clock.
keep_seeded <- function() {
  if (is.null(random_state())) define(".Random.seed", state$random) else state$random <- random_state()
}

versions <- function() {
  attached <- sort(setdiff(.packages(), c("base", "methods", getOption("defaultPackages"))), method = "radix")
  found <- vapply(attached, function(name) unname(getNamespaceVersion(name)), "")
  c(list(R = as.character(getRversion())), as.list(found))
}
