title: The chi-square test
summary: A test of fit or of independence, with expected counts, conditions, intervals, size of effect and a bar chart.
model: none
tests: [chi-square]
facts: first_course.chi_square.ChiSquare
