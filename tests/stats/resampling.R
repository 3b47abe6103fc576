# Writes resampling.json: what lm() and MASS::lm.ridge() give on mtcars, with the random draws they were given.
# Run in this folder: Rscript resampling.R
set.seed(1)
n <- nrow(mtcars)

ridge <- lapply(
  c("mpg ~ wt + hp + disp + qsec", "mpg ~ wt * factor(cyl)", "mpg ~ 0 + wt + hp", "mpg ~ hp + qsec + offset(-3 * wt)"),
  function(formula) {
    fit <- MASS::lm.ridge(as.formula(formula), mtcars, lambda = c(0, 0.3, 7, 5000))
    list(formula = formula, lambda = fit$lambda, coef = unname(coef(fit)), gcv = unname(fit$GCV), scales = unname(fit$scales))
  }
)

# Weighted errors of prediction, by refitting. A level that the other folds lack gives NA.
held_out <- function(fold) {
  errors <- numeric(n)
  for (k in unique(fold)) {
    fit <- lm(mpg ~ wt + factor(carb), mtcars[fold != k, ], weights = 1 / disp)
    test <- mtcars[fold == k, ]
    test$carb[!test$carb %in% mtcars$carb[fold != k]] <- NA
    errors[fold == k] <- if (all(is.na(test$carb))) NA else (test$mpg - predict(fit, test)) / sqrt(test$disp)
  }
  errors
}
fold <- sample(rep_len(1:4, n))
fold[mtcars$carb == 3] <- 2
validation <- list(fold = fold, k_fold = held_out(fold), leave_one_out = held_out(seq_len(n)))

full <- lm(mpg ~ wt + factor(carb), mtcars)
refit <- function(y) lm(y ~ wt + factor(carb), mtcars)
draws <- replicate(8, sample(n, replace = TRUE), simplify = FALSE)
draws[[8]] <- sample(which(mtcars$carb != 1), n, replace = TRUE)
bootstrap <- lapply(draws, function(drawn) {
  cases <- coef(lm(mpg ~ wt + factor(carb), mtcars[drawn, ]))
  pool <- resid(full) * sqrt(n / df.residual(full))
  list(
    drawn = drawn, wt = cases[["wt"]],
    # Without the reference level, lm() would quietly compare with another.
    carb6 = if (1 %in% mtcars$carb[drawn]) unname(cases["factor(carb)6"]) else NA,
    residuals = coef(refit(fitted(full) + pool[drawn]))[["wt"]]
  )
})

errors <- rnorm(n, sd = 3)
sampling <- list(errors = errors, wt = unname(coef(summary(refit(fitted(full) + errors)))["wt", 1:2]))
values <- rexp(57)
percentile <- list(values = values, row = unname(c(sd(values), quantile(values, c(0.05, 0.95)))))

# Freedman and Lane's steps in full, for mpg ~ wt + hp + qsec.
order <- sample(n)
shuffle <- function(statement, right, signed = FALSE) {
  small <- lm(reformulate(right, "mpg"), mtcars)
  cars <- transform(mtcars, mpg = fitted(small) + resid(small)[order])
  large <- lm(mpg ~ wt + hp + qsec, cars)
  F <- anova(lm(reformulate(right, "mpg"), cars), large)$F[2]
  list(statement = statement, order = order, statistic = if (signed) sign(coef(large)[["wt"]] + 3) * sqrt(F) else F)
}
permutation <- list(
  shuffle("wt = -3", "hp + qsec + offset(-3 * wt)", signed = TRUE),
  shuffle("hp = qsec = 0", "wt"),
  shuffle("all slopes", "1"),
  shuffle("hp = qsec, wt = -4", "I(hp + qsec) + offset(-4 * wt)")
)

answers <- mget(c("ridge", "validation", "bootstrap", "sampling", "percentile", "permutation"))
answers$version <- paste(R.version.string, "with MASS", packageVersion("MASS"))
jsonlite::write_json(answers, "resampling.json", auto_unbox = TRUE, digits = NA, na = "null", pretty = TRUE)
