title: The lasso
summary: Coordinate descent, the path of the coefficients, and λ by cross-validation, as in glmnet. There may be more predictors than rows.
facts: choosing.lasso.LassoRegression
options:
  lambda: {description: "The penalty, on the scale of glmnet; by default the one with the least cross-validated error.", type: number, min: 0, max: 1.0e+30}
  folds: {description: "The number of folds; by default 10, or one a row if there are fewer rows.", type: integer, min: 2, max: 100}
