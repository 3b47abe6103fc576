title: The paired t-test
summary: A test of the mean difference within pairs, with its conditions, interval, size of effect and histogram.
model: none
tests: [paired]
facts: first_course.means.Paired
