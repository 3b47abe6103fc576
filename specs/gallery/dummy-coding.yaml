data:
  path: ../../data/mtcars.csv
  observation: car
  labels:
    mpg: {label: fuel economy, unit: mpg}
    wt: {label: weight, unit: 1000 lb}
    cyl: cylinder count
models:
  m: mpg ~ factor(cyl) + wt
sections:
  - dummy-coding
