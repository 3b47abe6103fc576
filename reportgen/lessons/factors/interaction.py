"""An interaction: its picture, its simple effects, and the test against the model without it."""

import math
from functools import cached_property
from itertools import islice, product
from types import SimpleNamespace
from typing import Any

from reportgen.lessons.checking.checks import Checks, Close, Equal, Prints, PValue
from reportgen.lessons.effects.comparison_facts import ComparisonFacts
from reportgen.lessons.effects.comparisons import Comparison
from reportgen.lessons.effects.curves import LinesFigure
from reportgen.lessons.effects.readings import Reading
from reportgen.lessons.facts import Option
from reportgen.lessons.subject import refuse
from reportgen.lessons.writing.arithmetic import worked
from reportgen.stats import Hypothesis, LinearFit, compare
from reportgen.stats.effects import Effects, TermMeaning
from reportgen.stats.formula.design import ModelTerm
from reportgen.stats.inference.nesting import shared_columns
from reportgen.stats.inference.option_names import term_named

MOST_LINES = 30


class Interaction(ComparisonFacts[LinearFit]):
    """An interaction is between variables, so a:x and a:I(x^2) are tested together."""

    term = Option[str | None]()
    h: Hypothesis

    @cached_property
    def _joined(self) -> dict[ModelTerm, frozenset[str]]:
        """Each product of several variables, with those variables."""
        meanings = map(self.effects.of_term, self.design.terms)
        products = (each for each in meanings if len(each.term.variables) > 1 or each.is_product)
        return {each.term: frozenset(each.variables) for each in products if len(each.variables) > 1}

    def _above(self, term: ModelTerm) -> list[ModelTerm]:
        return [other for other, names in self._joined.items() if names > self._joined[term]]

    @cached_property
    def _chosen_term(self) -> ModelTerm:
        suited = [term for term in self._joined if not self._above(term)]
        if not suited:
            fix = "Add one to its formula: a * b stands for a + b + a:b."
            refuse(f"the model '{self.model}' has no interaction", fix)
        term = term_named(self.design, self.term) if self.term else suited[0]
        fix = f"Name one of: {', '.join(each.label for each in suited)}."
        if term not in self._joined:
            refuse(f"{term.label} is not an interaction", fix)
        if term not in suited:
            refuse(f"{term.label} is part of {self._above(term)[0].label}, so it has no single size", fix)
        return term

    @cached_property
    def _whole(self) -> list[ModelTerm]:
        return [term for term, names in self._joined.items() if names == self._joined[self._chosen_term]]

    @cached_property
    def tested(self) -> list[ModelTerm]:
        """The terms to test: all the products of these variables, unless the author names the highest of
        them.
        """
        is_highest = self.effects.of_term(self._chosen_term).is_interaction
        return [self._chosen_term] if self.term and is_highest else self._whole

    @property
    def kept_terms(self) -> list[str]:
        return [term.label for term in self._whole if term not in self.tested]

    @property
    def is_the_whole_interaction(self) -> bool:
        return not self.kept_terms

    @cached_property
    def small(self) -> LinearFit:
        return LinearFit(self.design.with_terms([t.label for t in self.design.terms if t not in self.tested]))

    @cached_property
    def picks(self) -> Any:
        return shared_columns(self.small, self.fit)

    def require(self) -> None:
        for term in self.tested:
            pairs = zip(term.variables, term.contrasted, strict=True)
            if any(self.design.variables[label].kind == "factor" and not coded for label, coded in pairs):
                refuse(
                    f"{term.label} also stands for a term that the formula leaves out, so dropping it would "
                    "test more than the interaction",
                    f"Write {' * '.join(term.variables)}.",
                )
        if self.small.rank == self.fit.rank or self.picks is None:
            refuse(
                f"the data cannot tell {self.tested[0].label} from the other terms: it is aliased with them",
                "Look for combinations of levels that have no rows.",
            )
        self.h = compare(self.small, self.fit, alpha=self.alpha)

    @cached_property
    def _variables(self) -> list[str]:
        """The first goes along the axis: a number if there is one, or else the factor with most levels."""
        effects = [self.effects[name] for name in self.effects.of_term(self._chosen_term).variables]
        effects.sort(key=lambda each: -len(each.levels) if each.compares_levels else -math.inf)
        return [each.name for each in effects]

    @property
    def across(self) -> str:
        return self._variables[0]

    @property
    def by(self) -> list[str]:
        return self._variables[1:]

    @cached_property
    def chosen(self) -> dict[str, list[Any]]:
        """Typical values for any other variables that the one along the axis interacts with."""
        partners = self.effects[self.across].interacts_with
        return {name: [self.effects.usual[name]] for name in partners if name not in self.by}

    @cached_property
    def compared(self) -> Reading:
        return self.reading(self.across)

    @property
    def comparisons(self) -> list[Comparison]:
        return self.compared.comparisons

    @cached_property
    def figure(self) -> LinesFigure | None:
        """The plot of the interaction, or None if one panel of lines cannot show it."""
        effects = [self.effects[name] for name in self.by]
        values = list(islice(product(*(each.shown_values for each in effects)), MOST_LINES + 1))
        if len(values) > MOST_LINES or (len(effects) > 1 and not all(e.compares_levels for e in effects)):
            return None
        return self.lines_figure(self.across, [dict(zip(self.by, each, strict=True)) for each in values])

    @property
    def holds_others(self) -> bool:
        return bool(set(self.effects[self.across].held_fixed) - set(self.by))

    @property
    def looks_straight(self) -> bool:
        return not (self.effects[self.across].bends or self.effects[self.across].has_corners)

    @property
    def would_be_parallel(self) -> bool:
        simpler = Effects(self.small)
        follows_alike = set(simpler.variables) <= set(self.effects.variables)
        return follows_alike and all(simpler.are_parallel(self.across, name) for name in self.by)

    @cached_property
    def main_effect(self) -> TermMeaning | None:
        """The lower term of the variable along the axis, if it applies at one setting of the others."""
        meanings = map(self.effects.of_term, self.effects[self.across].terms)
        found = next((each for each in meanings if each.is_conditional), None)
        return found if found and not any(each.is_averaged for each in found.conditions) else None

    @property
    def can_be_tested(self) -> bool:
        return self.h.rejected is not None

    @property
    def q(self) -> int:
        return self.h.df[0]

    @property
    def tested_columns(self) -> int:
        return sum(len(term.columns) for term in self.tested)

    @cached_property
    def F(self) -> SimpleNamespace:
        return worked(
            lambda rss0, rss: (rss0 - rss) / self.q / (rss / self.fit.df_residual),
            rss0=self.fit.rss + (self.h.extra_ss or 0.0),
            rss=self.fit.rss,
        )

    @property
    def _lost(self) -> int:
        return self.precision.lost(math.sqrt(self.fit.df_residual))

    def check_plot(self) -> Checks:
        assert self.figure
        yield from self.figure_checks(self.figure)

    def check_statistic(self) -> Checks:
        yield Close(f"{self.RSS}0", self.small.rss)
        yield Close(self.RSS, self.fit.rss)
        yield Equal("q", self.q)
        yield Close("F_stat", self.h.statistic, 1, lost=self._lost)
        yield PValue("p_value", self.h.log_p, 5 if self.h.statistic < 1e-4 else None, self._lost)

    def check_library(self) -> Checks:
        values = [self.small.rss, self.fit.rss, self.small.rss - self.fit.rss, self.h.statistic]
        yield Prints("the library's test", values, p_values=[self.h.p_value], lost=self._lost)
