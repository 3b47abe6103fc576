refuses: [intercept-only]
without-matrices: [mpg ~ wt, mpg ~ factor(cyl)]
slips:
  python:
    - ["eta = X_new @ beta", "eta = 1.1 * X_new @ beta"]
  r:
    - ["eta <- drop(X_new %*% beta)", "eta <- drop(X_new %*% rev(beta))"]
