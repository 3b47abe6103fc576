"""What happens to the response when a variable moves? Every lesson that says what something does asks here.

A *variable* is a column of the data that can move on its own. A derived or stored square, logarithm or
product is not one: it follows its sources. This package returns facts and numbers, and holds no sentences.

    effects = Effects(fit, level=0.95)
    effects.response              ResponseScale: .name .adds .multiplies .is_logged .multiplies_odds .exposure
                                  .is_probability .only_means; .ratio(change) and .percent(change)
    effects.variables             the names, in the formula's order
    wt = effects["wt"]            Effect: exactly one of the next five holds
      wt.compares_levels          wt.change(wt.levels[0], wt.levels[1])
      wt.is_straight              wt.per_step(wt.step)
      wt.is_logged                wt.per_factor(2), wt.elasticity(), wt.log_base
      wt.bends                    wt.slope(value) for value in wt.shown_values; wt.turning_points()
      wt.has_corners              wt.change(a, b)
    wt.has_one_slope              straight, and in no interaction
    wt.interacts_with             if any, pass each of wt.settings() as `at` to the calls above
    wt.held_fixed, wt.followers   the other variables; the columns that move with it
    wt.mean_change(a, b, at)      in the fitted probability or mean
    effects.mean({"wt": 3})       the fitted value, with other variables at `effects.usual`
    effects.of_coefficient(name)  TermMeaning: .stands_alone .conditions .is_curvature .is_interaction
    effects.lost_without(names)   the variables that leave the model altogether with these coefficients
    effects.are_parallel(a, b)    whether the curves along a have one shape at every value of b

Changes and slopes are Combinations: .value .lower .upper .std_error .p_value, and .weights over `fit.names`.
Check .is_determined (aliasing, an empty cell) and .has_interval (a perfect fit) before printing one.
"""

from collections.abc import Collection, Iterator
from functools import cached_property

import numpy as np

from reportgen.errors import ReportError, suggest
from reportgen.expressions import Name
from reportgen.stats.effects.coefficients import Condition, TermMeaning, term_meaning
from reportgen.stats.effects.estimates import Combination, Estimate
from reportgen.stats.effects.response import ResponseScale
from reportgen.stats.effects.surface import Surface
from reportgen.stats.effects.variable import Effect, TurningPoint
from reportgen.stats.fitting.compensated import Array
from reportgen.stats.fitting.fit import Fit
from reportgen.stats.formula.model_matrix import ModelTerm

__all__ = [
    "Combination", "Condition", "Effect", "Effects", "Estimate", "ResponseScale", "TermMeaning",
    "TurningPoint",
]  # fmt: skip


class Effects(Surface):
    """The effect of each variable of a fit. Intervals are estimate ± quantile × standard error."""

    def __init__(self, fit: Fit, level: float = 0.95) -> None:
        super().__init__(fit, level)

    @cached_property
    def variables(self) -> tuple[str, ...]:
        """The variables that the terms depend on. One that is only in an offset or a weight is left out."""
        return tuple(dict.fromkeys(name for label in self.fit.design.variables for name in self.reads[label]))

    @cached_property
    def _effects(self) -> dict[str, Effect]:
        return {name: Effect(name, self) for name in self.variables}

    def __iter__(self) -> Iterator[Effect]:
        return iter(self._effects.values())

    def __getitem__(self, name: str) -> Effect:
        """The effect of a variable, named as a user may type it: in backticks, or by a term or column with
        one source.
        """
        for key in (name, name.strip("`")):
            computed = self.inputs.variables_in(Name(key)) if key in self.inputs.computed else ()
            sources = (key,) if key in self._effects else computed or self.reads.get(key, ())
            if len(sources) == 1 and sources[0] in self._effects:
                return self._effects[sources[0]]
        fix = suggest(name, self.variables, "variables") if self.variables else "Add one to its formula."
        raise ReportError(f"'{name}' is not a variable that the model predicts from", fix)

    def of_term(self, term: ModelTerm) -> TermMeaning:
        return term_meaning(self, term)

    def of_coefficient(self, name: str) -> TermMeaning | None:
        """The meaning of the term that a coefficient belongs to, or None for the intercept."""
        design = self.fit.design
        column = design.names.index(name)
        return next((self.of_term(term) for term in design.terms if column in term.columns), None)

    def of_restrictions(self, L: Array) -> TermMeaning | None:
        """The meaning of the one term whose coefficients a hypothesis involves, if there is just one."""
        columns = {self.fit.kept[j] for j in np.flatnonzero(L.any(axis=0))}
        return next((self.of_term(t) for t in self.fit.design.terms if columns <= set(t.columns)), None)

    def lost_without(self, coefficients: Collection[str]) -> tuple[str, ...]:
        """The variables on which nothing depends once these coefficients are 0."""
        in_offsets = {name for label in self.fit.design.offset_labels for name in self.reads[label]}
        dropped = set(coefficients)
        lost = (each.name for each in self if each.coefficients and dropped >= set(each.coefficients))
        return tuple(name for name in lost if name not in in_offsets)

    def are_parallel(self, along: str, by: str) -> bool:
        """Whether the curves along one variable are parallel at all values of another, on the scale of the
        linear predictor.

        A variable that is not in the model is parallel to all.
        """
        return along not in self.variables or by not in self[along].interacts_with
