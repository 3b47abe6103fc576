# Writes fits.json: R's answers for the tests of fits, printouts and hypotheses, with the tables they use.
# Run in this folder, in a UTF-8 locale, with R 4.4 or later: Rscript fits.R
stopifnot(getRversion() >= "4.4", l10n_info()$`UTF-8`)

cars <- mtcars[c("mpg", "cyl", "disp", "hp", "wt", "qsec", "am", "gear", "carb")]
cars$pounds <- 1000 * cars$wt
cars$`a rather long name for the time over a quarter mile` <- cars$qsec
tables <- list(
  cars = cars,
  few = head(cars, 6),
  air = head(airquality, 60),
  breaks = transform(warpbreaks, wool = as.character(wool), tension = as.character(tension)),
  doses = data.frame(dose = 1:8, dead = c(0, 2, 3, 7, 9, 14, 17, 20), n = c(18, 20, 19, 21, 20, 22, 20, 20))
)

model <- function(formula, data = "cars", family = "gaussian", weights = NULL) {
  list(formula = formula, data = data, family = family, weights = weights)
}
models <- list(
  simple = model("mpg ~ disp"),
  several = model("mpg ~ wt + hp + qsec + disp"),
  factors = model("mpg ~ wt * factor(cyl)"),
  empty_cell = model("mpg ~ factor(cyl) * factor(gear)"),
  no_intercept = model("mpg ~ 0 + wt + hp"),
  mean_only = model("mpg ~ 1"),
  weighted = model("mpg ~ wt + hp", weights = "1/disp"),
  zero_weights = model("mpg ~ wt + hp", weights = "carb - 1"),
  offset = model("mpg ~ hp + offset(-3 * wt)"),
  aliased = model("mpg ~ wt + pounds + hp"),
  tiny = model("I(mpg * 1e-09) ~ wt + hp"),
  huge = model("I(mpg * 1e+09) ~ I(wt * 1e-08) + I(hp * 1e+12)"),
  long_name = model("mpg ~ wt + `a rather long name for the time over a quarter mile`"),
  few_rows = model("mpg ~ wt + hp", "few"),
  near_hundred = model("I(mpg/1000 + 99.962) ~ wt"),
  missing = model("log(Ozone) ~ Solar.R + Wind", "air"),
  logistic = model("am ~ wt + hp", family = "binomial"),
  logistic_aliased = model("am ~ wt + pounds", family = "binomial"),
  logistic_weighted = model("am ~ wt", family = "binomial", weights = "carb"),
  grouped = model("cbind(dead, n - dead) ~ dose", "doses", "binomial"),
  grouped_weighted = model("cbind(dead, n - dead) ~ dose", "doses", "binomial", weights = "dose"),
  proportion = model("dead/n ~ dose", "doses", "binomial", weights = "n"),
  poisson = model("breaks ~ wool * tension", "breaks", "poisson"),
  poisson_no_intercept = model("carb ~ 0 + wt + qsec", family = "poisson"),
  rate = model("dead ~ dose + offset(log(n))", "doses", "poisson"),
  poisson_missing = model("Ozone ~ Wind", "air", "poisson")
)

fit <- function(m, ...) {
  arguments <- list(as.formula(m$formula), data = tables[[m$data]])
  if (!is.null(m$weights)) arguments$weights <- str2lang(m$weights)
  if (m$family == "gaussian") do.call(lm, arguments) else do.call(glm, c(arguments, family = m$family, ...))
}
printed <- function(x) capture.output(print(x))

# R's confint() interpolates a profile; this solves for the point where the deviance has risen enough.
profile_limits <- function(f, level) {
  X <- model.matrix(f)[, !is.na(coef(f)), drop = FALSE]
  base <- if (is.null(f$offset)) 0 else f$offset
  near <- na.omit(suppressMessages(confint(f, level = level)))
  t(sapply(seq_len(ncol(X)), function(j) sapply(near[j, ], function(guess) {
    excess <- function(b) {
      V <- vcov(f, complete = FALSE)
      start <- (na.omit(coef(f)) + V[, j] / V[j, j] * (b - na.omit(coef(f))[j]))[-j]
      held <- glm.fit(X[, -j, drop = FALSE], f$y, f$prior.weights, start,
        offset = base + b * X[, j], family = f$family
      )
      held$deviance - f$deviance - qchisq(level, 1)
    }
    uniroot(excess, guess + c(-1, 1) * diff(near[j, ]) / 100, tol = 1e-12)$root
  })))
}

describe <- function(m) {
  f <- fit(m)
  text <- printed(summary(f))
  # What prints is R's default. The numbers are those of a fit restarted at the maximum.
  if (m$family != "gaussian") for (again in 1:2) f <- fit(m, start = list(replace(coef(f), is.na(coef(f)), 0)))
  new <- tail(na.omit(tables[[m$data]]), 3)
  answer <- list(
    model = m, summary = text[-seq_len(which(text == "")[2])], anova = printed(anova(f)),
    coefficients = unname(coef(summary(f))), aic = AIC(f), bic = BIC(f), leverage = unname(hatvalues(f))
  )
  c(answer, if (m$family == "gaussian") list(
    confint = unname(confint(f, level = 0.9)[!is.na(coef(f)), , drop = FALSE]),
    confidence = unname(predict(f, new, interval = "confidence", level = 0.9)),
    prediction = unname(predict(f, new, interval = "prediction", level = 0.9))
  ) else list(
    confint = unname(profile_limits(f, 0.9)),
    response = unname(predict(f, new, type = "response")),
    deviance_residuals = unname(residuals(f))
  ))
}

comparison <- function(formulas, ...) {
  given <- lapply(formulas, model, ...)
  list(models = given, anova = printed(do.call(anova, lapply(given, fit))))
}
comparisons <- list(
  pair = comparison(c("mpg ~ wt", "mpg ~ wt + hp")),
  reversed = comparison(c("mpg ~ wt + hp", "mpg ~ wt")),
  spans = comparison(c("mpg ~ 1", "mpg ~ cyl", "mpg ~ poly(cyl, 2)", "mpg ~ factor(cyl)")),
  wrapped = comparison(c("mpg ~ wt", "mpg ~ wt + hp + qsec + disp + factor(cyl) + factor(gear) + I(wt^2) + am")),
  weighted = comparison(c("mpg ~ wt", "mpg ~ wt * hp"), weights = "1/disp"),
  poisson = comparison(c("breaks ~ wool", "breaks ~ wool + tension"), "breaks", "poisson")
)

# Each hypothesis is tested here by writing out the model that it leaves.
restriction <- function(name, statement, reduced) {
  small <- fit(modifyList(models[[name]], list(formula = reduced)))
  row <- anova(small, fit(models[[name]]))[2, ]
  list(
    model = name, statement = statement, df = row$Df, p_value = row[[ncol(row)]],
    statistic = if (is.null(row$F)) row$Deviance else row$F
  )
}
hypotheses <- list(
  restriction("several", "all slopes", "mpg ~ 1"),
  restriction("several", "qsec = disp = 0", "mpg ~ wt + hp"),
  restriction("several", "hp = disp, wt = -3", "mpg ~ I(hp + disp) + qsec + offset(-3 * wt)"),
  restriction("several", "hp = disp = qsec/50", "mpg ~ wt + I(hp + disp + 50 * qsec)"),
  restriction("several", "Intercept = 0, hp = 0", "mpg ~ 0 + wt + qsec + disp"),
  restriction("factors", "factor(cyl):wt = 0", "mpg ~ wt + factor(cyl)"),
  restriction("empty_cell", "factor(cyl):factor(gear) = 0", "mpg ~ factor(cyl) + factor(gear)"),
  restriction("no_intercept", "all slopes", "mpg ~ 0"),
  restriction("weighted", "wt = -4, hp = 0", "mpg ~ offset(-4 * wt)"),
  restriction("offset", "all slopes", "mpg ~ offset(-3 * wt)"),
  restriction("aliased", "wt + 1000*pounds = 0 = hp", "mpg ~ 1"),
  restriction("logistic", "all slopes", "am ~ 1"),
  restriction("logistic", "wt = -6, hp = 0.02", "am ~ offset(0.02 * hp - 6 * wt)"),
  restriction("rate", "all slopes", "dead ~ offset(log(n))"),
  restriction("poisson", "wool:tension = 0", "breaks ~ wool + tension")
)

tails <- list(
  t = transform(expand.grid(x = c(-1e3, -45, -2, 1e-9, 0, 3, 1e20), df = c(1, 30, 1e6)),
    log_p = pt(x, df, lower.tail = FALSE, log.p = TRUE)),
  f = transform(expand.grid(x = c(0, 0.5, 40, 2e3, 1e12), df1 = c(1, 20), df2 = c(2, 248, 1e5)),
    log_p = pf(x, df1, df2, lower.tail = FALSE, log.p = TRUE)),
  chisq = transform(expand.grid(x = c(0, 3, 1300, 1600, 1e7), df = c(1, 4, 51)),
    log_p = pchisq(x, df, lower.tail = FALSE, log.p = TRUE))
)

answers <- suppressWarnings(list(
  version = R.version.string,
  tables = lapply(tables, function(d) list(labels = rownames(d), columns = as.list(d))),
  fits = lapply(models, describe), comparisons = comparisons, hypotheses = hypotheses, tails = tails
))
jsonlite::write_json(answers, "fits.json", auto_unbox = TRUE, digits = NA, na = "null", null = "null", pretty = TRUE)
