title: Collinearity
summary: Variance inflation factors from an auxiliary regression, generalized for factors; the condition number.
facts: diagnostics.exercises.CollinearityExercises
options:
  term: {description: The term whose auxiliary regression is shown; by default the first.}
