title: Lack of fit
summary: The residual sum of squares split into pure error and lack of fit, and the F-test of one against the other.
facts: factors.exercises.LackOfFitExercises
