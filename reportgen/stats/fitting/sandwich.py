"""Covariances that hold when errors have unequal variances or are correlated, as in R's sandwich package."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from reportgen.errors import ReportError
from reportgen.expressions import Node, parse
from reportgen.expressions.evaluation.values import name_rows
from reportgen.stats.fitting.compensated import Array
from reportgen.stats.formula.design import Design
from reportgen.stats.formula.variables import Positions

HC_KINDS = ("HC0", "HC1", "HC2", "HC3")


@dataclass(frozen=True)
class Vcov:
    """A choice of robust covariance. `kind` is HC0 to HC3, "cluster" or "lags"."""

    kind: str
    cluster: str = ""  # an expression in the data's columns
    lags: int = 0

    def as_given(self) -> str | dict[str, Any]:
        """The choice as a spec or a call would write it."""
        return self.kind if self.kind in HC_KINDS else {self.kind: self.cluster or self.lags}

    def node(self, design: Design) -> Node:
        """The expression that gives the clusters."""
        return parse(self.cluster, design.data.columns)

    def __str__(self) -> str:
        lags = f"Newey-West, {self.lags} lag{'s' * (self.lags != 1)}"
        names = {"cluster": f"clustered by {self.cluster}", "lags": lags}
        return names.get(self.kind, f"heteroskedasticity-robust ({self.kind})")


VcovLike = Vcov | str | Mapping[str, Any] | None


def read_vcov(given: VcovLike) -> Vcov | None:
    match given:
        case None | Vcov():
            return given
        case str() if given.upper() in HC_KINDS:
            return Vcov(given.upper())
        case {"cluster": str(cluster), **rest} if not rest:
            return Vcov("cluster", cluster=cluster)
        case {"lags": lags, **rest} if not rest and re.fullmatch("[0-9]{1,9}", str(lags)):
            return Vcov("lags", lags=int(lags))
    raise ReportError(
        f"unknown vcov {given!r}", 'Give "HC0", "HC1", "HC2", "HC3", {"cluster": "firm"} or {"lags": 4}.'
    )


def clusters_of(design: Design, expression: str) -> Positions:
    """The cluster of each row used, numbered from 0."""
    value = design.scope.column(parse(expression, design.data.columns))
    if (missing := value.missing[design.rows]).any():
        raise ReportError(
            f"the cluster {expression} is missing in {name_rows(design.labels[missing])}",
            f"Fill it in, or leave those rows out with subset: !is.na({expression}).",
        )
    codes, found = pd.factorize(value.data[design.rows])
    if len(found) < 2:
        raise ReportError(
            f"{expression} is the same in every row used, which makes a single cluster",
            "Cluster by a column with many groups.",
        )
    return codes


def clustered_meat(scores: Array, clusters: Positions) -> Array:
    """The variance of the total of `scores`, which has a row for each observation: vcovCL's HC1."""
    (n, rank), count = scores.shape, int(clusters.max()) + 1
    totals = np.column_stack([np.bincount(clusters, column) for column in scores.T])
    return count / (count - 1) * (n - 1) / (n - rank) * totals.T @ totals


def lagged_meat(scores: Array, lags: int) -> Array:
    """Newey and West's variance of the total of `scores`, for rows in time order.

    It has no prewhitening, and has the factor n / (n − rank).
    """
    n, rank = scores.shape
    if lags >= n:
        raise ReportError(
            f"{lags} lags need more than the {n} rows that the model uses",
            f"A usual choice for {n} rows is {int(4 * (n / 100) ** (2 / 9))}.",
        )
    meat = scores.T @ scores
    for lag in range(1, lags + 1):
        products = scores[lag:].T @ scores[:-lag]
        meat += (1 - lag / (lags + 1)) * (products + products.T)
    return n / (n - rank) * meat


def independent_meat(scores: Array, kind: str, leverage: Array, labels: pd.Index) -> Array:
    """The variance of the total of independent `scores`.

    HC0 to HC3 differ in how they make up for residuals being smaller than errors.
    """
    n, rank = scores.shape
    power = {"HC2": 1, "HC3": 2}.get(kind, 0)
    if power and (alone := leverage >= 1).any():
        raise ReportError(
            f"{kind} divides by 1 − leverage, and the leverage is 1 in {name_rows(labels[alone])}",
            "Use HC1, or merge a level that has a single row with another.",
        )
    factor = n / (n - rank) if kind == "HC1" else (1 - leverage) ** -float(power)
    return (scores.T * factor) @ scores


def meat(vcov: Vcov, scores: Array, design: Design, leverage: Array) -> tuple[Array, int | None]:
    """The estimated variance of the total of `scores`, and the number of clusters if there are any."""
    if len(scores) == scores.shape[1]:
        raise ReportError(
            "this model has a coefficient for each row, so no residual is left to estimate `vcov` from",
            "Use more rows, or fewer terms.",
        )
    if vcov.kind == "cluster":
        clusters = clusters_of(design, vcov.cluster)
        return clustered_meat(scores, clusters), int(clusters.max()) + 1
    if vcov.kind == "lags":
        return lagged_meat(scores, vcov.lags), None
    return independent_meat(scores, vcov.kind, leverage, design.labels), None
