example:
  data:
    path: mtcars.csv
    labels: {wt: {label: weight, unit: 1000 lb}, mpg: {label: fuel economy, unit: mpg}}
    observation: car
  models: {m: log(mpg) ~ log(wt) + factor(am)}
refuses: [intercept-only]
without-matrices: [mpg ~ wt, mpg ~ factor(cyl)]
slips:
  python:
    - ["eta = X_new @ beta", "eta = 1.1 * X_new @ beta"]
  r:
    - ["eta <- drop(X_new %*% beta)", "eta <- drop(X_new %*% rev(beta))"]
