"""t-tests of one mean, of two, and of paired differences, as R's t.test()."""

import math
from typing import Any

import numpy as np

from reportgen.errors import ReportError
from reportgen.expressions import Binary
from reportgen.expressions.evaluation.values import Floats
from reportgen.numbers import number
from reportgen.stats.samples.result import SampleTest, require_number, t_or_z_fields
from reportgen.stats.samples.sample import BY_GROUP, ONE, PAIR, Of, Sample, read_sample

_ROUNDING = 10 * np.finfo(float).eps


def require_spread(spread: float, values: Floats, what: str) -> None:
    """A `spread` that the rounding of the `values` could explain is none."""
    if spread <= _ROUNDING * np.abs(values).max():
        raise ReportError(
            f"{what} does not vary, so there is nothing to test against",
            "Check that this is the right column, and look at `subset` and `where`.",
        )


def _of_one_mean(
    method: str, sample: Sample, x: Floats, what: str, value: float, alternative: str, alpha: float
) -> SampleTest:
    sample.require_rows(2)
    value, sd = require_number(value), float(np.std(x - x[0], ddof=1))
    std_error = sd / math.sqrt(len(x))
    require_spread(std_error, np.concatenate([each.data for each in sample.values]), what)
    mean = x[0] + np.mean(x - x[0])
    return SampleTest(
        method=method,
        sample=sample,
        statement=f"mean({what}) = {number(value, 15)}",
        effect_size=float(mean - value) / sd,
        **t_or_z_fields(mean, value, std_error, len(x) - 1, alternative, alpha),
    )


def one_sample_test(
    of: Of,
    data: Any,
    *,
    value: float = 0,
    alternative: str = "two-sided",
    alpha: float = 0.05,
    subset: str | None = None,
) -> SampleTest:
    """Test whether the mean of a variable is `value`."""
    sample = read_sample(of, data, subset, [ONE], "`of: weight`")
    return _of_one_mean("one-sample", sample, sample.numbers(0), sample.labels[0], value, alternative, alpha)


def paired_test(
    of: Of,
    data: Any,
    *,
    value: float = 0,
    alternative: str = "two-sided",
    alpha: float = 0.05,
    subset: str | None = None,
) -> SampleTest:
    """Test whether the first of two variables less the second has the mean `value`."""
    sample = read_sample(of, data, subset, [PAIR], "`of: [before, after]`, with each pair in one row")
    differences = sample.numbers(0) - sample.numbers(1)
    first, second = sample.labels
    what = f"{first} - ({second})" if isinstance(sample.nodes[1], Binary) else f"{first} - {second}"
    return _of_one_mean("paired", sample, differences, what, value, alternative, alpha)


def two_sample_test(
    of: Of,
    data: Any,
    *,
    value: float = 0,
    pooled: bool = False,
    alternative: str = "two-sided",
    alpha: float = 0.05,
    subset: str | None = None,
) -> SampleTest:
    """Test whether the first group's mean less the second's is `value`: Welch's test, unless `pooled`."""
    sample = read_sample(of, data, subset, [BY_GROUP], "`of: weight ~ diet`")
    x, groups, value = sample.numbers(0), sample.two_groups(), require_number(value)
    label, grouping = sample.labels
    sizes = groups.counts
    if sizes.min() < 2:
        raise ReportError(
            f"only one row has {grouping} = {groups.names[sizes.argmin()]}",
            "Each group needs at least two, to show how much it varies.",
        )
    parts = [x[groups.codes == code] - x[0] for code in (0, 1)]
    variances = np.array([np.var(part, ddof=1) for part in parts])
    pooled_variance = (sizes - 1) @ variances / (sample.n - 2)
    shares = (pooled_variance if pooled else variances) / sizes
    std_error = math.sqrt(shares.sum())
    require_spread(std_error, x, f"within each group, {label}")
    df = sample.n - 2 if pooled else float(1 / np.sum((shares / shares.sum()) ** 2 / (sizes - 1)))
    difference = float(parts[0].mean() - parts[1].mean())
    means = " - ".join(f"mean({label} | {grouping} = {name})" for name in groups.names)
    return SampleTest(
        method="two-sample",
        sample=sample,
        statement=f"{means} = {number(value, 15)}",
        effect_size=(difference - value) / math.sqrt(pooled_variance),
        pooled=pooled,
        **t_or_z_fields(difference, value, std_error, df, alternative, alpha),
    )
