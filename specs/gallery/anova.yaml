data:
  path: ../../data/toothgrowth.csv
  observation: guinea pig
  labels:
    len: cell length
    supp: supplement
    dose: {label: dose, unit: mg a day}
models:
  m: len ~ factor(dose) * supp
sections:
  - anova
