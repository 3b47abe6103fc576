title: Correlation
summary: Pearson's correlation and its test, with its conditions, interval and scatter plot.
model: none
tests: [correlation]
facts: first_course.correlation.Correlation
