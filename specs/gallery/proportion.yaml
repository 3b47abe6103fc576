data:
  path: ../../data/birthwt.csv
  observation: birth
  labels:
    low: low birth weight
    smoke: smoking
hypotheses:
  h: {test: proportion, of: low ~ smoke}
sections:
  - proportion
