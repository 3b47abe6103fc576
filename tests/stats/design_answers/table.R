# Reads table.csv as a page's R code would: text columns are factors, with their levels set.
read_table <- function(folder) {
  data <- read.csv(file.path(folder, "table.csv"), check.names = FALSE, encoding = "UTF-8", na.strings = "")
  data$g <- factor(data$g, c("apple", "Banana", "cherry"))
  data$dose <- ordered(data$dose, c("low", "mid", "high"))
  for (name in c("h", "hole", "a b", "Variété")) data[[name]] <- factor(data[[name]])
  data
}
