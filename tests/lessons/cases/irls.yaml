example:
  data: {path: mtcars.csv, labels: {wt: {label: weight, unit: 1000 lb}, vs: straight engine}, observation: car}
  models: {m: {formula: vs ~ wt, family: binomial}}
slips:
  python:
    - ["W, z = weights * v,", "W, z = weights * v * mu,"]
    - ["np.sqrt(np.diag(cov_beta))", "np.diag(cov_beta)"]
  r:
    - ["V <- solve(t(X * W_hat) %*% X)", "V <- solve(t(X) %*% X)"]
