data:
  path: ../../data/mroz.csv
  observation: [woman, women]
  labels:
    wage: {label: hourly wage, unit: dollars}
    educ: {label: schooling, unit: years}
    exper: {label: experience, unit: years}
    fatheduc: {label: father's schooling, unit: years}
models:
  ordinary: log(wage) ~ educ + exper
  m: log(wage) ~ educ + exper | fatheduc + exper
sections:
  - instruments
