# Writes samples.json: R's answers to the tests that need no model. Run it from this folder.
cars <- read.csv("../../data/mtcars.csv")
births <- read.csv("../../data/birthwt.csv")
teeth <- read.csv("../../data/toothgrowth.csv")
cases <- list()
add <- function(data, given, test, sign = NULL, estimate = NULL, effect = NULL) {
  statistic <- if (is.null(sign)) test$statistic else sign * sqrt(test$statistic)
  found <- list(
    statistic = statistic, p_value = test$p.value, lower = test$conf.int[1], upper = test$conf.int[2],
    estimate = estimate, effect_size = effect
  )
  found <- lapply(Filter(function(x) length(x) && is.finite(x), found), unname)
  found$df <- if (is.null(sign)) list(unname(test$parameter)) else list()
  cases[[length(cases) + 1]] <<- list(data = data, given = given, expect = found)
}

for (side in c("two.sided", "less", "greater")) {
  keys <- function(...) list(..., alternative = sub(".", "-", side, fixed = TRUE), alpha = 0.1)
  r <- function(f, ...) suppressWarnings(do.call(f, list(..., alternative = side, conf.level = 0.9)))
  add("mtcars", keys(test = "one-sample", of = "log(mpg)", value = 3), r(t.test, log(cars$mpg), mu = 3),
      estimate = mean(log(cars$mpg)), effect = (mean(log(cars$mpg)) - 3) / sd(log(cars$mpg)))
  d <- cars$drat - cars$wt
  add("mtcars", keys(test = "paired", of = c("drat", "wt"), value = 0.2),
      r(t.test, cars$drat, cars$wt, paired = TRUE, mu = 0.2), estimate = mean(d), effect = (mean(d) - 0.2) / sd(d))
  line <- lm(mpg ~ am, cars)
  for (pooled in c(FALSE, TRUE)) {
    add("mtcars", keys(test = "two-sample", of = "mpg ~ am", value = -5, pooled = pooled),
        r(t.test, mpg ~ am, cars, mu = -5, var.equal = pooled),
        estimate = -coef(line)[2], effect = (5 - coef(line)[2]) / sigma(line))
  }
  add("toothgrowth", keys(test = "two-sample", of = "len ~ dose", subset = "dose != 1"),
      r(t.test, len ~ dose, teeth[teeth$dose != 1, ]))
  add("birthwt", keys(test = "proportion", of = "smoke", value = 0.3), r(prop.test, 74, 189, p = 0.3, correct = FALSE),
      sign = 1, estimate = 74 / 189, effect = 74 / 189 / 0.3)
  add("mtcars", keys(test = "proportion", of = "mpg > 40", value = 0.1), r(prop.test, 0, 32, p = 0.1, correct = FALSE),
      sign = -1)
  add("toothgrowth", keys(test = "proportion", of = "supp", subset = "len > 20"),
      r(prop.test, sum(teeth$supp == "VC" & teeth$len > 20), sum(teeth$len > 20), correct = FALSE), sign = -1)
  add("birthwt", keys(test = "proportion", of = "low ~ smoke"), r(prop.test, c(29, 30), c(115, 74), correct = FALSE),
      sign = -1, estimate = 29 / 115 - 30 / 74, effect = (29 / 115) / (30 / 74))
  add("mtcars", keys(test = "correlation", of = c("qsec", "wt")), r(cor.test, cars$qsec, cars$wt),
      estimate = cor(cars$qsec, cars$wt))
  add("mtcars", keys(test = "correlation", of = c("mpg", "wt"), subset = "carb == 3"),
      r(cor.test, cars$mpg[cars$carb == 3], cars$wt[cars$carb == 3]))
}
r <- function(...) suppressWarnings(chisq.test(..., correct = FALSE))
test <- r(cars$cyl, cars$carb)
add("mtcars", list(test = "chi-square", of = c("cyl", "carb")), test, effect = sqrt(test$statistic / 64))
add("birthwt", list(test = "chi-square", of = c("smoke", "low")), r(births$smoke, births$low),
    effect = abs(cor(births$smoke, births$low)))
add("birthwt", list(test = "chi-square", of = "race"), r(table(births$race)))
add("birthwt", list(test = "chi-square", of = "race", value = c(0.5, 0.2, 0.3)), r(table(births$race), p = c(0.5, 0.2, 0.3)))
add("mtcars", list(test = "chi-square", of = "cyl", value = list(`8` = 4, `12` = 1, `4` = 3, `6` = 2)),
    r(c(14, 0, 11, 7), p = c(4, 1, 3, 2), rescale.p = TRUE))
lines <- sapply(cases, jsonlite::toJSON, auto_unbox = TRUE, digits = NA)
writeLines(c("[", paste(lines, collapse = ",\n"), "]"), "samples.json")
