"""Find an observation whose predictors lie so far from the others that it should be checked first."""

from dataclasses import dataclass

import numpy as np

from reportgen.stats.fitting.compensated import Array
from reportgen.stats.fitting.fit import Fit
from reportgen.stats.formula.new_rows import Inputs


@dataclass(frozen=True)
class HighLeveragePoint:
    row: str  # the row's label
    leverage: float
    variable: str = ""  # the column of the data that puts it far out, if it lies beyond all others there
    value: float = np.nan
    lowest_other: float = np.nan
    highest_other: float = np.nan


def high_leverage_point(fit: Fit) -> HighLeveragePoint | None:
    """The row whose leverage is both high and far above the average."""
    row = int(fit.leverage.argmax())
    leverage, label = float(fit.leverage[row]), str(fit.design.labels[row])
    if leverage < max(0.5, 5 * fit.rank / fit.n):
        return None
    # The term that is furthest out may be a square or a logarithm. What was recorded is its source.
    terms = [each for each in fit.design.variables.values() if each.kind != "factor"]
    inputs = Inputs(fit.design)
    furthest = max(terms, key=lambda term: _distance(term.values, row), default=None)
    sources = {
        name: inputs.table[name].to_numpy(float, na_value=np.nan)
        for name in (inputs.variables_in(furthest.node) if furthest else ())
        if name not in inputs.categories
    }
    if not sources:
        return HighLeveragePoint(label, leverage)
    name = max(sources, key=lambda name: _distance(sources[name], row))
    value, others = float(sources[name][row]), np.delete(sources[name], row)
    if not (value < others.min() or value > others.max()):
        return HighLeveragePoint(label, leverage)
    return HighLeveragePoint(label, leverage, name, value, float(others.min()), float(others.max()))


def _distance(values: Array, row: int) -> float:
    """How many standard deviations the row lies from the mean, in the column where that is most."""
    columns = values.reshape(len(values), -1).T
    return max((abs(x[row] - x.mean()) / x.std() for x in columns if x.std() > 0), default=0.0)
