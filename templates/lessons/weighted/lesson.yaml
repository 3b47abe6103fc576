title: Weighted least squares
summary: Weights estimated from the residuals of an ordinary fit, and the refit with them.
supports: [vcov]
facts: econometrics.weighted.Weighted
options:
  method:
    description: Whether to model the log squared residuals or the absolute ones; by default the first, unless a residual is 0.
    choices: [log-squares, absolute]
  by: {description: What the variance may depend on., choices: [predictors, fitted], default: predictors}
