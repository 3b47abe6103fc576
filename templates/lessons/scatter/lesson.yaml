title: A first look
summary: The data plotted plainly, a panel for each predictor; with one predictor, the fitted line or curve too.
families: any
supports: [links, vcov, instruments]
facts: effects.exercises.ScatterExercises
options:
  predictors: {description: The variables to draw; by default the first twelve in the model., type: list}
