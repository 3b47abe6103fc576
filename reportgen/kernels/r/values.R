# R's values as Python is to receive them.

# Writes JSON. A named list is an object, any other list an array, and a vector must have length one.
json <- function(x) {
  if (is.null(x)) return("null")
  if (is.list(x)) {
    items <- vapply(x, json, "", USE.NAMES = FALSE)
    if (is.null(names(x))) return(paste0("[", paste(items, collapse = ","), "]"))
    return(paste0("{", paste(quoted(names(x)), items, sep = ":", collapse = ","), "}"))
  }
  if (is.na(x)) return("NaN")
  if (is.character(x)) return(quoted(x))
  if (is.logical(x)) return(if (x) "true" else "false")
  if (is.integer(x)) return(sprintf("%d", x))
  sub("Inf", "Infinity", sprintf("%.17e", x), fixed = TRUE)
}

quoted <- function(text) {
  text <- iconv(enc2utf8(text), "UTF-8", "UTF-8", sub = "byte")
  sprintf('"%s"', gsub('"', '\\"', gsub("\\", "\\\\", text, fixed = TRUE), fixed = TRUE))
}

# Turns a value into unnamed lists of single values. A matrix or data frame is a list of rows.
plain <- function(x) {
  if (is.function(x)) stop("this is a function, not a value: add () to call it", call. = FALSE)
  if (is.null(x)) return("")
  if (length(dim(x)) == 2) {
    if (all(dim(x) == 1)) return(plain(x[[1, 1]]))
    return(lapply(seq_len(nrow(x)), function(i) lapply(seq_len(ncol(x)), function(j) plain(x[[i, j]]))))
  }
  if (is.language(x)) return(paste(trimws(deparse(x)), collapse = " "))
  if (is.factor(x) || is.complex(x) || is.raw(x) || inherits(x, c("Date", "POSIXt", "numeric_version"))) {
    x <- as.character(x)
  }
  if (!is.atomic(x) && !is.list(x)) return(paste(format(x), collapse = " "))
  items <- if (is.list(x)) lapply(unname(unclass(x)), plain) else as.list(as.vector(unclass(x)))
  if (length(items) == 1) items[[1]] else unname(items)
}

# A data frame with a further class, such as anova, is left to that class's print method.
is_plain_table <- function(x) {
  classes <- c("data.frame", "matrix", "array", "table", "noquote")
  length(dim(x)) == 2 && all(dim(x) > 0) && all(class(x) %in% classes) &&
    (is.atomic(x) || is.data.frame(x) && all(vapply(x, function(column) is.atomic(column) && is.null(dim(column)), NA)))
}

table_event <- function(x) {
  cells <- function(column) as.list(unname(if (is.numeric(column)) column else trimws(format(column, justify = "none"))))
  has_row_names <- !is.data.frame(x) || .row_names_info(x) > 0
  list(
    kind = "table", digits = getOption("digits"), corner = paste(Filter(nzchar, names(dimnames(x))), collapse = " \\ "),
    header = as.list(if (is.null(colnames(x))) as.character(seq_len(ncol(x))) else unname(colnames(x))),
    row_names = as.list(if (has_row_names) unname(rownames(x))),
    columns = lapply(seq_len(ncol(x)), function(j) cells(if (is.data.frame(x)) x[[j]] else unclass(x)[, j])),
    flush_right = inherits(x, "noquote")
  )
}

evaluate_quietly <- function(code) {
  suppressMessages(suppressWarnings(withVisible(eval(parse(text = code, keep.source = FALSE), globalenv()))))
}

# An assignment is invisible, and so leaves nothing in the sentence.
value_of <- function(code) {
  result <- evaluate_quietly(code)
  plain(if (result$visible) result$value)
}

# Writes the numbers that the code gives to a file, as doubles, and returns their dimensions.
write_numbers <- function(code, file) {
  x <- evaluate_quietly(code)$value
  x <- if (is.data.frame(x)) as.matrix(x) else unlist(x)
  if (!is.numeric(x) && !is.logical(x)) stop(code, " is not numeric", call. = FALSE)
  writeBin(as.double(x), file)
  as.list(if (!is.null(dim(x))) unname(dim(x)) else if (length(x) != 1) length(x))
}

# The source and value of each quantity that a condition is about, to show why it is false.
explain <- function(code) {
  statements <- parse(text = code, keep.source = FALSE)
  quantities <- unique(operands(statements[[length(statements)]]))
  found <- lapply(quantities, function(quantity) {
    # An operand that && or || never reached may have no value.
    tryCatch(list(plain(quantity), plain(suppressWarnings(eval(quantity, globalenv())))), error = function(e) NULL)
  })
  Filter(length, found)
}

operands <- function(condition) {
  name <- if (is.call(condition)) deparse(condition[[1]])[1] else ""
  parts <- unname(as.list(condition)[-1])
  if (name %in% c("(", "!", "&", "&&", "|", "||", "all", "any", "isTRUE", "isFALSE", "xor")) {
    return(do.call(c, lapply(parts, operands)))
  }
  compares <- name %in% c("<", "<=", ">", ">=", "==", "!=", "%in%", "identical", "all.equal")
  Filter(function(quantity) length(all.vars(quantity)), if (compares) parts else list(condition))
}
