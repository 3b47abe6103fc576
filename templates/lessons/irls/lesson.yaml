title: Fitting by reweighted least squares
summary: A generalized linear model, fitted by repeated weighted least squares, with its standard errors and its curve.
families: generalized
supports: [links, vcov]
facts: generalized.irls.Irls
