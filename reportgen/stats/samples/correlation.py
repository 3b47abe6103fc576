"""The test of Pearson's correlation, as R's cor.test()."""

import math
from typing import Any

import numpy as np

from reportgen.errors import ReportError
from reportgen.stats.samples.means import require_spread
from reportgen.stats.samples.result import SampleTest, t_or_z_fields
from reportgen.stats.samples.sample import PAIR, Of, read_sample


def correlation_test(
    of: Of, data: Any, *, alternative: str = "two-sided", alpha: float = 0.05, subset: str | None = None
) -> SampleTest:
    """Test whether two variables are uncorrelated. The interval is Fisher's, which needs four rows."""
    sample = read_sample(of, data, subset, [PAIR], "`of: [height, weight]`")
    sample.require_rows(3)
    units = []
    for position, label in enumerate(sample.labels):
        x = sample.numbers(position)
        centred = x - x[0] - np.mean(x - x[0])
        require_spread(float(centred.std()), x, label)
        units.append(centred / np.linalg.norm(centred))
    r = float(units[0] @ units[1])
    unexplained = float(np.sum((units[1] - r * units[0]) ** 2))  # 1 − r², without the cancellation
    if unexplained < 1e-14:
        raise ReportError(
            f"{' and '.join(sample.labels)} lie on a straight line, so there is nothing to test against",
            f"Their correlation is {round(r)}. One may have been computed from the other.",
        )
    n = sample.n
    fields = t_or_z_fields(r, 0.0, math.sqrt(unexplained / (n - 2)), n - 2, alternative, alpha)
    return SampleTest(
        method="correlation",
        sample=sample,
        statement=f"cor({', '.join(sample.labels)}) = 0",
        effect_size=r,
        **fields | _fisher_interval(r, n, alternative, alpha),
    )


def _fisher_interval(r: float, n: int, alternative: str, alpha: float) -> dict[str, Any]:
    if n < 4:
        return {"lower": math.nan, "upper": math.nan}
    transformed = t_or_z_fields(math.atanh(r), 0.0, 1 / math.sqrt(n - 3), math.inf, alternative, alpha)
    return {end: math.tanh(transformed[end]) for end in ("lower", "upper")}
