title: Comparing models
summary: AIC, BIC and the coefficients of several models of one response, on the same rows. Their links may differ.
families: any
supports: [links]
facts: choosing.compare.Compare
options:
  models: {description: "The models; by default all with the same response, family and data. A lone one is compared with the intercept alone.", type: list}
