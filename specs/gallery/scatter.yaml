data:
  path: ../../data/mtcars.csv
  observation: car
  labels:
    mpg: {label: fuel economy, unit: mpg}
    wt: {label: weight, unit: 1000 lb}
    am: manual transmission
models:
  m: log(mpg) ~ log(wt) + factor(am)
sections:
  - scatter
