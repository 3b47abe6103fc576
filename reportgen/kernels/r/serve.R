# Answers requests until its input ends. Run as: Rscript serve.R SOURCES EXCHANGE MARK [PACKAGE ...]
#
# All of our code lives below the base namespace, where the author's ls() and rm() do not reach, and
# where a function of theirs called `c` or `paste` masks nothing.
local(envir = new.env(parent = .BaseNamespaceEnv), {
  arguments <- commandArgs(trailingOnly = TRUE)
  exchange <- arguments[2]
  home <- getwd()

  signal <- function(what) {
    if (sink.number(type = "message") == 2) cat(arguments[3], what, "\n", sep = "", file = stderr())
  }

  if (!requireNamespace("evaluate", quietly = TRUE)) {
    signal("no-evaluate")
    quit(status = 1)
  }
  for (locale in c("C.UTF-8", "en_US.UTF-8", ".UTF-8")) {
    if (!l10n_info()[["UTF-8"]]) suppressWarnings(Sys.setlocale("LC_CTYPE", locale))
  }
  for (part in c("values", "session", "plots", "widgets", "chunks", "knitr", "hiding", "recording", "spare")) {
    eval(parse(file.path(arguments[1], paste0(part, ".R")), keep.source = FALSE))
  }
  if (length(arguments) > 3) get_ahead(arguments[-(1:3)])

  # Opened afresh each time, because the author may call closeAllConnections().
  request_is_ready <- function() {
    input <- file("stdin")
    on.exit(close(input))
    length(readLines(input, n = 1)) == 1
  }

  send <- function(reply) {
    writeBin(charToRaw(json(reply)), file.path(exchange, "reply.json"))
    setwd(state$folder)
    sink(type = "message")
    signal("done")
  }

  # Returns what Python passes to resume(), if it ever does.
  serve <- function(outermost = FALSE) {
    ours <- parent.env(environment())
    while (request_is_ready()) {
      request <- parse(file.path(exchange, "request.R"), keep.source = FALSE, encoding = "UTF-8")
      reply <- tryCatch(
        list(value = if (outermost) withRestarts(eval(request, ours), abandon = list) else eval(request, ours)),
        error = function(error) list(error = error_event(error))
      )
      if (inherits(reply$value, "reportgen_answer")) return(reply$value$answer)
      send(reply)
    }
    quit(save = "no")
  }

  resume <- function(answer) structure(list(answer = answer), class = "reportgen_answer")

  # Leaves the requests that are waiting for an answer which will not come.
  abandon <- function() invokeRestart("abandon")

  # Python may make requests of its own before it answers.
  ask_python <- function(question) {
    send(list(question = question))
    serve()
  }

  serve(outermost = TRUE)
})
