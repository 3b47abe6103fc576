example:
  data: {path: mtcars.csv, labels: {mpg: {label: fuel economy, unit: mpg}, wt: {label: weight, unit: 1000 lb}}, observation: car}
  models: {m: mpg ~ wt}
without-matrices: [mpg ~ wt, mpg ~ factor(cyl)]
slips:
  python:
    - ['.head(<< rows >>)', '.tail(<< rows >>)']
  r:
    - ['head(<< source', 'tail(<< source']
