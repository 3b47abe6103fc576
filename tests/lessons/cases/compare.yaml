example:
  data: {path: mtcars.csv, labels: {mpg: fuel economy}, observation: car}
  models: {weight: mpg ~ wt, power: mpg ~ wt + hp, both: mpg ~ wt + hp + qsec}
refuses: [intercept-only, perfect, constant, quasi]
without-matrices: [mpg ~ wt]
slips:
  python: [["misfit + 2 * m", "misfit + m"], ["2 * np.pi * ", ""]]
  r: [["log(n) * m", "log10(n) * m"]]
