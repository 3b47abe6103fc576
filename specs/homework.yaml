title: "Homework 4: weight, power and fuel"
data:
  path: ../data/mtcars.csv
  sample: 25
  select: [mpg, wt, hp]
  observation: car
  labels:
    mpg: {label: fuel economy, unit: miles per gallon}
    wt: {label: weight, unit: 1000 lb}
    hp: {label: power, unit: horsepower}
models:
  main: mpg ~ wt + hp
hypotheses:
  power: hp = 0
lessons: {show: [exercises]}
variants: {count: 3}
toc: false
