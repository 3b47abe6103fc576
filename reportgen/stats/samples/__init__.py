"""The tests of a first course, which need no model. Each is of a sample: a column or two of a table."""

from collections.abc import Callable

from reportgen.stats.samples.correlation import correlation_test
from reportgen.stats.samples.counts import chi_square_test, proportion_test
from reportgen.stats.samples.means import one_sample_test, paired_test, two_sample_test
from reportgen.stats.samples.result import SampleTest

# By the name that a spec gives under `test`.
TESTS: dict[str, Callable[..., SampleTest]] = {
    "one-sample": one_sample_test,
    "two-sample": two_sample_test,
    "paired": paired_test,
    "proportion": proportion_test,
    "chi-square": chi_square_test,
    "correlation": correlation_test,
}

__all__ = [
    "TESTS",
    "SampleTest",
    "chi_square_test",
    "correlation_test",
    "one_sample_test",
    "paired_test",
    "proportion_test",
    "two_sample_test",
]
