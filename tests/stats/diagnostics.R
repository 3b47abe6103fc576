# Writes diagnostics.json: the answers of stats, car and MASS for the tests of diagnostics and design.
# Run in this folder: Rscript diagnostics.R
describe <- function(formula, weights = NULL) {
  cars <- transform(mtcars, w = if (is.null(weights)) 1 else eval(str2lang(weights), mtcars))
  fit <- if (is.null(weights)) lm(as.formula(formula), cars) else lm(as.formula(formula), cars, weights = w)
  X <- model.matrix(fit)
  free <- hatvalues(fit) < 1
  square <- fitted(fit)^2
  tukey <- coef(summary(lm(cars$mpg ~ 0 + X + square, weights = cars$w)))["square", "t value"]
  vif <- suppressWarnings(car::vif(fit))
  test <- car::outlierTest(fit, cutoff = Inf, n.max = 1)
  list(
    model = list(formula = formula, data = "cars", weights = weights),
    leverage = hatvalues(fit), standardized = rstandard(fit), studentized = rstudent(fit),
    cook = cooks.distance(fit), dffits = dffits(fit), dfbetas = unname(dfbetas(fit)),
    outlier = list(row = names(test$rstudent), p = min(1, test$p * sum(free))),
    curvature = tukey,
    vif = unname(if (is.matrix(vif)) vif[, 1] else vif)
  )
}

generalized <- function(formula, family, link) {
  make <- get(if (family == "gamma") "Gamma" else family)
  refit <- function(rows, start = NULL) {
    glm(as.formula(formula), do.call(make, list(link)), rows, start = start, epsilon = 1e-15, maxit = 500)
  }
  # A second fit, from the estimates, makes R's working weights those of the maximum.
  fit <- refit(mtcars, coef(refit(mtcars)))
  worst <- which.max(cooks.distance(fit))
  w <- weights(fit)
  bin <- 1:32 %% 3
  by_bin <- function(x) c(tapply(w * x, bin, sum) / tapply(w, bin, sum))
  list(
    formula = formula, family = family, link = link,
    leverage = hatvalues(fit), standardized = rstandard(fit), cook = cooks.distance(fit),
    worst = worst, without = coef(refit(mtcars[-worst, ], coef(fit))),
    binned = by_bin(residuals(fit, "response")),
    binned_error = sqrt(summary(fit)$dispersion * by_bin(family(fit)$variance(fitted(fit))) / c(tapply(w, bin, sum)))
  )
}

box_cox <- function(formula) {
  fit <- lm(as.formula(formula), mtcars, y = TRUE)
  fine <- MASS::boxcox(fit, seq(-2, 2, 1e-4), plotit = FALSE)
  list(
    formula = formula,
    profile = MASS::boxcox(fit, plotit = FALSE)$y,
    estimate = fine$x[which.max(fine$y)],
    interval = range(fine$x[fine$y > max(fine$y) - qchisq(0.95, 1) / 2])
  )
}

# MASS leaves the weights out of the transformed response, so this is the likelihood from its definition.
weighted_likelihood <- function(power) {
  z <- if (power == 0) log(mtcars$mpg) else (mtcars$mpg^power - 1) / power
  logLik(lm(z ~ wt + hp, mtcars, weights = 1 / disp)) + (power - 1) * sum(log(mtcars$mpg))
}

additive <- lm(mpg ~ factor(cyl) + wt, mtcars)
crossed <- lm(mpg ~ factor(cyl) * (wt + hp), mtcars)
at <- function(fit, ...) unname(predict(fit, modifyList(mtcars, list(...))))
answers <- list(
  version = R.version.string,
  fits = list(
    several = describe("mpg ~ wt + hp + qsec + disp"),
    factors = describe("mpg ~ wt * factor(cyl) + poly(hp, 2)"),
    weighted = describe("mpg ~ wt + factor(cyl)", "1/disp"),
    no_intercept = describe("mpg ~ 0 + wt + hp + qsec"),
    leverage_one = describe("mpg ~ wt + factor(carb)")
  ),
  generalized = list(
    generalized("am ~ mpg", "binomial", "logit"),
    generalized("am ~ mpg", "binomial", "cloglog"),
    generalized("cbind(carb, gear) ~ wt + hp", "binomial", "probit"),
    generalized("cbind(carb, gear) ~ wt", "quasibinomial", "logit"),
    generalized("carb ~ hp + offset(log(gear))", "poisson", "log"),
    generalized("carb ~ hp", "quasipoisson", "identity"),
    generalized("mpg ~ wt + hp", "gamma", "inverse"),
    generalized("mpg ~ wt + hp", "gaussian", "log")
  ),
  levene = anova(lm(abs(rstandard(additive)) ~ factor(mtcars$cyl)))[1, "Pr(>F)"],
  box_cox = lapply(c("mpg ~ wt + hp", "disp ~ 0 + factor(cyl) + wt"), box_cox),
  weighted_profile = sapply(seq(-2, 2, 0.5), weighted_likelihood),
  adjusted_means = sapply(c(4, 6, 8), function(level) mean(at(additive, cyl = level))),
  interaction = list(
    lines = at(crossed, hp = mean(mtcars$hp)),
    F = drop1(crossed, test = "F")["factor(cyl):wt", "F value"],
    at_hp_123 = at(lm(mpg ~ wt * hp + I(hp^2) + qsec, mtcars), hp = 123, qsec = mean(mtcars$qsec))
  )
)
jsonlite::write_json(answers, "diagnostics.json", auto_unbox = TRUE, digits = NA, na = "null", null = "null", pretty = TRUE)
