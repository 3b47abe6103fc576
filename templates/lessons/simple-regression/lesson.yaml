title: The line from sums
summary: The slope and intercept of a straight line, from Sxy / Sxx.
supports: [vcov]
facts: basics.exercises.SimpleRegressionExercises
