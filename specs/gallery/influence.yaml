data:
  path: ../../data/duncan.csv
  observation: occupation
  labels:
    prestige: {label: prestige, unit: "%"}
    income: {label: income, unit: "%"}
    education: {label: education, unit: "%"}
models:
  m: prestige ~ income + education
sections:
  - influence
