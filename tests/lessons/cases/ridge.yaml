example:
  data: {path: mtcars.csv, labels: {wt: weight, disp: displacement}, observation: car}
  models: {m: mpg ~ wt + hp + disp + qsec}
refuses: [intercept-only, perfect, constant]
slips:
  python: [["penalty * np.eye", "n * penalty * np.eye"]]
  r: [["colMeans(Z^2)", "colSums(Z^2) / (n - 1)"]]
