data:
  path: ../../data/mtcars.csv
  observation: car
  labels:
    mpg: {label: fuel economy, unit: mpg}
    wt: {label: weight, unit: 1000 lb}
    hp: {label: power, unit: hp}
    qsec: {label: quarter-mile time, unit: s}
    disp: {label: displacement, unit: cubic inches}
models:
  m: mpg ~ wt + hp + disp + qsec
sections:
  - ridge
