slips:
  python:
    - ["change = steps * beta_hat[columns]", "change = beta_hat[columns]"]
    - ["G2 = reduced_deviance - deviance_of(eta_hat)", "G2 = 2 * (reduced_deviance - deviance_of(eta_hat))"]
  r:
    - ["lower = change - margin", "lower = change - std_error"]
