example:
  data: {path: mtcars.csv, labels: {hp: {label: power, unit: hp}, vs: straight engine}, observation: car}
  models: {m: {formula: vs ~ hp + am, family: binomial}}
  hypotheses: {gearbox: am = 0}
slips:
  python:
    - ["change = steps * beta_hat[columns]", "change = beta_hat[columns]"]
    - ["G2 = reduced_deviance - deviance_of(eta_hat)", "G2 = 2 * (reduced_deviance - deviance_of(eta_hat))"]
  r:
    - ["lower = change - margin", "lower = change - std_error"]
