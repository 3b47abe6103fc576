"""Best subsets and stepwise selection."""

import math
from functools import cached_property
from types import SimpleNamespace

import numpy as np

from reportgen.lessons.checking.checks import Checks, Close, Equal, Prints
from reportgen.lessons.choosing.library_fits import library_digits, library_fit, scoring_is_safe
from reportgen.lessons.facts import Facts, Option
from reportgen.lessons.generalized.model_facts import GeneralizedFacts
from reportgen.lessons.subject import refusing
from reportgen.lessons.writing.arithmetic import worked
from reportgen.lessons.writing.exercises import in_hundredths, solved_in_hundredths
from reportgen.stats import Fit
from reportgen.stats.choosing.search import NEARLY_AS_GOOD, GeneralizedSearch, ScoredSubset, Search, search_of
from reportgen.stats.fitting.precision import precision_of

# Past so many rows times fits, the code works on the triangular factor and not on the rows.
MOST_ROWS_FITTED = 200_000
MOST_ASKED = 3


class Selection(Facts[Fit]):
    criterion = Option[str]()

    def require(self) -> None:
        with refusing():
            _ = self.search.steps

    @cached_property
    def search(self) -> Search:
        return search_of(self.fit, self.criterion)

    @property
    def IC(self) -> str:
        return self.criterion.upper()

    @property
    def charge_tex(self) -> str:
        return "2m" if self.criterion == "aic" else r"m\log n"

    @property
    def term_count(self) -> int:
        return len(self.search.labels)

    @property
    def is_exhaustive(self) -> bool:
        return self.term_count <= self.search.subsets_limit

    @property
    def has_wide_terms(self) -> bool:
        return max(map(len, self.search.columns)) > 1

    @property
    def uses_triangle(self) -> bool:
        fits = 2**self.term_count if self.is_exhaustive else self.term_count**2
        return self.linear and (self.precision.qr or fits * self.fit.n > MOST_ROWS_FITTED)

    @property
    def fitting_stage(self) -> str:
        if self.linear:
            return "estimate" if self.precision.centred else "matrices"
        return "irls" if scoring_is_safe(self.fit) else "guarded-irls"

    @cached_property
    def full_score(self) -> SimpleNamespace:
        fit, charge = self.fit, self.search.penalty
        operands = {"misfit": -2 * fit.log_likelihood, "m": fit.parameters, "charge": charge}
        return worked(lambda misfit, m, charge: misfit + m * charge, self.score_digits, **operands)

    @property
    def score_digits(self) -> int:
        return min(self.digits, max(5, len(str(int(abs(self.last.score)))) + 1))

    @property
    def last(self) -> ScoredSubset:
        return self.search.steps[-1]

    @property
    def missed_by(self) -> float:
        """How far the best subset scores below the end of the steps."""
        return round(self.last.score - self.search.best.score, 5)

    @property
    def rivals(self) -> int:
        return self.search.rivals(NEARLY_AS_GOOD)

    @property
    def keeps_a_power_alone(self) -> bool:
        """Whether the chosen model has a square of x, say, whether written or stored, and has lost x."""
        lost = set(self.search.labels) - set(self.last.labels)
        kept = (self.effects.of_term(term) for term in self.design.terms if term.label in self.last.labels)
        return any(len(each.variables) == 1 and lost.intersection(each.lower) for each in kept)

    @property
    def ignores_overdispersion(self) -> bool:
        return not self.linear and GeneralizedFacts(self.situation).ignores_overdispersion

    @property
    def has_plot(self) -> bool:
        return self.term_count > 1 and (self.is_exhaustive or len(self.search.steps) > 1)

    @property
    def first_in_view(self) -> int:
        return self.search.first_in_view if self.is_exhaustive else 0

    @property
    def survivors_that_look_real(self) -> float:
        """Of the useless columns that stay, the share whose p-value is below α."""
        return min(1, self.alpha / self.search.chance_of_keeping)

    @property
    def library_searches(self) -> bool:
        """Whether the library can repeat the search.

        R's step() only approximates a gamma model's AIC, and takes no starting values or tolerance.
        """
        if self.language == "python":
            return not self.statsmodels
        if self.design.zero_weight_rows:
            return False  # it would count those rows as observations
        needs_help = isinstance(self.search, GeneralizedSearch) and self.search.is_beyond_r
        return not (self.fit.family == "gamma" or needs_help or self.fit.condition > 1e6)

    @property
    def has_library(self) -> bool:
        return bool(self.intercept or self.last.subset)

    @property
    def chosen_fitting(self) -> str:
        return library_fit(self, self.search.chosen, "chosen_fit")

    @property
    def step_lacks(self) -> float:
        """The constant that R's step() leaves out of the criterion."""
        fit, penalty = self.fit, self.search.penalty
        if self.linear:
            return penalty - 2 * fit.log_likelihood - fit.n * math.log(fit.deviance / fit.n)
        return (penalty - 2) * fit.family.estimates_dispersion

    @property
    def asked_misfit(self) -> float:
        return in_hundredths(-2 * self.fit.log_likelihood)

    @cached_property
    def asked_drops(self) -> list[SimpleNamespace]:
        """A few terms, each with the change in the score when the full model is refitted without it."""
        search, drops = self.search, []
        for place, term in enumerate(search.droppable[-MOST_ASKED:], 1):
            choice = search.without(term)
            if not (choice.subset or self.intercept):
                continue
            smaller = self.fit.refit(self.design.with_terms(choice.labels))
            drop = solved_in_hundredths(
                choice.score - search.steps[0].score,
                lambda misfit, m: misfit - self.asked_misfit - search.penalty * (self.fit.parameters - m),
                misfit=in_hundredths(-2 * smaller.log_likelihood),
                m=smaller.parameters,
            )
            drops.append(SimpleNamespace(label=search.labels[term], name=f"change-{place}", change=drop))
        return drops

    @property
    def asked_best(self) -> list[str]:
        """The terms of `asked_drops` whose removal lowers the score most, if any lowers it."""
        least = min(drop.change.expected for drop in self.asked_drops)
        return [drop.label for drop in self.asked_drops if drop.change.expected < min(0, least + 1e-6)]

    def _scores(self, expression: str, choices: list[ScoredSubset]) -> Close:
        return Close(expression, [choice.score for choice in choices], self.fit.n, 7 if self.linear else 6)

    def check_score(self) -> Checks:
        yield self._scores("full_score", self.search.steps[:1])

    def check_best_subsets(self) -> Checks:
        yield self._scores("best_scores", self.search.best_of_each_size)

    def check_stepwise(self) -> Checks:
        yield self._scores("step_scores", self.search.steps)

    def check_plot(self) -> Checks:
        yield Equal("sizes", [len(choice.subset) for choice in self.search.steps])

    def check_library(self) -> Checks:
        digits = library_digits(self.fit)
        if self.language == "r" and self.library_searches:
            scores = np.array([choice.score for choice in self.search.steps]) - self.step_lacks
            yield Prints("the library's steps", [scores], scale=self.fit.n, digits=digits)
        else:
            chosen = self.search.chosen
            yield Prints(
                "the chosen model", [chosen.beta], scale=[precision_of(chosen).beta_scale], digits=digits
            )
