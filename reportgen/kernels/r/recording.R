# Notes what the code reaches outside R, if REPORTGEN_RECORD names a file to note it in.
# Each line holds a kind and, after a tab, a path or a variable's name. publish/workers/recording.py reads them.
local({
  log <- Sys.getenv("REPORTGEN_RECORD")
  if (!nzchar(log)) return()
  noted <- new.env()
  busy <- FALSE

  write_down <- function(kind, paths = "") {
    for (line in paste0(kind, "\t", enc2utf8(paths))) {
      if (is.null(noted[[line]])) cat(line, "\n", sep = "", file = log, append = TRUE)
      noted[[line]] <- TRUE
    }
  }

  note <- function(kind, paths) {
    force(paths)
    if (busy || !is.character(paths)) return()
    busy <<- TRUE
    on.exit(busy <<- FALSE)
    paths <- paths[!is.na(paths) & validEnc(paths) & nzchar(paths) & nchar(paths, "bytes") < 1000]
    for (path in path.expand(sub("^file://", "", paths[!grepl("\n", paths, fixed = TRUE)]))) {
      if (grepl("^[a-z0-9]+://", path)) {
        write_down("network")
        next
      }
      if (!grepl("^([/\\\\]|[A-Za-z]:)", path)) path <- file.path(getwd(), path)
      library <- Find(function(folder) startsWith(paste0(path, "/"), folder), paste0(.libPaths(), "/"))
      if (!is.null(library)) { # a package's description changes whenever it is installed
        package <- sub("/.*", "", substring(path, nchar(library) + 1))
        if (nzchar(package)) write_down("probe", paste0(library, package, "/DESCRIPTION"))
      } else if (!startsWith(path, R.home())) {
        write_down(kind, path)
      }
    }
  }

  # These only ask the system about itself, as packages do when they load.
  inquiring <- c("loadNamespace", "attachNamespace", "Sys.timezone", "Sys.which", "detectCores", "sessionInfo")
  note_program <- function() {
    callers <- vapply(sys.calls(), function(call) deparse(call[[1]], nlines = 1), "")
    if (!any(sub(".*:", "", callers) %in% inquiring)) write_down("program")
  }

  # Packages ask about the terminal and the like, which would make a run in another window look different.
  note_variables <- function(names, caller) {
    if (!environmentName(topenv(caller)) %in% c("R_GlobalEnv", "base")) return()
    if (is.null(names)) names <- "*" # all of them, and any that is set later
    if (is.character(names) && length(names)) write_down("variable", names)
  }
  note_opening <- function(path, mode) {
    note(if (isTRUE(startsWith(mode, "w"))) "write" else if (isTRUE(startsWith(mode, "r"))) "read" else "probe", path)
  }

  begin_with <- function(names, first, package = "base") {
    homes <- list(asNamespace(package))
    if (package != "base" && package %in% .packages()) homes <- c(homes, as.environment(paste0("package:", package)))
    first[[1]] <- eval(first[[1]]) # the function itself, since its name means nothing where it will run
    for (name in names) {
      changed <- get(name, homes[[1]])
      body(changed) <- call("{", first, body(changed))
      for (home in homes) {
        unlockBinding(name, home)
        assign(name, changed, home)
        lockBinding(name, home)
      }
    }
  }

  begin_with(c("file", "gzfile", "bzfile", "xzfile"), quote(note_opening(description, open)))
  # Packages that read a file in compiled code nearly always pass its name through one of these first.
  begin_with(c("path.expand", "normalizePath"), quote(note("probe", path)))
  begin_with(c("file.exists", "file.info"), quote(note("probe", c(...))))
  begin_with("Sys.getenv", quote(note_variables(x, parent.frame())))
  begin_with("readRenviron", quote(note("read", path)))
  begin_with("unzip", quote(note("read", zipfile)), "utils")
  begin_with("untar", quote(note("read", tarfile)), "utils")
  begin_with("dir.exists", quote(note("probe", paths)))
  begin_with("file.access", quote(note("probe", names)))
  begin_with("file.copy", quote(note("read", from)))
  begin_with(c("unz", "url"), quote(note("read", description)))
  begin_with("download.file", quote(note("read", url)), "utils")
  begin_with(c("socketConnection", "curlGetHeaders"), quote(note("network", "any://")))
  begin_with("make.socket", quote(note("network", "any://")), "utils")
  begin_with(c("list.files", "dir", "list.dirs"), quote(note("listing", path)))
  begin_with("Sys.glob", quote(note("listing", paths)))
  begin_with(c("system", "system2", "pipe"), quote(note_program()))
  for (package in loadedNamespaces()) note("probe", find.package(package, quiet = TRUE))

  # These packages do the same in compiled code.
  unseen <- list(
    network = c("curl", "RCurl", "odbc", "RODBC", "RPostgres", "RPostgreSQL", "RMariaDB", "RMySQL"),
    program = c("processx", "sys", "reticulate", "rJava")
  )
  for (kind in names(unseen)) {
    for (package in unseen[[kind]]) setHook(packageEvent(package), local({
      kind <- kind
      function(...) write_down(kind)
    }))
  }
  setHook(packageEvent("fs"), function(...) begin_with("dir_map", quote(note("listing", path)), "fs"))
})
