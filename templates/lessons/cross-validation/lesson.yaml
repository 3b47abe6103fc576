title: Cross-validation
summary: The error of prediction by leave-one-out and by k-fold; for a generalized model, the deviance of the folds left out.
families: any
supports: [links]
facts: choosing.cross_validation.CrossValidation
options:
  folds: {description: "The number of folds; by default 10, or one a row if there are fewer rows.", type: integer, min: 2, max: 1000}
