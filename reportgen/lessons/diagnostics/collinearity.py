"""Variance inflation factors and the condition number."""

import math
from functools import cached_property
from types import SimpleNamespace

import numpy as np

from reportgen.lessons.checking.checks import Checks, Close, Prints
from reportgen.lessons.diagnostics.observations import library_agrees
from reportgen.lessons.facts import Facts, Option
from reportgen.lessons.subject import refuse
from reportgen.lessons.writing.arithmetic import worked
from reportgen.stats import LinearFit
from reportgen.stats.diagnostics import inflation
from reportgen.stats.diagnostics.inflation import Inflation
from reportgen.stats.inference.option_names import term_named

MOST_DRAWN = 20


class Collinearity(Facts[LinearFit]):
    term = Option[str | None]()

    def require(self) -> None:
        if len(self.terms) < 2:
            count = "one" if self.terms else "none"
            reason = f"collinearity needs two terms that are not aliased, and the model '{self.model}'"
            refuse(f"{reason} has {count}", "Choose a larger model with `model`.")
        for term in self.terms:
            if term.log_vif > 280 * math.log(10):
                reason = f"the generalized VIF of {term.label} is above 1e280, too large to compute"
                refuse(reason, "Centre the numeric variables in its interactions.")
        if self._label not in (term.label for term in self.terms):
            reason = f"{self._label} is aliased with other terms, so its variance inflation is infinite"
            refuse(reason, "Name another term.")

    @cached_property
    def _found(self) -> inflation.TermInflations:
        return inflation.collinearity(self.fit)

    @property
    def terms(self) -> list[Inflation]:
        return self._found.terms

    @property
    def _label(self) -> str:
        return term_named(self.design, self.term).label if self.term else self.terms[0].label

    @property
    def own(self) -> Inflation:
        """The term whose auxiliary regression is shown."""
        return next(term for term in self.terms if term.label == self._label)

    @property
    def worst(self) -> Inflation:
        return self.terms[self._found.ranked[0]]

    @property
    def tied_for_worst(self) -> list[str]:
        """The terms that share the largest inflation, as the only two terms of a model always do."""
        return [each.label for each in self.terms if each.per_column > self.worst.per_column * (1 - 1e-9)]

    @property
    def has_one_column(self) -> bool:
        return len(self.own.columns) == 1

    @property
    def is_generalized(self) -> bool:
        """Whether some term has several columns."""
        return any(len(term.columns) > 1 for term in self.terms)

    @property
    def lost(self) -> int:
        return self._found.lost if self.is_generalized else 0

    @property
    def kept_digits(self) -> int:
        return max(1, min(self.digits, self.precision.digits - self.lost))

    @property
    def share_explained(self) -> float:
        return round(1 - 1 / self.own.vif, 12)

    @property
    def worked_vif(self) -> SimpleNamespace:
        share = 1 - 1 / self.own.vif
        return worked(lambda share: 1 / (1 - share), 3, share=share if share > 1e-12 else 0.0)

    @property
    def root(self) -> SimpleNamespace:
        return worked(lambda vif: math.sqrt(vif), 3, vif=self.own.vif)

    @property
    def are_orthogonal(self) -> bool:
        return self.worst.per_column < 1 + 1e-8

    @property
    def is_modest(self) -> bool:
        return self.worst.per_column <= 5

    @property
    def above_ten(self) -> list[str]:
        return [term.label for term in self.terms if term.per_column > 10]

    @cached_property
    def depends_on_coding(self) -> bool:
        """Whether other contrasts, or a shifted variable, would change the values but not the fit."""
        terms = self.design.terms
        meanings = zip(terms, map(self.effects.of_term, terms), strict=True)
        return any(
            len(term.variables) > 1 or each.is_interaction or each.is_curvature for term, each in meanings
        )

    @property
    def drawn(self) -> int:
        return min(len(self.terms), MOST_DRAWN)

    @property
    def draws_all(self) -> bool:
        return len(self.terms) <= MOST_DRAWN

    @property
    def needs_log_axis(self) -> bool:
        return self.worst.per_column > 50

    @property
    def library_agrees(self) -> bool:
        """Whether the library finds the same factors.

        R inverts a matrix of correlations, which must keep some digits.
        """
        return self.uses_our_library or (
            library_agrees(self) and inflation.vif_of_columns(self.fit).max() < 1e9
        )

    @property
    def car_applies(self) -> bool:
        return not (self.fit.aliased or self.fit.perfect) and self.intercept and self.r_has("car")

    @property
    def library_takes_columns_singly(self) -> bool:
        return self.statsmodels or (self.language == "r" and not self.car_applies)

    def check_auxiliary(self) -> Checks:
        if self.has_one_column:
            yield Close("R2_j", 1 - 1 / self.own.vif, 1)
        yield Close("VIF" if self.has_one_column else "GVIF", self.own.vif, lost=self.lost)

    def check_factors(self) -> Checks:
        per_column = np.array([term.per_column for term in self.terms])
        yield Close("inflation", [term.vif for term in self.terms], lost=self.lost)
        yield from self.check_plot()
        yield Close("on_std_error", np.sqrt(per_column), lost=self.lost)

    def check_plot(self) -> Checks:
        if self.is_generalized:
            yield Close("per_column", [term.per_column for term in self.terms], lost=self.lost)
        else:
            yield Close("inflation", [term.vif for term in self.terms])

    def check_library(self) -> Checks:
        singly = inflation.vif_of_columns(self.fit)
        values = singly if self.library_takes_columns_singly else inflation.vif(self.fit).to_numpy()
        yield Prints("the library's inflation factors", [values], digits=4, lost=self.lost)

    def check_condition_number(self) -> Checks:
        yield Close("condition", self.fit.condition)
