title: The data
summary: The first rows of the data, their size, every row that is left out, and any that stands far from the rest.
families: any
supports: [links, vcov, instruments]
model: optional
facts: basics.exercises.DataExercises
options:
  rows: {description: How many rows to show., type: integer, default: 6, min: 1, max: 60}
  columns: {description: "The columns to show, or all. By default, those that the models and tests use.", type: list}
