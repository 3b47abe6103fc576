title: Ridge regression
summary: The closed form, the path of the coefficients, and λ by generalized cross-validation. There may be more predictors than rows.
facts: choosing.ridge.RidgeRegression
options:
  lambda: {description: "The penalty, on the scale of MASS::lm.ridge; by default the one with the least GCV.", type: number, min: 0, max: 1.0e+30}
