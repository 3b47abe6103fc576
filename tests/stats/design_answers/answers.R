# Writes table.csv and answers.json: R's model matrix for each line of cases.tsv, and for random formulas.
# Run it in this folder, in a UTF-8 locale. A column is stored as its inner product with sin(1), sin(2), ...
library(splines)
source("table.R")
set.seed(1)
n <- 36
noise <- function() round(rnorm(n), 2)
mixed <- function(...) sample(rep_len(c(...), n))
write.csv(data.frame(
  y = 20 + noise(), x = round(runif(n, 1, 9), 2), z = noise(), k = mixed(1:5), big = sample(1e9:2e9, n),
  g = mixed("apple", "Banana", "cherry"), h = mixed("no", "yes"), flag = mixed(TRUE, FALSE),
  dose = mixed("low", "mid", "high"), gap = replace(round(runif(n, 1, 9), 2), c(3, 17), NA),
  hole = replace(mixed("u", "v"), c(5, 17, 30), NA), `fat %` = noise(), `R&D` = noise(), class = noise(),
  `$10-$20` = noise(), `<b>` = noise(), `a"b\\c` = noise(), `NG/m²` = noise(), Variété = mixed("blé", "orge"),
  `a b` = mixed("a\"1\\", "b `2`"), Intercept = noise(), rows = noise(), used = noise(), data = noise(),
  a.b = noise(), check.names = FALSE
), "table.csv", row.names = FALSE, na = "")
data <- read_table(".")

random_terms <- function(depth) {
  if (depth == 0) return(sample(c("x", "z", "g", "h", "flag", "dose"), 1))
  op <- sample(c("+", "+", "-", "*", ":", "/", "%in%", "^"), 1)
  right <- if (op == "^") sample(2:3, 1) else random_terms(sample(depth, 1) - 1)
  sprintf("(%s %s %s)", random_terms(depth - 1), op, right)
}
cases <- read.delim("cases.tsv", quote = "", colClasses = "character", encoding = "UTF-8")
random <- replicate(100, paste("y ~", random_terms(3), sample(c("", "", "- 1", "+ 0"), 1)))
random <- Filter(function(formula) length(labels(terms(as.formula(formula)))) > 0, random)
# A power of one term, which R takes for that term, is an error to us.
lone_power <- function(e) is.call(e) && (any(vapply(as.list(e)[-1], lone_power, NA)) ||
  identical(e[[1]], quote(`^`)) && length(labels(terms(as.formula(call("~", e[[2]]))))) == 1)
random <- Filter(function(formula) !lone_power(str2lang(formula)), random)

answer <- function(formula, weights = "", subset = "", contrasts = "", family = "") {
  options(contrasts = c(if (contrasts == "sum") "contr.sum" else "contr.treatment", "contr.poly"))
  call <- list(quote(glm), as.formula(formula), data = data, family = if (family == "") gaussian else family)
  if (weights != "") call$weights <- str2lang(weights)
  if (subset != "") call$subset <- str2lang(subset)
  fit <- suppressWarnings(eval(as.call(call)))
  used <- fit$prior.weights > 0
  probe <- function(x) I(c(crossprod(as.matrix(x)[used, , drop = FALSE], sin(seq_len(sum(used))))))
  X <- model.matrix(fit)
  list(
    case = Filter(nzchar, list(
      formula = formula, weights = weights, subset = subset, contrasts = contrasts, family = family
    )),
    formula = deparse1(as.formula(formula)), terms = I(labels(terms(fit))), names = I(colnames(X)),
    assign = I(attr(X, "assign")), X = probe(X), y = probe(fit$y), weights = probe(fit$prior.weights),
    offset = probe(if (is.null(fit$offset)) 0 * fit$y else fit$offset),
    n = sum(used), missing = length(fit$na.action)
  )
}
answers <- c(do.call(Map, c(answer, cases)), lapply(random, answer))
lines <- vapply(answers, jsonlite::toJSON, "", auto_unbox = TRUE, digits = I(13))

# Predictions beyond the data, where polynomials and splines must be continued.
new <- data.frame(x = c(-2, 0.5, 4, NA, 9.5, 14), g = "Banana", k = 2, dose = "high")
options(contrasts = c("contr.treatment", "contr.poly"))
beyond <- sapply(simplify = FALSE, c(
  "y ~ poly(x, 4)", "y ~ ns(x, 4)", "y ~ bs(x, 5)", "y ~ bs(x, 3, degree = 1)", "y ~ scale(x) * g",
  "y ~ factor(k) + dose + offset(x)"
), function(formula) unname(suppressWarnings(predict(lm(formula, data), new))))
writeLines(c(
  '{"beyond":', jsonlite::toJSON(beyond, digits = I(13), na = "null"), ',"designs": [',
  paste(lines, collapse = ",\n"), "]}"
), "answers.json")
