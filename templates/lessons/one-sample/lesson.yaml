title: The one-sample t-test
summary: A test of one mean, with its conditions, interval, size of effect and histogram.
model: none
tests: [one-sample]
facts: first_course.means.OneSample
