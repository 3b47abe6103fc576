"""A finished test of a sample, and the steps that the tests share."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from numbers import Real
from typing import Any

import pandas as pd

from reportgen.errors import ReportError
from reportgen.numbers import number
from reportgen.stats.arguments import require_choice, require_probability
from reportgen.stats.fitting.fit import finite_or_none
from reportgen.stats.inference.decision import Decision
from reportgen.stats.inference.distributions import t_log_p, t_quantile
from reportgen.stats.samples.sample import Sample


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class SampleTest(Decision):
    """A test that needs no model. As in R, a one-sided test has a one-sided interval."""

    method: str  # its name in a spec
    sample: Sample
    statement: str
    kind: str
    alternative: str
    alpha: float
    statistic: float
    df: tuple[float, ...]
    log_p: float
    critical: float
    effect_size: float
    value: float = math.nan  # what H₀ says of the quantity that is estimated
    estimate: float = math.nan
    std_error: float = math.nan  # the divisor of the statistic
    lower: float = math.nan
    upper: float = math.nan
    pooled: bool = False
    observed: pd.DataFrame | pd.Series | None = None
    expected: pd.DataFrame | pd.Series | None = None

    @property
    def n(self) -> int:
        return self.sample.n

    def __repr__(self) -> str:
        if math.isnan(self.lower):
            return super().__repr__()
        estimate, lower, upper = (number(x, 4) for x in (self.estimate, self.lower, self.upper))
        level = number(100 * (1 - self.alpha))
        return f"{super().__repr__()[:-1]};\n estimate {estimate}, {level}% interval {lower} to {upper}>"

    def results(self) -> dict[str, Any]:
        numbers = {key: getattr(self, key) for key in ("estimate", "lower", "upper", "effect_size")}
        finite = {key: None if math.isinf(x) else finite_or_none(x) for key, x in numbers.items()}
        return super().results() | {"method": self.method} | finite


def require_number(value: Any) -> float:
    if not isinstance(value, Real) or not math.isfinite(value):
        raise ReportError(
            f"'value' should be one number, not {value}", "It is the value in the null hypothesis."
        )
    return float(value)


def multiplier(df: float, alternative: str, alpha: float) -> float:
    """The t quantile of the interval; the normal one if `df` is infinite."""
    require_choice("alternative", alternative, ("two-sided", "less", "greater"))
    require_probability("alpha", alpha, 0.05)
    return -t_quantile(alpha / 2 if alternative == "two-sided" else alpha, df)


def t_or_z_fields(
    estimate: float,
    value: float,
    std_error: float,
    df: float,
    alternative: str,
    alpha: float,
    limit: Callable[[float], float] | None = None,
    ends: tuple[float, float] = (-math.inf, math.inf),
) -> dict[str, Any]:
    """The fields of a t test or, if `df` is infinite, a z test.

    `limit` gives the interval's end at a signed quantile, and `ends` bound what is estimated.
    """
    quantile, statistic = multiplier(df, alternative, alpha), float((estimate - value) / std_error)
    limit = limit or (lambda q: estimate + q * std_error)
    return {
        "kind": "z" if df == math.inf else "t",
        "alternative": alternative,
        "alpha": alpha,
        "statistic": statistic,
        "df": () if df == math.inf else (df,),
        "log_p": t_log_p(statistic, df, alternative),
        "critical": -quantile if alternative == "less" else quantile,
        "value": value,
        "estimate": float(estimate),
        "std_error": float(std_error),
        "lower": float(ends[0] if alternative == "less" else max(limit(-quantile), ends[0])),
        "upper": float(ends[1] if alternative == "greater" else min(limit(quantile), ends[1])),
    }
