data:
  path: ../../data/cars.csv
  observation: car
  labels:
    dist: {label: stopping distance, unit: ft}
    speed: {label: speed, unit: mph}
hypotheses:
  h: {test: correlation, of: [speed, dist]}
sections:
  - correlation
