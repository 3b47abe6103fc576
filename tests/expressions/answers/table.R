# Reads table.csv as a page's R code would: text columns are factors, with their levels set.
read_table <- function() {
  data <- read.csv("table.csv", check.names = FALSE, na.strings = "", stringsAsFactors = TRUE)
  data$g <- factor(data$g, c("apple", "Banana", "cherry"))
  data$dose <- ordered(data$dose, c("low", "mid", "high"))
  data
}

value_of <- function(text, data) {
  value <- suppressWarnings(eval(str2lang(text), data))
  list(values = rep_len(as.vector(value), nrow(data)), levels = I(as.character(levels(value))))
}

as_json <- function(x) jsonlite::toJSON(x, auto_unbox = TRUE, digits = I(17), na = "null")
