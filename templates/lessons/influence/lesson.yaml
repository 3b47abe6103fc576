title: Influential observations
summary: Cook's distance, against really leaving an observation out; for a linear model also DFFITS, DFBETAS and a test for an outlier.
families: any
supports: [links]
facts: diagnostics.exercises.InfluenceExercises
options:
  rows: {description: How many observations to list., type: integer, default: 5, min: 1, max: 50}
