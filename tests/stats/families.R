# Writes families.json: R's answers for each family and link, for robust covariances and for instruments.
# Run it from this folder. It needs the packages jsonlite, sandwich, lmtest, car, MASS and AER.
library(sandwich); library(lmtest); library(MASS)
tables <- sapply(c("mtcars", "warpbreaks", "trees", "birthwt"),
                 function(name) read.csv(paste0("../../data/", name, ".csv")), simplify = FALSE)
tight <- glm.control(epsilon = 1e-15, maxit = 500)
printed <- function(x) capture.output(print(x))
numbers <- function(table) unname(matrix(table, nrow(table)))

fit_of <- function(model, control = tight, formula = model$formula) {
  family <- sub("gamma", "Gamma", if (is.null(model$family)) "gaussian" else model$family)
  if (!is.null(model$link)) family <- sprintf('%s(link = "%s")', family, model$link)
  call <- if (grepl("|", formula, fixed = TRUE)) "AER::ivreg(%s" else if (family == "gaussian") "lm(%s" else
    paste0("glm(%s, control = control, family = ", family)
  weights <- if (!is.null(model$weights)) paste0(", weights = ", model$weights)
  eval(str2lang(paste0(sprintf(call, formula), ", data = tables$", model$data, weights, ")")))
}

generalized <- function(data, formula, family, link = NULL, weights = NULL) {
  model <- Filter(Negate(is.null), list(data = data, formula = formula, family = family, link = link, weights = weights))
  fit <- fit_of(model)
  usual <- fit_of(model, glm.control())
  test <- if (family %in% c("binomial", "poisson")) "Chisq" else "F"
  lines <- printed(summary(usual))
  eta <- predict(fit, head(tables[[data]], 3), se.fit = TRUE)
  list(model = model, coefficients = numbers(coef(summary(fit))), dispersion = summary(fit)$dispersion,
       deviance = c(fit$null.deviance, fit$deviance), aic = AIC(fit), leverage = unname(head(hatvalues(fit))),
       pearson = unname(head(residuals(fit, "pearson"))), eta = unname(cbind(eta$fit, eta$se.fit)),
       confint = numbers(suppressMessages(confint(profile(usual, del = 0.1, maxsteps = 60), level = 0.9))),
       summary = lines[grep("^Coefficients", lines):length(lines)], anova = printed(anova(fit, test = test)),
       last_term = unname(unlist(tail(anova(fit, test = test), 1))))
}

robust <- function(data, formula, smaller, vcov = NULL, ...) {
  model <- list(data = data, formula = formula, ...)
  fit <- fit_of(model)
  df <- if (identical(model$family, "binomial")) Inf else df.residual(fit)
  if (is.null(vcov)) {
    V <- stats::vcov(fit)
  } else if (is.character(vcov)) {
    V <- vcovHC(fit, type = vcov)
  } else if (!is.null(vcov$lags)) {
    V <- NeweyWest(fit, lag = vcov$lags, prewhite = FALSE, adjust = TRUE)
  } else {
    V <- vcovCL(fit, cluster = tables[[data]][[vcov$cluster]], type = "HC1")
    df <- length(unique(tables[[data]][[vcov$cluster]])) - 1
  }
  dropped <- setdiff(names(coef(fit)), names(coef(fit_of(model, formula = smaller))))
  wald <- car::linearHypothesis(fit, dropped, vcov. = V, test = "Chisq")$Chisq[2]
  list(model = c(model, if (!is.null(vcov)) list(vcov = vcov)), smaller = smaller, dropped = I(dropped),
       coefficients = numbers(coeftest(fit, V, df = df)), confint = numbers(coefci(fit, vcov. = V, df = df)),
       wald = wald, p_value = pf(wald / length(dropped), length(dropped), df, lower.tail = FALSE),
       r_squared = summary(fit)$r.squared, sigma = summary(fit)[["sigma"]])
}

kinds <- list(HC0 = "HC0", HC1 = "HC1", HC2 = "HC2", HC3 = "HC3", cluster = list(cluster = "carb"), lags = list(lags = 2))
each_vcov <- function(name, ...) setNames(lapply(kinds, function(kind) robust(..., vcov = kind)), paste(name, names(kinds)))
iv <- "mpg ~ hp + wt + qsec | wt + qsec + factor(cyl) + disp"
small_iv <- "mpg ~ hp | wt + qsec + factor(cyl) + disp"
answers <- list(
  generalized = list(
    probit = generalized("birthwt", "low ~ lwt + factor(race)", "binomial", "probit"),
    cloglog = generalized("birthwt", "low ~ lwt + smoke", "binomial", "cloglog"),
    `log-binomial` = generalized("birthwt", "low ~ smoke + ui", "binomial", "log"),
    `identity-binomial` = generalized("birthwt", "low ~ smoke + ui", "binomial", "identity"),
    `grouped probit` = generalized("mtcars", "cbind(carb, 9 - carb) ~ hp + am", "binomial", "probit"),
    quasibinomial = generalized("mtcars", "cbind(carb, 9 - carb) ~ hp + am", "quasibinomial"),
    fractions = generalized("mtcars", "I(mpg/40) ~ wt + hp", "quasibinomial", "probit"),
    `identity-poisson` = generalized("warpbreaks", "breaks ~ wool + tension", "poisson", "identity"),
    quasipoisson = generalized("warpbreaks", "breaks ~ wool + tension", "quasipoisson"),
    rates = generalized("mtcars", "mpg ~ hp + am + offset(log(wt))", "quasipoisson", weights = "gear"),
    gamma = generalized("mtcars", "mpg ~ wt + hp", "gamma"),
    `log-gamma` = generalized("trees", "Volume ~ log(Girth) + log(Height)", "gamma", "log"),
    `weighted gamma` = generalized("mtcars", "mpg ~ wt + hp", "gamma", "identity", "gear"),
    `log-gaussian` = generalized("mtcars", "mpg ~ wt + hp", "gaussian", "log", "gear"),
    `inverse-gaussian` = generalized("mtcars", "mpg ~ wt + hp", "gaussian", "inverse")),
  robust = c(
    each_vcov("linear", "mtcars", "mpg ~ wt + hp + qsec", "mpg ~ wt"),
    each_vcov("weighted", "mtcars", "mpg ~ wt + factor(gear)", "mpg ~ wt", weights = "1/disp"),
    each_vcov("probit", "mtcars", "vs ~ wt + drat + am", "vs ~ wt", family = "binomial", link = "probit"),
    each_vcov("gamma", "mtcars", "mpg ~ wt + hp + qsec", "mpg ~ wt", family = "gamma"),
    each_vcov("instruments", "mtcars", iv, small_iv),
    list(instruments = robust("mtcars", iv, small_iv),
         `weighted instruments` = robust("mtcars", iv, small_iv, "HC1", weights = "1/disp"),
         `dot instruments` = robust("mtcars", "mpg ~ hp + wt + qsec | . - hp + disp", "mpg ~ hp | disp"),
         `no intercept` = robust("mtcars", "mpg ~ 0 + hp + wt + qsec | 0 + wt + qsec + disp", "mpg ~ 0 + hp | 0 + disp"))))
lines <- sapply(answers, function(cases) paste0(
  '"', names(cases), '": ', sapply(cases, jsonlite::toJSON, auto_unbox = TRUE, digits = 11, null = "null", na = "null"),
  collapse = ",\n"))
writeLines(c("{", paste0('"', names(answers), '": {\n', lines, "\n}", collapse = ",\n"), "}"), "families.json")
