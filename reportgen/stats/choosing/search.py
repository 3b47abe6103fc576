"""Best subsets and stepwise selection among the terms of a model.

A subset is a sorted tuple of positions among the candidate terms. It is allowed if it holds the margins of
each of its terms, as `a` and `b` are the margins of `a:b`.
"""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np

from reportgen.errors import ReportError
from reportgen.stats.arguments import require_choice
from reportgen.stats.fitting.compensated import Array
from reportgen.stats.fitting.fit import Fit
from reportgen.stats.fitting.generalized import GeneralizedFit
from reportgen.stats.fitting.least_squares import columns_of, triangulate
from reportgen.stats.fitting.linear import LinearFit
from reportgen.stats.formula.design import ModelTerm
from reportgen.stats.formula.terms import contrasted
from reportgen.stats.inference.distributions import chisq_log_p

Subset = tuple[int, ...]

# Each limit on terms holds up to so many columns, and falls beyond that, as a fit costs columns³.
SUBSETS_TERMS, SUBSETS_COLUMNS = 15, 40
STEPWISE_TERMS, STEPWISE_COLUMNS = 100, 150
# A generalized model is refitted to the rows for each subset, so its limits fall as the rows grow.
REFITTED_SUBSETS_TERMS, REFITTED_SUBSETS_ROWS = 8, 2000
REFITTED_STEPWISE_TERMS, REFITTED_STEPWISE_ROWS = 40, 25_000
# Scores that differ by less are ties, which the first wins.
DECIMALS = 7
# The usual rule of thumb: a model whose AIC is within this much of the best is about as well supported.
NEARLY_AS_GOOD = 2


@dataclass(frozen=True)
class ScoredSubset:
    subset: Subset
    labels: list[str]
    score: float


class Search(ABC):
    """A subset's score is the AIC or BIC of its fit."""

    subsets_limit: int  # the most terms whose subsets can all be scored
    stepwise_limit: int

    def __init__(self, fit: Fit, criterion: str) -> None:
        self.fit = fit
        self.penalty = 2.0 if criterion == "aic" else math.log(fit.n)
        position = {j: i for i, j in enumerate(fit.kept)}
        self.terms = [term for term in fit.design.terms if position.keys() & set(term.columns)]
        self.labels = [term.label for term in self.terms]
        self.aliased = [term.label for term in fit.design.terms if term not in self.terms]
        self.columns = [[position[j] for j in term.columns if j in position] for term in self.terms]
        self.margins = [
            [i for i, other in enumerate(self.terms) if set(other.variables) < set(term.variables)]
            for term in self.terms
        ]
        self._fixed = int(fit.design.intercept)  # the intercept is in every model

    @abstractmethod
    def _score_of(self, subset: Subset) -> float: ...

    @abstractmethod
    def _score_all(self) -> tuple[Array, Array]:
        """Which terms each allowed subset has, and its score."""

    @property
    def needs(self) -> dict[str, list[str]]:
        """The margins of each term that has any, by label."""
        pairs = zip(self.labels, self.margins, strict=True)
        return {label: [self.labels[i] for i in margins] for label, margins in pairs if margins}

    @property
    def entangled(self) -> str | None:
        """A term that would need other columns if some term that is not its margin were dropped."""
        return next((term.label for term in self.terms if not self._keeps_its_columns(term)), None)

    def _keeps_its_columns(self, term: ModelTerm) -> bool:
        design = self.fit.design
        family = [other for other in design.terms if set(other.variables) <= set(term.variables)]
        factors = {label for label, variable in design.variables.items() if variable.kind == "factor"}
        coding = contrasted([other.variables for other in family], factors, design.intercept)
        own = {j for other in family for j in other.columns} | set(range(self._fixed))
        borrowed = any(others.keys() - own for j, others in self.fit.dependent.items() if j in own)
        return coding == [other.contrasted for other in family] and not borrowed

    def _allowed(self, terms: set[int]) -> bool:
        return all(terms.issuperset(self.margins[i]) for i in terms)

    def _choice(self, subset: Subset) -> ScoredSubset:
        return ScoredSubset(subset, [self.labels[i] for i in subset], self._score_of(subset))

    @cached_property
    def _all_subsets(self) -> tuple[Array, Array]:
        return self._score_all()

    @property
    def count(self) -> int:
        return len(self._all_subsets[1])

    @cached_property
    def best_of_each_size(self) -> list[ScoredSubset]:
        """The best subset with each number of terms, from none.

        Of tied subsets, the first in dictionary order wins.
        """
        has, scores = self._all_subsets
        sizes, best = has.sum(axis=1), []
        for size in range(len(self.terms) + 1):
            tied = has[(sizes == size) & (scores == scores[sizes == size].min())]
            best.append(self._choice(min(tuple(np.flatnonzero(row).tolist()) for row in tied)))
        return best

    @property
    def best(self) -> ScoredSubset:
        return min(self.best_of_each_size, key=lambda choice: choice.score)

    @property
    def first_in_view(self) -> int:
        """The least size to plot: smaller models score so badly that they would flatten the rest."""
        scores = [choice.score for choice in self.best_of_each_size]
        ceiling = min(scores) + 4 * max(scores[-1] - min(scores), self.penalty)
        first = next(size for size, score in enumerate(scores) if score <= ceiling)
        return max(0, min(first, len(self.best.subset) - 1, len(self.steps[-1].subset)))

    def rivals(self, within: float) -> int:
        """How many other subsets score nearly as well as the best."""
        scores = self._all_subsets[1]
        return int((scores < scores.min() + within).sum()) - 1

    @property
    def droppable(self) -> list[int]:
        """The terms that the full model may lose."""
        everything = set(range(len(self.terms)))
        return [i for i in sorted(everything) if self._allowed(everything - {i})]

    def without(self, term: int) -> ScoredSubset:
        return self._choice(tuple(i for i in range(len(self.terms)) if i != term))

    @cached_property
    def steps(self) -> list[ScoredSubset]:
        """The stepwise path from the full model, each time dropping or adding the term that lowers the score
        most.
        """
        everything = range(len(self.terms))
        path = [self._choice(tuple(everything))]
        while True:
            nearby = [set(path[-1].subset) ^ {i} for i in everything]
            allowed = filter(self._allowed, nearby)
            best = min((self._choice(tuple(sorted(terms))) for terms in allowed), key=lambda c: c.score)
            if best.score >= path[-1].score:
                return path
            path.append(best)

    @cached_property
    def chosen(self) -> Fit:
        """The model at which the steps end, on the same rows."""
        return self.fit.refit(self.fit.design.with_terms(self.steps[-1].labels))

    @property
    def chance_of_keeping(self) -> float:
        """The chance that a useless column stays in a large sample, where it lowers −2ℓ by a χ²(1)."""
        return math.exp(chisq_log_p(self.penalty, 1))


class LinearSearch(Search):
    """The search for a linear model.

    It works on the triangular factor of [X y], and never returns to the rows.
    """

    def __init__(self, fit: LinearFit, criterion: str) -> None:
        super().__init__(fit, criterion)
        self.subsets_limit = SUBSETS_TERMS - math.ceil(3 * math.log2(max(fit.rank / SUBSETS_COLUMNS, 1)))
        self.stepwise_limit = max(int(STEPWISE_TERMS / max(fit.rank / STEPWISE_COLUMNS, 1) ** 1.5), 2)
        last_row = np.append(np.zeros(fit.rank), math.sqrt(fit.rss))
        # Dropping the first row takes the intercept out of the other columns.
        self._triangle = np.vstack([np.column_stack([fit.R, fit.effects]), last_row])[self._fixed :]

    def _score(self, rss: Array, columns: Array | int) -> Array:
        fit = self.fit
        misfit = fit.n * np.log(rss / fit.deviance) - 2 * fit.log_likelihood
        return np.round(misfit + self.penalty * (columns + self._fixed + 1), DECIMALS)

    def _score_of(self, subset: Subset) -> float:
        columns = [j for i in subset for j in self.columns[i]]
        reduced = triangulate([self._triangle[:, [*columns, -1]]], None, intercept=False)
        return float(self._score(reduced[-1, -1] ** 2, len(columns)))

    def _score_all(self) -> tuple[Array, Array]:
        """Score all the subsets at once.

        Each subset carries what its own columns leave of the later columns and of y. A term doubles the list:
        without it, and with it taken out by modified Gram-Schmidt.
        """
        left = self._triangle[None, :, self._fixed :]
        has = np.zeros((1, 0), dtype=bool)
        for columns, margins in zip(self.columns, self.margins, strict=True):
            allowed = has[:, margins].all(axis=1)
            taken = left[allowed]
            for _ in columns:
                unit = taken[:, :, :1] / np.linalg.norm(taken[:, :, :1], axis=1, keepdims=True)
                taken = taken[:, :, 1:] - unit * (unit.swapaxes(1, 2) @ taken[:, :, 1:])
            left = np.concatenate([left[:, :, len(columns) :], taken])
            has = np.column_stack([np.vstack([has, has[allowed]]), np.arange(len(left)) >= len(has)])
        return has, self._score((left**2).sum(axis=(1, 2)), has @ list(map(len, self.columns)))


class GeneralizedSearch(Search):
    fit: GeneralizedFit

    def __init__(self, fit: GeneralizedFit, criterion: str) -> None:
        super().__init__(fit, criterion)
        size = fit.n * max(fit.rank / 20, 1) ** 2
        halvings = math.ceil(math.log2(max(size / REFITTED_SUBSETS_ROWS, 1)))
        self.subsets_limit = max(REFITTED_SUBSETS_TERMS - halvings, 2)
        self.stepwise_limit = max(
            int(REFITTED_STEPWISE_TERMS / max(size / REFITTED_STEPWISE_ROWS, 1) ** 0.5), 5
        )
        self.is_beyond_r = fit.where_r_stops.beyond_r  # for some fit so far, R would need starting values
        self._scores: dict[Subset, float] = {}

    def _score_of(self, subset: Subset) -> float:
        if subset not in self._scores:
            fit, design = self.fit, self.fit.design
            columns = [*range(self._fixed), *(j for i in subset for j in self.columns[i])]
            X = columns_of(design.X, [fit.kept[j] for j in columns])
            offset = np.zeros(fit.n) if design.offset is None else design.offset
            last = fit.likelihood.settle(X, offset)
            self.is_beyond_r |= last.beyond_r
            log_likelihood = fit.family.log_likelihood(design.y, fit.prior_weights, fit.trials, last.deviance)
            parameters = len(columns) + fit.family.estimates_dispersion
            self._scores[subset] = round(self.penalty * parameters - 2 * log_likelihood, DECIMALS)
        return self._scores[subset]

    def _score_all(self) -> tuple[Array, Array]:
        every = np.array(list(product((False, True), repeat=len(self.terms))))
        subsets = [tuple(np.flatnonzero(row).tolist()) for row in every]
        allowed = [i for i, subset in enumerate(subsets) if self._allowed(set(subset))]
        return every[allowed], np.array([self._score_of(subsets[i]) for i in allowed])


def require_aic(fit: Fit) -> None:
    formula = fit.design.formula
    if not fit.family.has_likelihood or fit.instrumented:
        kind = "instruments" if fit.instrumented else f"the family {fit.family}"
        fix = "Compare nested models by a hypothesis with `against`, or set them out with 'regression-table'."
        raise ReportError(f"{formula}, with {kind}, has no likelihood, and so no AIC or BIC", fix)
    if fit.perfect:
        raise ReportError(
            f"{formula} fits exactly, so it has no AIC or BIC",
            "Use a model that leaves some residual variation.",
        )


def search_of(fit: Fit, criterion: str) -> Search:
    """The search that suits this fit. It raises an error if the model's terms cannot be searched."""
    require_choice("criterion", criterion, ("aic", "bic"))
    formula = fit.design.formula
    if not fit.df_model:
        raise ReportError(f"{formula} has no term to choose", "Give it every candidate predictor.")
    require_aic(fit)
    if isinstance(fit, LinearFit):
        search: Search = LinearSearch(fit, criterion)
    else:
        assert isinstance(fit, GeneralizedFit)
        if fit.likelihood.can_leave_range and not fit.design.intercept:
            reason = f"with the {fit.link} link and no intercept, a smaller model may have no possible means"
            raise ReportError(reason, "Include the intercept.")
        search = GeneralizedSearch(fit, criterion)
    if len(search.terms) > search.stepwise_limit:
        raise ReportError(
            f"the model has {len(search.terms)} terms, and with {fit.n} rows and {fit.rank} columns"
            f" the limit for a search is {search.stepwise_limit}",
            "Start from fewer terms" + ", or use the lasso" * fit.linear + ".",
        )
    if search.entangled:
        raise ReportError(
            f"the columns of {search.entangled} depend on which other terms are in {formula},"
            " so its terms cannot be dropped one by one",
            "Include the intercept and each interaction's main effects, and no term that repeats others.",
        )
    return search


def step(fit: Fit, criterion: str = "aic") -> Fit:
    """The model that stepwise selection reaches from this one, as R's step(direction = "both")."""
    return search_of(fit, criterion).chosen
