example:
  data: {path: mtcars.csv, labels: {mpg: {label: fuel economy, unit: mpg}, cyl: cylinder count}, observation: car}
  models: {m: mpg ~ factor(cyl) + wt}
refuses: [intercept-only]
without-matrices: [mpg ~ wt, mpg ~ factor(cyl)]
slips:
  python:
    - ["ms_all = ss_all / df_all", "ms_all = ss_all / df_residual"]
    - ['SD="std"', 'SD="var"']
  r:
    - [", lower.tail = FALSE", ""]
