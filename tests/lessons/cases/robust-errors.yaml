example:
  data: {path: mtcars.csv, labels: {wt: {label: weight, unit: 1000 lb}}, observation: car}
  models: {usual: mpg ~ wt + hp, m: {formula: mpg ~ wt + hp, vcov: HC1}}
refuses: [perfect, constant]
slips:
  python:
    - ["(1 - leverage) ** -2", "(1 - leverage) ** -1"]
  r:
    - ['"n / df_residual * " if vcov.kind == "HC1"', '""']
