example:
  data: {path: mtcars.csv, labels: {mpg: {label: fuel economy, unit: mpg}, wt: {label: weight, unit: 1000 lb}}, observation: car}
  models: {m: mpg ~ wt + hp}
without-matrices: [mpg ~ wt, mpg ~ factor(cyl)]
slips:
  python:
    - ['R2 = << RegSS >>', 'R2 = << RSS >>']
  r:
    - ['R2_adjusted <- 1 - ', 'R2_adjusted <- ']
