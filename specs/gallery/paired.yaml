data:
  path: ../../data/duncan.csv
  observation: occupation
  labels:
    income: {label: income, unit: "%"}
    education: {label: education, unit: "%"}
hypotheses:
  h: {test: paired, of: [education, income]}
sections:
  - paired
