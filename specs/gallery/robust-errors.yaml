data:
  path: ../../data/mtcars.csv
  observation: car
  labels:
    mpg: {label: fuel economy, unit: mpg}
    wt: {label: weight, unit: 1000 lb}
    hp: {label: power, unit: hp}
models:
  usual: mpg ~ wt + hp
  m: {formula: mpg ~ wt + hp, vcov: HC1}
sections:
  - robust-errors
