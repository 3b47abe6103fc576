# Writes model_choice.json: step(), AIC() of every subset and on shared rows, cross-validation by refitting,
# MASS::lm.ridge() with more columns than rows, and glmnet.
# Run in this folder: Rscript model_choice.R
set.seed(1)
tables <- list(mtcars = mtcars, bodyfat = read.csv("../../data/bodyfat.csv"))

search <- function(formula, criterion, data = "mtcars", weights = NULL, family = gaussian()) {
  table <- tables[[data]]
  full <- do.call(glm, list(as.formula(formula), family, table, control = list(epsilon = 1e-13, maxit = 200),
                            weights = if (!is.null(weights)) str2lang(weights)))
  k <- if (criterion == "aic") 2 else log(nobs(full))
  walk <- step(full, direction = "both", k = k, trace = 0)
  # Dropping terms in every order that drop.scope() allows reaches every subset that respects marginality.
  level <- list(labels(terms(full)))
  offsets <- names(model.frame(full))[attr(terms(full), "offset")]
  best <- NULL
  count <- 0
  while (length(level)) {
    fits <- lapply(level, function(kept) {
      update(full, reformulate(c("1", kept, offsets), ".", attr(terms(full), "intercept") == 1))
    })
    best <- c(min(sapply(fits, function(f) AIC(f, k = k))), best)
    count <- count + length(level)
    smaller <- function(kept) {
      if (length(kept)) lapply(match(drop.scope(reformulate(kept)), labels(terms(reformulate(kept)))), function(i) kept[-i])
    }
    level <- unique(unlist(lapply(level, smaller), recursive = FALSE))
  }
  list(formula = formula, criterion = criterion, data = data, weights = weights, family = family$family,
       link = family$link, steps = I(walk$anova$AIC + AIC(full, k = k) - walk$anova$AIC[1]),
       chosen = I(labels(terms(walk))), best = I(best), count = count)
}

side_by_side <- function(formulas, family) {
  shared <- mtcars[-c(3, 12), ]
  fits <- lapply(formulas, function(f) glm(as.formula(f), family, shared))
  list(formulas = formulas, family = family, aic = sapply(fits, AIC), bic = sapply(fits, BIC))
}

fold <- sample(rep_len(1:4, 32))
held_out <- function(formula, family) {
  losses <- numeric(32)
  for (k in 1:4) {
    fit <- glm(as.formula(formula), family, mtcars[fold != k, ], control = list(epsilon = 1e-14, maxit = 200))
    all_rows <- glm(as.formula(formula), family, mtcars)
    each <- family$dev.resids(all_rows$y, predict(fit, mtcars, type = "response"), all_rows$prior.weights)
    losses[fold == k] <- each[fold == k]
  }
  list(formula = formula, family = family$family, link = family$link, losses = losses)
}

wide <- MASS::lm.ridge(mpg ~ ., mtcars[c(1, 3, 5, 8, 12, 18, 29, 31), ], lambda = 2)

lasso <- function(formula, rows = 1:32, weights = NULL) {
  table <- mtcars[rows, ]
  X <- model.matrix(as.formula(formula), table)[, -1]
  w <- if (!is.null(weights)) eval(str2lang(weights), table)
  foldid <- rep_len(1:3, length(rows))
  own <- glmnet::glmnet(X, table$mpg, weights = w)$lambda
  lambda <- own[1] * (own[2] / own[1])^(0:99)  # its own grid, without the early stop
  cv <- glmnet::cv.glmnet(X, table$mpg, weights = w, lambda = lambda, foldid = foldid, thresh = 1e-22, maxit = 1e9)
  some <- c(1, 10, 30, 60, 100)
  list(formula = formula, rows = rows - 1, weights = weights, some = some - 1, lambda = lambda[some],
       path = unname(t(as.matrix(coef(cv$glmnet.fit))))[some, ], cvm = cv$cvm[some], cvsd = cv$cvsd[some],
       chosen = c(cv$lambda.min, cv$lambda.1se))
}

jsonlite::write_json(list(
  lasso = list(
    lasso("mpg ~ ."),
    lasso("mpg ~ wt * factor(cyl) + hp", weights = "1 / disp"),
    lasso("mpg ~ disp + hp + drat + wt + qsec + I(wt^2) + I(hp^2) + log(disp) + wt:hp + wt:qsec + drat:hp", c(1, 3:9, 12))
  ),
  fold = fold,
  held_out = list(
    held_out("am ~ mpg", binomial("probit")),
    held_out("cbind(carb, gear) ~ wt + hp", binomial("cloglog")),
    held_out("carb ~ hp + offset(log(gear))", quasipoisson()),
    held_out("mpg ~ wt + factor(cyl)", Gamma()),
    held_out("mpg ~ wt + hp", gaussian("log")),
    held_out("mpg ~ wt + hp", gaussian())
  ),
  wide_ridge = unname(coef(wide)),
  searches = list(
    search("bodyfat ~ . - Density", "aic", "bodyfat"),
    search("bodyfat ~ Age + Weight + Neck + Abdomen + Hip + Thigh + Wrist", "bic", "bodyfat"),
    search("mpg ~ wt * hp * qsec", "bic"),
    search("mpg ~ wt * factor(cyl) + hp * factor(am) + drat", "aic"),
    search("mpg ~ wt + poly(hp, 2) + factor(gear) + drat", "aic", weights = "1 / disp"),
    search("mpg ~ 0 + wt + hp + qsec + carb", "aic"),
    search("vs ~ mpg + drat + am", "aic", family = binomial("probit")),
    search("cbind(carb, gear) ~ wt * hp + qsec", "bic", family = binomial()),
    search("carb ~ wt + hp + factor(cyl) + offset(log(gear))", "aic", family = poisson()),
    search("mpg ~ wt + hp + drat + qsec", "bic", family = Gamma("log")),
    search("mpg ~ wt + hp + drat + carb", "bic", family = gaussian("log"))
  ),
  # The tests take wt away from rows 3 and 12.
  comparisons = list(
    side_by_side(c("mpg ~ wt", "mpg ~ hp + factor(cyl)"), "gaussian"),
    side_by_side(c("cbind(carb, gear) ~ wt", "cbind(carb, gear) ~ hp + qsec"), "binomial"),
    side_by_side(c("carb ~ wt + offset(log(gear))", "carb ~ hp"), "poisson")
  )
), "model_choice.json", auto_unbox = TRUE, digits = NA, null = "null", pretty = TRUE)
