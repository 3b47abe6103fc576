title: The share of variation explained
summary: R² as a ratio of sums of squares and by the matrix formula, and adjusted R².
supports: [vcov]
facts: basics.exercises.RSquaredExercises
