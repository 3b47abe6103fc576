title: Robust standard errors
summary: The sandwich by hand, for the model's `vcov` (or HC3, without one), beside the usual standard errors; the Breusch–Pagan test.
families: any
supports: [links, vcov, instruments]
prefers: vcov
facts: econometrics.robust_errors.RobustErrors
