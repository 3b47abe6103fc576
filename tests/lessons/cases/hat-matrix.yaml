example:
  data: {path: mtcars.csv, labels: {wt: {label: weight, unit: 1000 lb}, mpg: {label: fuel economy, unit: mpg}}, observation: car}
  models: {m: mpg ~ wt + hp}
slips:
  python:
    - ["h / h.mean()", "h / h.max()"]
  r:
    - ["X %*% V %*% t(X)", "X %*% t(X)"]
