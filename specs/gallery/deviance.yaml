data:
  path: ../../data/birthwt.csv
  observation: birth
  labels:
    low: low birth weight
    lwt: {label: the mother's weight, unit: lb}
    smoke: smoking
    ht: hypertension
models:
  m: {formula: low ~ lwt + smoke + ht, family: binomial}
hypotheses:
  smoking: smoke = 0
sections:
  - deviance
