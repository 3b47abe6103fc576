title: Instrumental variables
summary: Two-stage least squares by matrices, the first-stage F, and why the second stage's own standard errors are wrong.
supports: [vcov, instruments]
prefers: instruments
facts: econometrics.instruments.Instruments
