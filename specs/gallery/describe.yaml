data:
  path: ../../data/duncan.csv
  observation: occupation
  labels:
    prestige: {label: prestige, unit: "%"}
    income: {label: income, unit: "%"}
    type: type of occupation
sections:
  - {lesson: describe, columns: [income, prestige, type]}
