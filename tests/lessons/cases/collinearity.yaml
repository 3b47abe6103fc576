example:
  data: {path: mtcars.csv, labels: {wt: {label: weight, unit: 1000 lb}, mpg: {label: fuel economy, unit: mpg}}, observation: car}
  models: {m: mpg ~ wt + disp + factor(cyl)}
refuses: [one-predictor, intercept-only, one-factor, cell-means, constant]
slips:
  python:
    - ["Z = X[:, 1:] - X[:, 1:].mean(axis=0)", "Z = X[:, 1:]"]
  r:
    - ["inflation^(1 / lengths(blocks))", "inflation / lengths(blocks)"]
