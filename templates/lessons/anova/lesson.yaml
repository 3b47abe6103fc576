title: Analysis of variance
summary: Group means, and each term's sum of squares, mean square and F-test, of type 1, 2 or 3.
options:
  type:
    description: What a term is added to. 1, the terms before it; 2, all that do not contain it; 3, all others, under sum coding.
    type: integer
    default: 1
    choices: [1, 2, 3]
facts: factors.exercises.AnovaExercises
