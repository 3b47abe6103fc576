example:
  data: {path: mtcars.csv, labels: {wt: {label: weight, unit: 1000 lb}}, observation: car}
  models: {m: mpg ~ wt + hp}
without-matrices: [mpg ~ wt, mpg ~ factor(cyl)]
slips:
  python:
    - ["(1 + level) / 2", "level"]
    - ["(2 * %d)", "(%d)"]
  r:
    - ["sqrt(diag(V))", "diag(V)"]
