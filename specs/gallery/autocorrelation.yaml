data:
  path: ../../data/phillips.csv
  observation: year
  labels:
    inf: {label: inflation, unit: "%"}
    unem: {label: unemployment, unit: "%"}
models:
  m: {formula: inf ~ unem, subset: year <= 1996}
sections:
  - autocorrelation
