"""Variance inflation factors, generalized to terms of several columns as Fox and Monette did."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd

from reportgen.stats.diagnostics.measures import require_least_squares
from reportgen.stats.fitting.compensated import Array
from reportgen.stats.fitting.least_squares import condition_number, lengths
from reportgen.stats.fitting.linear import LinearFit
from reportgen.stats.fitting.precision import Precision


def _log_volume(A: Array) -> float:
    """log det(A'A)."""
    return 2 * float(np.log(np.abs(np.diag(np.linalg.qr(A, mode="r")))).sum())


@dataclass(frozen=True)
class Inflation:
    label: str
    columns: list[int]  # positions among the kept columns, not counting the intercept
    log_vif: float

    @property
    def vif(self) -> float:
        return math.exp(self.log_vif)

    @property
    def per_column(self) -> float:
        """GVIF^(1/df), which the rules of thumb for a VIF apply to."""
        return math.exp(self.log_vif / len(self.columns))


@dataclass(frozen=True)
class TermInflations:
    terms: list[Inflation]  # a wholly aliased term has no entry
    lost: int  # the digits that the determinant of a term's own correlations costs

    @property
    def ranked(self) -> list[int]:
        """Positions in `terms`, the most inflated first. Rounding keeps ties in the model's order."""
        return sorted(range(len(self.terms)), key=lambda i: -round(math.log(self.terms[i].per_column), 8))


def collinearity(fit: LinearFit) -> TermInflations:
    """The variance inflation of each term.

    GVIF = det C₁₁ · det C₂₂ / det C, for the correlations C of the term's columns (1) and the rest (2). Past
    the intercept's row, R is the triangular factor of the centred columns. With no intercept nothing is
    centred, as in car::vif.
    """
    design, first = fit.design, int(fit.design.intercept)
    R = fit.R[first:, first:] / lengths(fit.R[first:, first:])
    place = {j: i for i, j in enumerate(fit.kept[first:])}
    terms, worst_condition, whole = [], 1.0, _log_volume(R)
    for term in design.terms:
        if own := [place[j] for j in term.columns if j in place]:
            log_vif = _log_volume(R[:, own]) + _log_volume(np.delete(R, own, axis=1)) - whole
            terms.append(Inflation(term.label, own, max(log_vif, 0)))
            worst_condition = max(worst_condition, condition_number(R[:, own]))
    return TermInflations(terms, Precision.lost(worst_condition**2))


def vif_of_columns(fit: LinearFit) -> Array:
    """The VIF of each column but the intercept's, even where a term has several."""
    first = int(fit.design.intercept)
    return np.diag(fit.V)[first:] * lengths(fit.R[first:, first:]) ** 2


def vif(fit: LinearFit) -> pd.DataFrame:
    """Each term's variance inflation factor, generalized as in car::vif if a term has several columns."""
    require_least_squares(fit, "vif")
    terms = collinearity(fit).terms
    rows = [(term.vif, len(term.columns), math.sqrt(term.per_column)) for term in terms]
    table = pd.DataFrame(rows, [term.label for term in terms], ["GVIF", "Df", "GVIF^(1/(2*Df))"])
    return table if (table["Df"] > 1).any() else table[["GVIF"]].set_axis(["VIF"], axis=1)
