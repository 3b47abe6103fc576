title: A t-test
summary: A test of one coefficient or one linear combination, against any value, on either side.
tests: [t]
supports: [vcov, instruments]
facts: inference.t_test.TTest
