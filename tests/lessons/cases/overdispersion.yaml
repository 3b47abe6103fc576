refuses: [logistic, probit]
slips:
  python:
    - ["se_plain * np.sqrt(dispersion)", "se_plain * dispersion"]
  r:
    - ["dispersion <- pearson / df_residual", "dispersion <- pearson / n"]
