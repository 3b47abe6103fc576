# Writes effects.json. Run it from this folder: Rscript effects.R
# Changes come from predict(), and slopes and turning points from formulas given to car::deltaMethod().
cars <- transform(mtcars, cyl = factor(cyl))
ends <- function(estimate, se, critical) unname(c(estimate, estimate - critical * se, estimate + critical * se))
critical <- function(fit) if (inherits(fit, "glm")) qnorm(0.975) else qt(0.975, df.residual(fit))
delta <- function(fit, g) {
  b <- setNames(coef(fit), paste0("b", seq_along(coef(fit)) - 1))
  found <- car::deltaMethod(b, g, vcov. = unname(vcov(fit)))
  ends(found$Estimate, found$SE, critical(fit))
}
change <- function(fit, new) {
  rows <- model.matrix(delete.response(terms(fit)), new, xlev = fit$xlevels)
  d <- rows[2, ] - rows[1, ]
  ends(diff(predict(fit, new)), sqrt(drop(d %*% vcov(fit) %*% d)), critical(fit))
}
exact <- glm.control(1e-14, 100)
square <- lm(mpg ~ hp + I(hp^2) + wt, cars)
crossed <- lm(mpg ~ wt * cyl + hp, cars)
logged <- lm(log10(mpg) ~ log2(hp) + wt, cars)
logistic <- glm(am ~ wt + hp, binomial, cars, control = exact)
rate <- glm(carb ~ log(hp) + offset(log(hp)), poisson, cars, control = exact)
answers <- list(
  slope_of_square = delta(square, "b1 + 2 * 150 * b2"),
  turning_point = delta(square, "-b1 / (2 * b2)"),
  slope_of_cubic = delta(lm(mpg ~ hp + I(hp^2) + I(hp^3), cars), "b1 + 2 * 150 * b2 + 3 * 150^2 * b3"),
  slope_of_root = delta(lm(mpg ~ sqrt(hp), cars), "b1 / (2 * sqrt(150))"),
  spline = change(lm(mpg ~ splines::ns(hp, 3) + wt, cars), data.frame(hp = c(100, 200), wt = 3)),
  simple_slope = delta(crossed, "b1 + b6"),
  simple_effect = change(crossed, data.frame(wt = 3, hp = 100, cyl = c("4", "6"))),
  doubling = 10^delta(logged, "b1"),
  elasticity = delta(logged, "b1 * log(10) / log(2)"),
  odds_ratio = exp(delta(logistic, "10 * b2")),
  probability = delta(logistic, "1 / (1 + exp(-b0 - 3.2 * b1 - 120 * b2)) - 1 / (1 + exp(-b0 - 3 * b1 - 120 * b2))"),
  through_offset = change(rate, data.frame(hp = c(100, 200))),
  mean_of_square = unname(predict(square, data.frame(hp = 150, wt = 3), interval = "confidence")[1, ])
)
jsonlite::write_json(answers, "effects.json", digits = NA, pretty = TRUE)
