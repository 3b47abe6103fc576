data:
  path: ../../data/cars.csv
  observation: car
  labels:
    dist: {label: stopping distance, unit: ft}
    speed: {label: speed, unit: mph}
models:
  m: dist ~ speed
sections:
  - simple-regression
