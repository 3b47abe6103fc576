title: Coding a factor
summary: A factor's coding, its reference level, its group means, and what each coefficient means.
options:
  term: {description: The factor; by default the first.}
facts: factors.exercises.DummyCodingExercises
