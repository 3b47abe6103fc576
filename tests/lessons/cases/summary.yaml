example:
  data: {path: mtcars.csv, labels: {mpg: {label: fuel economy, unit: mpg}, wt: {label: weight, unit: 1000 lb}}, observation: car}
  models: {m: mpg ~ wt + hp}
without-matrices: [mpg ~ wt, mpg ~ factor(cyl)]
slips:
  python:
    - ['np.sqrt(np.diag(V))', 'np.diag(V)']
  r:
    - ['sqrt(diag(V))', 'diag(V)']
