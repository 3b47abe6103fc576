example:
  data: {path: mtcars.csv, labels: {mpg: {label: fuel economy, unit: mpg}, wt: {label: weight, unit: 1000 lb}}, observation: car}
  models: {m: mpg ~ wt + hp + qsec}
  hypotheses: {pair: hp = qsec = 0}
without-matrices: [mpg ~ wt, mpg ~ factor(cyl)]
refuses: [intercept-only]
slips:
  python:
    - ['stats.f.sf(', 'stats.f.cdf(']
    - ['X0 = X[:, << at(kept_columns) >>]', 'X0 = X[:, [0, 3]]']
  r:
    - ['q <- << df_regression if by_sums else "ncol(X) - ncol(X0)" >>', 'q <- ncol(X)']
