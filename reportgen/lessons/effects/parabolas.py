"""The turning point of a quadratic, as the lesson `effects` works it out."""

from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any

import numpy as np

from reportgen.codegen.literals import literal
from reportgen.lessons.effects.comparisons import VariableValue, variable_value
from reportgen.lessons.effects.readings import Reading
from reportgen.lessons.facts import Facts
from reportgen.lessons.writing.arithmetic import worked
from reportgen.stats import Fit
from reportgen.stats.effects import Combination, TurningPoint
from reportgen.stats.fitting.compensated import Array


@dataclass(frozen=True)
class Parabola:
    """A quadratic whose slope at x is slope + bend · x, where some other variables are at `where`."""

    name: str
    where: tuple[VariableValue, ...]
    point: TurningPoint
    bend: Combination
    symbols: str  # the turning point as −β₁ / (2β₂), if it is that simple
    multiple: str  # what stands before `worked.bend` in a formula
    worked: SimpleNamespace
    code: str

    @property
    def label(self) -> str:
        return ", ".join([self.name, *(f"{each.name} = {each.text}" for each in self.where)])

    @property
    def has_few_beyond(self) -> bool:
        return not 0.05 <= self.point.share_above <= 0.95


def parabola(facts: Facts[Fit], reading: Reading, setting: dict[str, Any], point: TurningPoint) -> Parabola:
    slope, bend = reading.effect.slope(0.0, setting), reading.effect.bend(setting)
    is_plain = np.count_nonzero(slope.weights) == np.count_nonzero(bend.weights) == 1
    is_plain = is_plain and (slope.weights.sum(), bend.weights.sum()) == (1, 2)
    top, bottom = (facts.beta(int(each.weights.argmax()), hat=True) for each in (slope, bend))
    multiple = 2 if is_plain else 1
    return Parabola(
        reading.name,
        tuple(variable_value(facts.effects, name, value) for name, value in setting.items()),
        point,
        bend,
        rf"-\frac{{{top}}}{{2{bottom}}}" if is_plain else "",
        r"2 \times " if is_plain else "",
        worked(lambda slope, bend: -slope / (multiple * bend), slope=slope.value, bend=bend.value / multiple),
        f"-{_sum_code(facts, slope.weights)} / {_sum_code(facts, bend.weights)}",
    )


def _sum_code(facts: Facts[Fit], weights: Array) -> str:
    """Code for the sum of the estimates times these weights."""
    entry = "beta_hat[[{}]]" if facts.language == "r" else "beta_hat[{}]"
    terms = [
        ("" if x == 1 else f"{literal(float(x), facts.language)} * ") + entry.format(facts.at(j))
        for j, x in enumerate(weights)
        if x
    ]
    return terms[0] if len(terms) == 1 and "*" not in terms[0] else f"({' + '.join(terms) or 0})"
