title: Checking the residuals
summary: Standardized residuals, plotted against the fit and each predictor; for a generalized model, deviance and binned residuals and goodness of fit.
families: any
supports: [links, vcov]
facts: diagnostics.exercises.DiagnosticsExercises
options:
  rows: {description: How many observations to list and to label in each plot., type: integer, default: 3, min: 1, max: 50}
