data:
  path: ../../data/birthwt.csv
  observation: birth
  labels:
    low: low birth weight
hypotheses:
  h: {test: chi-square, of: [race, low]}
sections:
  - chi-square
