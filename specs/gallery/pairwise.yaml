data:
  path: ../../data/toothgrowth.csv
  observation: guinea pig
  labels:
    len: cell length
    dose: {label: dose, unit: mg a day}
models:
  m: len ~ factor(dose)
sections:
  - pairwise
