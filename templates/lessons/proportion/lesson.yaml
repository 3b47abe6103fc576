title: A test of proportions
summary: The z test of one proportion or of two, with its conditions, interval, ratio and bar chart.
model: none
tests: [proportion]
facts: first_course.proportion.Proportion
