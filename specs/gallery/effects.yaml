data:
  path: ../../data/mtcars.csv
  observation: car
  labels:
    mpg: {label: fuel economy, unit: mpg}
    wt: {label: weight, unit: 1000 lb}
    hp: {label: power, unit: hp}
models:
  m: log(mpg) ~ hp + I(hp^2) + log(wt)
sections:
  - effects
