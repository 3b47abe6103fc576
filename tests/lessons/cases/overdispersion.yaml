example:
  data: {path: mtcars.csv, observation: car}
  models: {m: {formula: hp ~ wt + factor(cyl), family: poisson}}
refuses: [logistic, probit]
slips:
  python:
    - ["se_plain * np.sqrt(dispersion)", "se_plain * dispersion"]
  r:
    - ["dispersion <- pearson / df_residual", "dispersion <- pearson / n"]
