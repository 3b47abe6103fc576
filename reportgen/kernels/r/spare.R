# For a process that starts before its document is known. spare.py is the other half.

# Does now what the first chunk would otherwise wait for.
get_ahead <- function(packages) {
  for (package in packages) requireNamespace(package, quietly = TRUE)
  if (has_cairo()) {
    file <- tempfile()
    grDevices::svg(file, family = FAMILY)
    evaluate::evaluate("plot(1); summary(lm(dist ~ speed, cars))", new.env(parent = globalenv()), new_device = FALSE)
    grDevices::dev.off()
    unlink(file)
  }
  state$installation <- installation()
}

# The times at which R's settings, its libraries and the packages that it has loaded were last changed.
installation <- function() {
  named <- unlist(strsplit(Sys.getenv(c("R_LIBS", "R_LIBS_USER", "R_LIBS_SITE")), .Platform$path.sep))
  loaded <- vapply(setdiff(loadedNamespaces(), "base"), getNamespaceInfo, "", "path")
  settings <- c(list.files(R.home("etc"), full.names = TRUE), Sys.getenv(c("R_PROFILE", "R_ENVIRON")))
  file.mtime(unname(c(named, .libPaths(), loaded, settings, R.home("bin"))))
}

# Returns whether the process is as a new one in this folder would be.
move_in <- function(folder) {
  setwd(folder)
  Sys.setenv(PWD = folder)
  home <<- state$folder <- getwd()
  identical(installation(), state$installation)
}
