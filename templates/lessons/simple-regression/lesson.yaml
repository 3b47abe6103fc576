title: The line from sums
summary: The slope and intercept of a straight line, from Sxy / Sxx.
facts: basics.simple_regression.SimpleRegression
