# Writes model_choice.json: R's step(), every subset by extractAIC(), and AIC() and BIC() on shared rows.
# Run in this folder: Rscript model_choice.R
tables <- list(mtcars = mtcars, bodyfat = read.csv("../../data/bodyfat.csv"))

search <- function(formula, criterion, data = "mtcars", weights = NULL) {
  table <- tables[[data]]
  full <- do.call(lm, list(as.formula(formula), table, weights = if (!is.null(weights)) str2lang(weights)))
  k <- if (criterion == "aic") 2 else log(nobs(full))
  walk <- step(full, direction = "both", k = k, trace = 0)
  # Dropping terms in every order that drop.scope() allows reaches every subset that respects marginality.
  level <- list(labels(terms(full)))
  best <- NULL
  count <- 0
  while (length(level)) {
    fits <- lapply(level, function(kept) {
      update(full, reformulate(c("1", kept), ".", attr(terms(full), "intercept") == 1))
    })
    best <- c(min(sapply(fits, function(f) extractAIC(f, k = k)[2])), best)
    count <- count + length(level)
    smaller <- function(kept) {
      if (length(kept)) lapply(match(drop.scope(reformulate(kept)), labels(terms(reformulate(kept)))), function(i) kept[-i])
    }
    level <- unique(unlist(lapply(level, smaller), recursive = FALSE))
  }
  list(formula = formula, criterion = criterion, data = data, weights = weights,
       steps = I(walk$anova$AIC), chosen = I(labels(terms(walk))), best = I(best), count = count)
}

side_by_side <- function(formulas, family) {
  shared <- mtcars[-c(3, 12), ]
  fits <- lapply(formulas, function(f) glm(as.formula(f), family, shared))
  list(formulas = formulas, family = family, aic = sapply(fits, AIC), bic = sapply(fits, BIC))
}

jsonlite::write_json(list(
  searches = list(
    search("bodyfat ~ . - Density", "aic", "bodyfat"),
    search("bodyfat ~ Age + Weight + Neck + Abdomen + Hip + Thigh + Wrist", "bic", "bodyfat"),
    search("mpg ~ wt * hp * qsec", "bic"),
    search("mpg ~ wt * factor(cyl) + hp * factor(am) + drat", "aic"),
    search("mpg ~ wt + poly(hp, 2) + factor(gear) + drat", "aic", weights = "1 / disp"),
    search("mpg ~ 0 + wt + hp + qsec + carb", "aic")
  ),
  # The tests take wt away from rows 3 and 12.
  comparisons = list(
    side_by_side(c("mpg ~ wt", "mpg ~ hp + factor(cyl)"), "gaussian"),
    side_by_side(c("cbind(carb, gear) ~ wt", "cbind(carb, gear) ~ hp + qsec"), "binomial"),
    side_by_side(c("carb ~ wt + offset(log(gear))", "carb ~ hp"), "poisson")
  )
), "model_choice.json", auto_unbox = TRUE, digits = NA, null = "null", pretty = TRUE)
