data:
  path: ../../data/mtcars.csv
  observation: car
  labels:
    mpg: {label: fuel economy, unit: mpg}
    wt: {label: weight, unit: 1000 lb}
    disp: {label: displacement, unit: cubic inches}
    cyl: cylinder count
models:
  m: mpg ~ wt + disp + factor(cyl)
sections:
  - collinearity
