data:
  path: ../../data/mtcars.csv
  observation: car
  labels:
    mpg: {label: fuel economy, unit: mpg}
    wt: {label: weight, unit: 1000 lb}
    hp: {label: power, unit: hp}
    cyl: cylinder count
    am: manual transmission
models:
  plain: mpg ~ wt
  robust: {formula: mpg ~ wt + hp + factor(cyl), vcov: HC1}
  manual: {formula: am ~ wt + hp, family: binomial}
sections:
  - regression-table
