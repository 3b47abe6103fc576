data:
  path: ../../data/mtcars.csv
  observation: car
  labels:
    mpg: {label: fuel economy, unit: mpg}
    wt: {label: weight, unit: 1000 lb}
    hp: {label: power, unit: hp}
models:
  m: mpg ~ wt + hp
sections:
  - {lesson: prediction, at: {wt: 3, hp: 120}}
