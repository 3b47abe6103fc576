data:
  path: ../../data/trees.csv
  observation: tree
  labels:
    Volume: {label: volume, unit: cubic feet}
    Girth: {label: diameter, unit: in}
    Height: {label: height, unit: ft}
models:
  m: Volume ~ Girth + Height
sections:
  - box-cox
