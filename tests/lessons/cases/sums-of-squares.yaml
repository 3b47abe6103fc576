example:
  data: {path: mtcars.csv, labels: {mpg: {label: fuel economy, unit: mpg}, wt: {label: weight, unit: 1000 lb}}, observation: car}
  models: {m: mpg ~ wt + hp}
without-matrices: [mpg ~ wt, mpg ~ factor(cyl)]
slips:
  python:
    - ['<< "n - 1" if intercept else "n" >>]', 'n]']
    - ['<< TSS >> = np.sum((y - y_bar) ** 2)', '<< TSS >> = np.sum(y**2)']
  r:
    - ['df_residual, n)', 'df_residual, n - 1)']
