example:
  data: {path: mtcars.csv, labels: {wt: weight, hp: power}, observation: car}
  models: {m: mpg ~ wt + hp + qsec + drat}
refuses: [intercept-only, perfect, constant, quasi]
slips:
  python: [["m = len(columns)", "m = len(terms)"]]
  r: [["which.min(sapply", "which.max(sapply"]]
