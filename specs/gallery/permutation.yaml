data:
  path: ../../data/mtcars.csv
  observation: car
  labels:
    mpg: {label: fuel economy, unit: mpg}
    wt: {label: weight, unit: 1000 lb}
    hp: {label: power, unit: hp}
    qsec: {label: quarter-mile time, unit: s}
models:
  m: mpg ~ wt + hp + qsec
hypotheses:
  time: qsec = 0
sections:
  - {lesson: permutation, replicates: 999}
