"""Find an observation whose predictors lie so far from the others that it should be checked first."""

from dataclasses import dataclass

import numpy as np

from reportgen.stats.fitting.fit import Fit


@dataclass(frozen=True)
class HighLeveragePoint:
    row: str  # the row's label
    leverage: float
    variable: str = ""  # the numeric predictor on which it is furthest from the mean, if there is one
    value: float = np.nan
    lowest_other: float = np.nan
    highest_other: float = np.nan

    @property
    def is_extreme(self) -> bool:
        """Whether its value lies beyond those of all the others."""
        return self.value < self.lowest_other or self.value > self.highest_other


def high_leverage_point(fit: Fit) -> HighLeveragePoint | None:
    """The row whose leverage is both high and far above the average."""
    row = int(fit.leverage.argmax())
    leverage, label = float(fit.leverage[row]), str(fit.design.labels[row])
    if leverage < max(0.5, 5 * fit.rank / fit.n):
        return None
    variables = fit.design.variables.items()
    numeric = {name: v.values for name, v in variables if v.kind == "numeric" and v.values.std()}
    if not numeric:
        return HighLeveragePoint(label, leverage)
    name = max(numeric, key=lambda v: abs(numeric[v][row] - numeric[v].mean()) / numeric[v].std())
    others = np.delete(numeric[name], row)
    return HighLeveragePoint(
        label, leverage, name, float(numeric[name][row]), float(others.min()), float(others.max())
    )
