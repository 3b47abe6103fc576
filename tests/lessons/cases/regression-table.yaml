example:
  data:
    path: mtcars.csv
    labels: {mpg: fuel economy, wt: {label: weight, unit: 1000 lb}, hp: power, cyl: cylinders}
    observation: car
  models:
    plain: mpg ~ wt
    robust: {formula: mpg ~ wt + hp + factor(cyl), vcov: HC1}
    manual: {formula: am ~ wt + hp, family: binomial}
refuses: [perfect, constant]
without-matrices: [mpg ~ wt]
slips:
  python: [["2 * stats.norm.sf", "stats.norm.sf"]]
  r: [["2 * pt(-abs(estimate / std_error), df)", "pt(-abs(estimate / std_error), df)"], ["places, row$estimate, stars", "places, 2 * row$estimate, stars"]]
