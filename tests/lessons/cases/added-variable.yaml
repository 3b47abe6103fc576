example:
  data: {path: mtcars.csv, labels: {wt: {label: weight, unit: 1000 lb}, mpg: {label: fuel economy, unit: mpg}}, observation: car}
  models: {m: mpg ~ wt + hp}
refuses: [intercept-only]
slips:
  python:
    - ["/ (e_x @ e_x)", "/ (e_y @ e_y)"]
  r:
    - ["qr.resid(others, << y >>)", "<< y >>"]
