data:
  path: ../../data/mtcars.csv
  observation: car
  labels:
    mpg: {label: fuel economy, unit: mpg}
hypotheses:
  h: {test: one-sample, of: mpg, value: 18}
sections:
  - one-sample
