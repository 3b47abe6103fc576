"""Two-stage least squares, for a formula y ~ regressors | instruments, as in R's AER::ivreg()."""

import math
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy.linalg import solve_triangular

from reportgen.errors import ReportError
from reportgen.stats.fitting.compensated import Array
from reportgen.stats.fitting.least_squares import (
    Factorisation,
    columns_of,
    dependencies,
    factorise,
    factorise_design,
    solve,
    triangulate,
)
from reportgen.stats.fitting.linear import LinearFit
from reportgen.stats.formula.design import Design


class InstrumentalFit(LinearFit):
    """A fit by two-stage least squares.

    `R` and `V` are those of `projected`, the first stage's fitted X. The residuals use X itself. `endogenous`
    names the kept columns that the instruments cannot reproduce. There is no likelihood.
    """

    instrumented = True

    def __init__(self, design: Design) -> None:
        super().__init__(design)
        self.log_likelihood = math.nan

    def _solve(self, design: Design, target: Array) -> tuple[Factorisation, Array, Array]:
        assert design.instruments
        own = factorise_design(design, target)
        X = columns_of(design.X, own.kept)
        Z = columns_of(design.instruments.X, factorise_design(design.instruments, target).kept)
        count = Z.shape[1]
        triangle = triangulate([Z, X], design.weights, design.instruments.intercept)
        outside = [
            k
            for k in range(X.shape[1])
            if len(dependencies(triangle[:, [*range(count), count + k]])[0]) > count
        ]
        self.endogenous = tuple(design.names[own.kept[k]] for k in outside)
        self.projected = X.copy()
        self.projected[:, outside] = Z @ solve_triangular(
            triangle[:count, :count], triangle[:count, count:][:, outside]
        )
        # A column that the instruments do not predict at all is left as rounding, which has a direction.
        first_stage = triangle[:count, count:]
        unpredicted = np.linalg.norm(first_stage, axis=0) < 1e-12 * np.linalg.norm(
            triangle[:, count:], axis=0
        )
        if unpredicted.any() or len(dependencies(first_stage)[0]) < X.shape[1]:
            raise ReportError(
                f"the instruments cannot identify the coefficients of {', '.join(self.endogenous)}",
                "After the |, list every exogenous predictor again, and add at least one instrument "
                "for each endogenous one: y ~ x + w | z + w.",
            )
        second = factorise(
            triangulate([self.projected, target], design.weights, design.intercept and 0 not in outside)
        )
        beta, _ = solve(second, self.projected, target, design.weights)
        return replace(second, kept=own.kept, dependent=own.dependent), beta, target - X @ beta

    def _explained_and_total(self) -> tuple[float, float]:
        """The first can be negative, since these estimates do not minimise the RSS."""
        root = self._weighted(np.ones(self.n))
        centred = self.y - root * (root @ self.y) / (root @ root) if self.design.intercept else self.y
        total = float(centred @ centred)
        return total - self.rss, total

    def scores(self) -> Array:
        return self._weighted(self.projected) * self.e[:, None]

    @cached_property
    def leverage(self) -> Array:
        """The weight of each response in its own fitted value."""
        h = (self._rotated(self.X) * self._rotated(self._weighted(self.projected))).sum(axis=0)
        return np.where(np.abs(h - 1) < 1e-10, 1, h)

    @cached_property
    def reduced_form(self) -> LinearFit:
        """The regression of the response on the instruments."""
        assert self.design.instruments
        return LinearFit(self.design.instruments)

    def first_stage(self, name: str) -> LinearFit:
        """The regression of one column of X on the instruments, with this model's `vcov`."""
        instruments = self.design.instruments
        assert instruments
        column = self.design.X[:, self.design.names.index(name)]
        return LinearFit(replace(instruments, y=column)).with_vcov(self.vcov)

    def sequential(self) -> pd.DataFrame:
        raise ReportError(
            "a model with instruments has no sums of squares to divide among its terms",
            "Test a term with hypothesis(), or two models with compare().",
        )

    def results(self) -> dict[str, Any]:
        return super().results() | {"endogenous": list(self.endogenous)}
