example:
  data: {path: mtcars.csv, labels: {wt: {label: weight, unit: 1000 lb}, mpg: {label: fuel economy, unit: mpg}}, observation: car}
  models: {m: mpg ~ wt + hp}
refuses: [no-intercept, offset, perfect, constant]
slips:
  python:
    - [" - np.log(<< given >>).mean()", ""]
  r:
    - ["qchisq(<< level >>, 1) / 2", "qchisq(<< level >>, 1)"]
