# Writes deviance.json: R's ratios, dispersions, and Wald and likelihood-ratio tests. Needs car and jsonlite.
# Run in this folder: Rscript deviance.R

# The second fit starts at the maximum, so its standard errors use the final weights.
fit <- function(formula, family) {
  first <- glm(as.formula(formula), family, mtcars, epsilon = 1e-14)
  glm(as.formula(formula), family, mtcars, start = coef(first))
}
case <- function(formula, family, statement, reduced, equations = statement) {
  full <- fit(formula, family)
  wald <- car::linearHypothesis(full, equations)
  ratio <- anova(fit(reduced, family), full, test = "Chisq")
  list(
    formula = formula, family = family, statement = statement,
    ratios = unname(exp(cbind(coef(full), confint.default(full, level = 0.9)))[-1, , drop = FALSE]),
    dispersion = sum(residuals(full, "pearson")^2) / df.residual(full),
    wald = wald$Chisq[2], p_wald = wald$`Pr(>Chisq)`[2],
    G2 = ratio$Deviance[2], p_ratio = ratio$`Pr(>Chi)`[2]
  )
}
jsonlite::write_json(list(
  case("am ~ wt + hp", "binomial", "hp = 0", "am ~ wt"),
  case("am ~ wt + hp", "binomial", "wt = -5", "am ~ hp + offset(-5 * wt)"),
  case("am ~ wt + hp", "binomial", "all slopes", "am ~ 1", c("wt = 0", "hp = 0")),
  case("cbind(carb, gear) ~ wt + qsec", "binomial", "wt = qsec", "cbind(carb, gear) ~ I(wt + qsec)"),
  case("hp ~ wt + qsec + drat + offset(log(cyl))", "poisson", "wt = drat + 0.2, qsec = -0.1",
       "hp ~ I(wt + drat) + offset(log(cyl) + 0.2 * wt - 0.1 * qsec)", c("wt = drat + 0.2", "qsec = -0.1"))
), "deviance.json", auto_unbox = TRUE, digits = NA, pretty = TRUE)
