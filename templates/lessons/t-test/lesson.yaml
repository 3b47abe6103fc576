title: A t-test
summary: A test of one coefficient or one linear combination, against any value, on either side.
tests: [t]
facts: inference.t_test.TTest
