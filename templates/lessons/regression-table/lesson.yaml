title: The models side by side
summary: Any models in one table, as in a paper, with standard errors in brackets, stars, n and fit. Responses, families and data may differ.
families: any
supports: [links, vcov, instruments]
facts: choosing.regression_table.RegressionTable
options:
  models: {description: "The models, in order; by default all.", type: list}
  stars: {description: "Whether to mark p-values below 0.05, 0.01 and 0.001.", type: boolean, default: true}
  error-digits: {description: "The significant digits of each standard error. Its estimate gets the same decimal places.", type: integer, default: 2, min: 1, max: 6}
