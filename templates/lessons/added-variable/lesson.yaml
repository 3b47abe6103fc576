title: An added-variable plot
summary: One coefficient as the slope of residuals on residuals, with the other predictors taken out of both.
supports: [vcov]
facts: diagnostics.exercises.AddedVariableExercises
options:
  term: {description: 'The predictor, or one coefficient of a term that has several; by default the first that suits.'}
