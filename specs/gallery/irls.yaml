data:
  path: ../../data/birthwt.csv
  observation: birth
  labels:
    low: low birth weight
    lwt: {label: the mother's weight, unit: lb}
models:
  m: {formula: low ~ lwt, family: binomial}
sections:
  - irls
