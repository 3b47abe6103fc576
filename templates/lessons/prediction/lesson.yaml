title: Prediction
summary: Intervals for the mean response and for a new observation, their bands, and a check for extrapolation.
families: any
supports: [links, vcov]
options:
  at:
    description: Column → a value, or a list with one for each point. A column left out takes its median or commonest level.
    type: mapping
  level: {description: The level of the intervals; by default 1 − alpha., type: number}
facts: inference.exercises.PredictionExercises
