title: An F-test
summary: A test of all slopes, of a subset or a nested model, or of any linear restrictions.
tests: [F]
supports: [vcov, instruments]
facts: inference.exercises.FTestExercises
