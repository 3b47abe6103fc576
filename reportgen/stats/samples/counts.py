"""Tests of counts, as R's prop.test() and chisq.test() with no continuity correction."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from reportgen.errors import ReportError
from reportgen.expressions import Binary, Group, Node, Number, String, level_text, python_string
from reportgen.expressions.evaluation.values import Floats
from reportgen.numbers import counted, number
from reportgen.stats.arguments import require_probability
from reportgen.stats.inference.distributions import chisq_log_p, chisq_quantile
from reportgen.stats.samples.result import SampleTest, require_number, t_or_z_fields
from reportgen.stats.samples.sample import BY_GROUP, ONE, PAIR, Of, Sample, read_sample

Shares: TypeAlias = Sequence[float] | Mapping[Any, float]

MOST_CATEGORIES = 100


def wilson_limit(share: Any, n: Any, z: float) -> Any:
    """The proportion from which the observed `share` lies `z` standard errors: below it if z is negative."""
    return (share + z**2 / (2 * n) + z * np.sqrt(share * (1 - share) / n + z**2 / (4 * n**2))) / (
        1 + z**2 / n
    )


def _as_condition(sample: Sample) -> Node:
    """The condition that marks a success.

    As in a binomial model, a success is TRUE, 1 or the second of two levels.
    """
    node, value = sample.nodes[0], sample.values[0]
    if value.kind == "logical":
        return node
    operand = Group(node) if isinstance(node, Binary) else node
    if value.kind == "number" and np.isin(value.data, (0, 1)).all():
        return Binary("==", operand, Number(1))
    if value.kind in ("text", "factor") and len(value.levels) == 2:
        return Binary("==", operand, String(level_text(value.levels[1])))
    last = level_text(sample.categories(0).levels[-1])
    raise ReportError(
        f"{value.label} does not say which rows to count",
        f"Write a condition, such as {value.label} == {last if value.is_numeric else python_string(last)}.",
    )


def proportion_test(
    of: Of,
    data: Any,
    *,
    value: float | None = None,
    alternative: str = "two-sided",
    alpha: float = 0.05,
    subset: str | None = None,
) -> SampleTest:
    """Test whether a proportion is `value`, by default a half; or whether two groups have the same."""
    given = read_sample(of, data, subset, [ONE, BY_GROUP], "`of: smoke == 1`, or `of: low ~ smoke`")
    sample = Sample(given.data, [_as_condition(given), *given.nodes[1:]], given.subset)
    if len(sample.nodes) == 2:
        if value:
            raise ReportError("two proportions are tested for being equal", "Leave out 'value'.")
        return _two_proportions(sample, alternative, alpha)
    value, n = require_number(0.5 if value is None else value), sample.n
    require_probability("value", value, 0.3)
    share, std_error = float(sample.numbers(0).mean()), math.sqrt(value * (1 - value) / n)

    def limit(z: float) -> float:
        return share if share == (z > 0) else wilson_limit(share, n, z)

    return SampleTest(
        method="proportion",
        sample=sample,
        statement=f"P({sample.labels[0]}) = {number(value, 15)}",
        effect_size=share / value,
        **t_or_z_fields(share, value, std_error, math.inf, alternative, alpha, limit, (0, 1)),
    )


def _two_proportions(sample: Sample, alternative: str, alpha: float) -> SampleTest:
    success, groups, (event, grouping) = sample.numbers(0), sample.two_groups(), sample.labels
    sizes, pooled = groups.counts, float(success.mean())
    if pooled in (0, 1):
        raise ReportError(
            f"{event} is true in {'every' if pooled else 'no'} row, so there is nothing to test against",
            "Check the condition, and look at `subset` and `where`.",
        )
    shares = np.bincount(groups.codes, success) / sizes
    difference, apart = shares[0] - shares[1], math.sqrt(np.sum(shares * (1 - shares) / sizes))
    std_error = math.sqrt(pooled * (1 - pooled) * np.sum(1 / sizes))
    return SampleTest(
        method="proportion",
        sample=sample,
        statement=" = ".join(f"P({event} | {grouping} = {name})" for name in groups.names),
        effect_size=float(shares[0] / shares[1]) if shares[1] else math.inf,
        **t_or_z_fields(
            difference,
            0.0,
            std_error,
            math.inf,
            alternative,
            alpha,
            lambda z: difference + z * apart,
            (-1, 1),
        ),
    )


def _counts(sample: Sample) -> NDArray[np.intp]:
    """The counts of the first variable's categories or, with two variables, of every pair of categories."""
    variables = [sample.categories(position) for position in range(len(sample.nodes))]
    for label, each in zip(sample.labels, variables, strict=True):
        if len(each.levels) > MOST_CATEGORIES:
            raise ReportError(
                f"{label} has {len(each.levels):,} different values; the limit is {MOST_CATEGORIES}",
                f"If it is a measurement, group it, as with cut({label}, 3).",
            )
    shape = [len(each.levels) for each in variables]
    cells = np.ravel_multi_index([each.codes for each in variables], shape)
    return np.bincount(cells, minlength=math.prod(shape)).reshape(shape)


def _with_shares(observed: pd.Series, value: Shares | None, sample: Sample) -> tuple[pd.Series, Floats]:
    """The counts, with any category that has a share but no row, and the shares that H₀ gives them."""
    label, declared = sample.labels[0], sample.values[0].levels
    if value is None:
        return observed, np.full(len(observed), 1 / len(observed))
    names = ", ".join(observed.index)
    if isinstance(value, Mapping):
        named = {level_text(level): share for level, share in value.items()}
        if lacking := [name for name in observed.index if name not in named]:
            raise ReportError(f"'value' gives no share to '{lacking[0]}'", f"The categories are: {names}.")
        observed, value = observed.reindex(list(named), fill_value=0), list(named.values())
    elif np.ndim(value) == 1 and len(value) == len(declared):
        observed = observed.reindex(list(map(level_text, declared)), fill_value=0)
    if np.shape(value) != observed.shape:
        raise ReportError(
            f"'value' must list {counted(len(observed), 'share')}, one for each category of {label}",
            f"They are in the order {names}.\n"
            "To include one that never occurs, name them all, as in {a: 0.5, b: 0.5}.",
        )
    shares = np.array(list(map(require_number, value)))
    if shares.min() <= 0:
        raise ReportError("every share in 'value' must be above 0", "Leave a category out with `subset`.")
    if (shares % 1).any() and abs(shares.sum() - 1) > 1e-6:
        raise ReportError(
            f"the shares in 'value' add up to {number(float(shares.sum()))}, not 1",
            "Mend them, or give a ratio in whole numbers, such as [1, 1, 1] or [9, 3, 3, 1].",
        )
    return observed, shares / shares.sum()


def chi_square_test(
    of: Of, data: Any, *, value: Shares | None = None, alpha: float = 0.05, subset: str | None = None
) -> SampleTest:
    """Test whether two variables are independent, or one has the shares `value`, by default equal."""
    require_probability("alpha", alpha, 0.05)
    sample = read_sample(of, data, subset, [PAIR, ONE], "`of: [race, low]`")
    counts, n = _counts(sample), sample.n
    axes = [pd.Index(sample.categories(i).names, name=label) for i, label in enumerate(sample.labels)]
    if counts.ndim == 1:
        observed, shares = _with_shares(pd.Series(counts, axes[0]), value, sample)
        expected = pd.Series(n * shares, observed.index)
        listed = ", ".join(f"{name}: {number(share, 4)}" for name, share in (expected / n).items())
        statement = f"{sample.labels[0]} has the shares {listed}"
    elif value is not None:
        raise ReportError("a test of independence takes no 'value'", "Leave it out, or name one variable.")
    else:
        observed = pd.DataFrame(counts, *axes)
        expected = pd.DataFrame(np.outer(counts.sum(axis=1), counts.sum(axis=0)) / n, *axes)
        statement = f"{' and '.join(sample.labels)} are independent"
    for axis in observed.axes:
        if len(axis) < 2:
            raise ReportError(
                f"{axis.name} has only the value '{axis[0]}' in the rows that the test uses",
                "The test needs two or more. Look for missing values, and at `subset` and `where`.",
            )
    statistic = float(((observed - expected) ** 2 / expected).to_numpy().sum())
    df = math.prod(size - 1 for size in observed.shape)
    return SampleTest(
        method="chi-square",
        sample=sample,
        statement=statement,
        kind="chisq",
        alternative="two-sided",
        alpha=alpha,
        statistic=statistic,
        df=(df,),
        log_p=chisq_log_p(statistic, df),
        critical=chisq_quantile(1 - alpha, df),
        effect_size=math.sqrt(statistic / n / (min(observed.shape) - 1 if observed.ndim == 2 else 1)),
        observed=observed,
        expected=expected,
    )
