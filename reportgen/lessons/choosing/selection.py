"""Best subsets and stepwise selection among the terms of a linear model, on its triangular factor.

A subset is a sorted tuple of positions among the candidate terms. It is allowed if it holds the margins of
each of its terms, as `a` and `b` are the margins of `a:b`.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reportgen.stats.fitting.compensated import Array
from reportgen.stats.fitting.least_squares import triangulate
from reportgen.stats.fitting.linear import LinearFit
from reportgen.stats.formula.design import Term
from reportgen.stats.formula.terms import contrasted
from reportgen.stats.inference.distributions import chisq_log_p

Subset = tuple[int, ...]

# Each limit on terms holds up to so many columns, and falls beyond that, as a fit costs columns³.
SUBSETS_TERMS, SUBSETS_COLUMNS = 15, 40
STEPWISE_TERMS, STEPWISE_COLUMNS = 100, 150
# Scores that differ by less are ties, which the first wins.
DECIMALS = 7


@dataclass(frozen=True)
class Choice:
    subset: Subset
    labels: list[str]
    score: float


class Search:
    """The criterion is n log(RSS / n) + penalty × coefficients, as in R's step()."""

    def __init__(self, fit: LinearFit, criterion: str) -> None:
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
        self.subsets_limit = SUBSETS_TERMS - math.ceil(3 * math.log2(max(fit.rank / SUBSETS_COLUMNS, 1)))
        self.stepwise_limit = max(int(STEPWISE_TERMS / max(fit.rank / STEPWISE_COLUMNS, 1) ** 1.5), 2)
        # The intercept is in every model, and is gone from the factor with its first row and column.
        self._fixed = int(fit.design.intercept)
        last_row = np.append(np.zeros(fit.rank), math.sqrt(fit.rss))
        self._triangle = np.vstack([np.column_stack([fit.R, fit.effects]), last_row])[self._fixed :]

    @property
    def needs(self) -> dict[str, list[str]]:
        """The margins of each term that has any, by label."""
        pairs = zip(self.labels, self.margins, strict=True)
        return {label: [self.labels[i] for i in margins] for label, margins in pairs if margins}

    @property
    def entangled(self) -> str | None:
        """A term that would need other columns if some term that is not its margin were dropped."""
        return next((term.label for term in self.terms if not self._keeps_its_columns(term)), None)

    def _keeps_its_columns(self, term: Term) -> bool:
        design = self.fit.design
        family = [other for other in design.terms if set(other.variables) <= set(term.variables)]
        factors = {label for label, variable in design.variables.items() if variable.kind == "factor"}
        coding = contrasted([other.variables for other in family], factors, design.intercept)
        own = {j for other in family for j in other.columns} | set(range(self._fixed))
        borrowed = any(others.keys() - own for j, others in self.fit.dependent.items() if j in own)
        return coding == [other.contrasted for other in family] and not borrowed

    def _score(self, rss: Array, columns: Array | int) -> Array:
        score = self.fit.n * np.log(rss / self.fit.n) + self.penalty * (columns + self._fixed)
        return np.round(score, DECIMALS)

    def _choice(self, subset: Subset) -> Choice:
        columns = [j for i in subset for j in self.columns[i]]
        reduced = triangulate([self._triangle[:, [*columns, -1]]], None, intercept=False)
        score = self._score(reduced[-1, -1] ** 2, len(columns))
        return Choice(subset, [self.labels[i] for i in subset], float(score))

    @cached_property
    def _all_subsets(self) -> tuple[Array, Array]:
        """Which terms each allowed subset has, and its score.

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

    @property
    def count(self) -> int:
        return len(self._all_subsets[1])

    @cached_property
    def best_of_each_size(self) -> list[Choice]:
        """By number of terms, from none. Of tied subsets, the first in dictionary order."""
        has, scores = self._all_subsets
        sizes, best = has.sum(axis=1), []
        for size in range(len(self.terms) + 1):
            tied = has[(sizes == size) & (scores == scores[sizes == size].min())]
            best.append(self._choice(min(tuple(np.flatnonzero(row).tolist()) for row in tied)))
        return best

    @property
    def best(self) -> Choice:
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

    @cached_property
    def steps(self) -> list[Choice]:
        """From the full model, each time dropping or adding the term that lowers the score most."""
        everything = range(len(self.terms))
        path = [self._choice(tuple(everything))]
        while True:
            nearby = [set(path[-1].subset) ^ {i} for i in everything]
            allowed = [terms for terms in nearby if all(terms.issuperset(self.margins[i]) for i in terms)]
            best = min((self._choice(tuple(sorted(terms))) for terms in allowed), key=lambda c: c.score)
            if best.score >= path[-1].score:
                return path
            path.append(best)

    @property
    def chance_of_keeping(self) -> float:
        """That a useless column stays, in a large sample, where it lowers n log RSS by a χ²(1)."""
        return math.exp(chisq_log_p(self.penalty, 1))
