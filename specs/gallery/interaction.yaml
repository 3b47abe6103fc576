data:
  path: ../../data/whiteside.csv
  observation: week
  factors: {Insul: [Before, After]}
  labels:
    Gas: {label: gas used, unit: 1000 cubic feet}
    Temp: {label: temperature, unit: °C}
    Insul: insulation
models:
  m: Gas ~ Temp * Insul
sections:
  - interaction
