# Writes answers.json: R's intervals, predictions, ANOVA tables, Tukey comparisons and added-variable residuals.
# Run in this folder, with the car package installed: Rscript answers.R
library(splines)
cars <- read.csv("../../../data/mtcars.csv", row.names = 1)

model <- function(formula, weights = NULL, ...) list(formula = formula, weights = weights, ...)
fit <- function(m, formula = m$formula) {
  arguments <- list(as.formula(formula), data = cars)
  if (!is.null(m$weights)) arguments$weights <- str2lang(m$weights)
  do.call(lm, arguments)
}
answer <- function(describe, ...) lapply(list(...), function(m) c(m, describe(m)))

intervals <- answer(
  function(m) {
    f <- fit(m)
    edge <- car::confidenceEllipse(f, which.coef = 2:3, levels = 0.9, draw = FALSE, segments = 12)
    list(single = confint(f, level = 0.9), bonferroni = confint(f, level = 1 - 0.1 / 3), edge = edge)
  },
  model("mpg ~ wt + hp + qsec"), model("mpg ~ wt + factor(cyl)", "1/disp")
)

predictions <- answer(
  function(m) {
    new <- as.data.frame(m$at)
    w <- if (is.null(m$weights)) 1 else eval(str2lang(m$weights), new)
    ends <- function(kind) predict(fit(m), new, interval = kind, level = 0.9, weights = w)
    list(limits = cbind(ends("confidence"), ends("prediction")[, -1, drop = FALSE]))
  },
  model("mpg ~ wt * factor(cyl)", at = list(wt = c(2, 3.5), cyl = c(4, 8))),
  model("mpg ~ poly(hp, 3) + scale(wt)", at = list(hp = c(60, 400), wt = 3)),
  model("mpg ~ ns(hp, 3) + bs(wt, 4) + ordered(gear)", at = list(hp = c(40, 150), wt = 3, gear = c(5, 3))),
  model("log(mpg) ~ log(wt) + offset(-hp/500)", "1/disp", at = list(wt = c(2, 4), hp = c(90, 200), disp = c(100, 300)))
)

tables <- answer(
  function(m) {
    options(contrasts = c(if (m$type == 3) "contr.sum" else "contr.treatment", "contr.poly"))
    on.exit(options(contrasts = c("contr.treatment", "contr.poly")))
    found <- if (m$type == 1) anova(fit(m)) else suppressMessages(car::Anova(fit(m), type = m$type))
    found <- found[!rownames(found) %in% c("(Intercept)", "Residuals") & found$Df > 0, ]
    list(label = I(rownames(found)), df = I(found$Df), sum_sq = I(found$`Sum Sq`), p = I(found$`Pr(>F)`))
  },
  model("mpg ~ factor(cyl) * factor(am) + wt", type = 1),
  model("mpg ~ factor(cyl) * factor(am) + wt", type = 2),
  model("mpg ~ factor(cyl) * factor(am) + wt", type = 3),
  model("mpg ~ wt * factor(cyl) + poly(hp, 2)", "1/disp", type = 2),
  model("mpg ~ wt * factor(cyl) + poly(hp, 2)", "1/disp", type = 3),
  model("mpg ~ factor(am) * factor(vs) * wt", type = 2),
  model("mpg ~ factor(am) * factor(vs) * wt", type = 3),
  model("mpg ~ factor(cyl) * factor(gear)", type = 2),
  model("mpg ~ wt + I(2 * wt) + hp", type = 2),
  model("mpg ~ cyl + factor(cyl) + hp", type = 2),
  model("mpg ~ factor(am) / wt + offset(-hp/50)", type = 2),
  model("mpg ~ 0 + factor(cyl) + wt", type = 2),
  model("mpg ~ 0 + factor(cyl) + wt", type = 3)
)

tukey <- answer(
  function(m) {
    found <- TukeyHSD(aov(as.formula(m$formula), cars), conf.level = 0.9)[[1]]
    list(pairs = I(rownames(found)), table = found)
  },
  model("mpg ~ factor(cyl)"), model("qsec ~ factor(carb)"), model("mpg ~ factor(am)"), model("mpg ~ ordered(gear)")
)

lack_of_fit <- answer(
  function(m) {
    found <- anova(fit(m), fit(m, m$groups))
    list(df = c(found$Df[2], found$Res.Df[2]), ss = c(found$`Sum of Sq`[2], found$RSS[2]), p = found$`Pr(>F)`[2])
  },
  model("mpg ~ carb", groups = "mpg ~ factor(carb)"),
  model("mpg ~ log(gear) + factor(cyl)", "1/disp", groups = "mpg ~ interaction(gear, cyl)")
)

added <- answer(
  function(m) {
    pdf(NULL)
    on.exit(dev.off())
    # car leaves weighted residuals on the scale of the data.
    w <- if (is.null(m$weights)) 1 else eval(str2lang(m$weights), cars)
    list(residuals = sqrt(w) * car::avPlot(fit(m), m$term))
  },
  model("mpg ~ wt + hp + qsec", term = "hp"), model("mpg ~ wt + factor(cyl)", "1/disp", term = "factor(cyl)8")
)

ranges <- transform(expand.grid(q = c(0.5, 3, 6), groups = c(2, 5, 30), df = c(15, 200, 2000)),
  tail = ptukey(q, groups, df, lower.tail = FALSE), quantile = qtukey(0.95, groups, df))

answers <- list(
  version = paste(R.version.string, "with car", packageVersion("car")), intervals = intervals, predictions = predictions,
  tables = tables, tukey = tukey, lack_of_fit = lack_of_fit, added = added, ranges = ranges
)
jsonlite::write_json(answers, "answers.json", auto_unbox = TRUE, digits = NA, null = "null", pretty = TRUE)
