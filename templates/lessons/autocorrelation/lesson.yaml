title: Autocorrelation
summary: For rows in time order, the residuals' lag plot, the Durbin–Watson test with its p-value, and the Prais–Winsten fit.
supports: [vcov]
facts: econometrics.autocorrelation.Autocorrelation
