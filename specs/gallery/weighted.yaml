data:
  path: ../../data/trees.csv
  observation: tree
  labels:
    Volume: {label: volume, unit: cubic feet}
    Height: {label: height, unit: ft}
models:
  m: Volume ~ Height
sections:
  - weighted
