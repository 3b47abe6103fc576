title: The two-sample t-test
summary: Welch's or the pooled test of two means, with its conditions, interval, size of effect and box plots.
model: none
tests: [two-sample]
facts: first_course.means.TwoSample
