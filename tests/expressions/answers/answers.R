# Writes answers.json: how R deparses each line of cases.txt, and its value on table.csv. Run it in this folder.
source("table.R")
invisible(Sys.setlocale("LC_COLLATE", "en_US.UTF-8"))
data <- read_table()
# Plain text and doubles, so that R's answer is the mathematical one and not an overflow or a level's code.
data$day <- as.character(data$day)
answer <- function(text) {
  if (text != "factor(big)") data$big <- as.numeric(data$big)
  if (grepl("ifelse(flag, g", text, fixed = TRUE) || text == "g != hole") data$g <- as.character(data$g)
  c(list(text = text, deparsed = deparse1(str2lang(text), backtick = TRUE)), value_of(text, data))
}
lines <- vapply(lapply(readLines("cases.txt"), answer), as_json, "")
writeLines(c("[", paste(lines, collapse = ",\n"), "]"), "answers.json")
