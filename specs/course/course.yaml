title: A short course in regression
subtitle: Every result worked by hand, and checked
downloads: [script]
chapters:
  - first-course.qmd
  - lines.qmd
  - several-predictors.qmd
  - uncertainty.qmd
  - factors.qmd
  - experiments.qmd
  - diagnostics.qmd
  - transformations.qmd
  - choosing.qmd
  - resampling.qmd
  - errors.qmd
  - instruments.qmd
  - logistic.qmd
  - counts.qmd
appendices:
  - ../matrix-identities.yaml
  - ../bodyfat.yaml
