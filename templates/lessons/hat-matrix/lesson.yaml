title: The hat matrix and leverage
summary: The projection onto the columns of X; its symmetry, idempotence and trace; the largest leverages.
supports: [vcov]
facts: diagnostics.exercises.HatMatrixExercises
options:
  rows: {description: How many observations to list., type: integer, default: 5, min: 1, max: 50}
