"""What every finished test has, with a model or without."""

import math
from typing import Any

from reportgen.numbers import number, p_value
from reportgen.stats.fitting.fit import finite_or_none


class Decision:
    statement: str
    kind: str
    alternative: str
    alpha: float
    statistic: float
    df: tuple[float, ...]
    log_p: float

    @property
    def n(self) -> int:
        raise NotImplementedError

    @property
    def p_value(self) -> float:
        return math.exp(self.log_p)

    @property
    def rejected(self) -> bool | None:
        """Whether H₀ is rejected, or None when a perfect fit leaves nothing to test against."""
        return None if math.isnan(self.log_p) else self.p_value < self.alpha

    def __repr__(self) -> str:
        df = f"({', '.join(number(each, 4) for each in self.df)})" if self.df else ""
        if self.rejected is None:
            return f"<H0 {self.statement}: no test, as the fit is perfect>"
        side = "" if self.alternative == "two-sided" else f" ({self.alternative})"
        return (
            f"<H0 {self.statement}: {self.kind}{df} = {number(self.statistic, 4)}, p {p_value(self.p_value)}"
            f"{side}, {'rejected' if self.rejected else 'not rejected'} at {self.alpha}>"
        )

    def results(self) -> dict[str, Any]:
        """This test's entry in the results file."""
        return {
            "h0": self.statement,
            "test": self.kind,
            "alternative": self.alternative,
            "alpha": self.alpha,
            "statistic": finite_or_none(self.statistic),
            "df": list(self.df),
            "p_value": finite_or_none(self.p_value),
            "log_p": finite_or_none(self.log_p),
            "rejected": self.rejected,
            "n": self.n,
        }
