slips:
  python:
    - ['pd.DataFrame([beta_hat]', 'pd.DataFrame([2 * beta_hat]']
    - ['XtX = X.T @ X', 'XtX = X.T @ X / n']
  r:
    - ["%>\nbeta_hat", "%>\n2 * beta_hat"]
