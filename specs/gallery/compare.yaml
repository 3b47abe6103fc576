data:
  path: ../../data/mtcars.csv
  observation: car
  labels:
    mpg: {label: fuel economy, unit: mpg}
    wt: {label: weight, unit: 1000 lb}
    hp: {label: power, unit: hp}
    qsec: {label: quarter-mile time, unit: s}
models:
  weight: mpg ~ wt
  power: mpg ~ wt + hp
  both: mpg ~ wt + hp + qsec
sections:
  - compare
