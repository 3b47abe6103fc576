title: Least squares with matrices
summary: The model matrix, the normal equations, the estimates and the fitted equation.
supports: [vcov]
facts: basics.exercises.LeastSquaresExercises
