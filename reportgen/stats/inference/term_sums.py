"""Sums of squares of types 1, 2 and 3: what each term adds to a model of some of the others."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from reportgen.errors import ReportError
from reportgen.stats.fitting.compensated import Array
from reportgen.stats.fitting.least_squares import factorise
from reportgen.stats.fitting.linear import LinearFit
from reportgen.stats.formula.design import Design, ModelTerm
from reportgen.stats.inference.distributions import f_log_p


@dataclass(frozen=True)
class TermSum:
    """A term's line of the table. Columns count the kept ones first, and then the aliased."""

    label: str
    given: list[int]  # the independent columns that are in the model before it
    added: list[int]  # those of its own that they do not span
    rss_before: float
    sum_sq: float
    statistic: float
    log_p: float

    @property
    def df(self) -> int:
        return len(self.added)


def containing(design: Design, term: ModelTerm) -> list[ModelTerm]:
    """The higher interactions that include this term."""
    return [other for other in design.terms if set(term.variables) < set(other.variables)]


def within_interactions(fit: LinearFit) -> list[str]:
    return [term.label for term in fit.design.terms if containing(fit.design, term)]


def sum_coded(fit: LinearFit) -> LinearFit:
    """The same model with each factor's effects adding up to zero, as an ordered factor's always do."""
    design = fit.design
    unordered = any(each.kind == "factor" and not each.ordered for each in design.variables.values())
    if design.contrasts == "sum" or not unordered:
        return fit
    return LinearFit(design.with_terms([term.label for term in design.terms], "sum"))


def same_model(one: LinearFit, other: LinearFit) -> bool:
    """Whether two codings give the same fit. They need not, if an interaction lacks its margins."""
    return one.rank == other.rank and bool(np.allclose(one.e, other.e, rtol=0, atol=1e-6 * np.sqrt(one.rss)))


def coded_for(fit: LinearFit, kind: int) -> LinearFit:
    """The fit whose columns a table of that type is made from."""
    if kind < 3:
        return fit
    if fit.aliased:
        raise ReportError(
            f"type 3 sums of squares are not defined for {fit.design.formula}, "
            f"in which {next(iter(fit.aliased))} cannot be estimated",
            "Use type 2, or remove the aliased terms. In an interaction, the usual cause is a combination of "
            "levels with no rows.",
        )
    if not same_model(coded := sum_coded(fit), fit):
        raise ReportError(
            f"{fit.design.formula} has an interaction without the terms within it, "
            "so sum coding would change its fit",
            "Add those terms, or use type 2.",
        )
    return coded


def aliases(fit: LinearFit) -> Array:
    """The matrix A for which the aliased columns are XA."""
    rows = [[others.get(j, 0.0) for others in fit.dependent.values()] for j in fit.kept]
    return np.array(rows, dtype=float)


def _fitted_before(design: Design, term: ModelTerm, kind: int) -> Sequence[ModelTerm]:
    if kind == 1:
        return design.terms[: design.terms.index(term)]
    later = [term, *(containing(design, term) if kind == 2 else [])]
    return [other for other in design.terms if other not in later]


def sums_by_term(fit: LinearFit, kind: int) -> list[TermSum]:
    """A line for each term that adds something. For type 3, pass the `sum_coded` fit.

    Every model here lies in the span of X, so the rows of R and Q'y stand in for the n rows of the data.
    """
    design, lines = fit.design, []
    place = {j: i for i, j in enumerate([*fit.kept, *fit.dependent])}
    triangle = np.zeros((fit.rank + 1, len(place) + 1))
    triangle[:-1] = np.column_stack([fit.R, fit.R @ aliases(fit), fit.effects])
    triangle[-1, -1] = np.sqrt(fit.rss)
    for term in design.terms:
        before = [0] * design.intercept
        before += [place[j] for other in _fitted_before(design, term, kind) for j in other.columns]
        columns = before + [place[j] for j in term.columns]
        factor = factorise(triangle[:, [*columns, -1]])
        given = [columns[i] for i in factor.kept if i < len(before)]
        if added := [columns[i] for i in factor.kept[len(given) :]]:
            sum_sq = float(np.sum(factor.effects[len(given) :] ** 2))
            F = fit.f_ratio(sum_sq, len(added))
            log_p = f_log_p(F, len(added), fit.df_residual)
            lines.append(
                TermSum(term.label, given, added, sum_sq + factor.residual_length**2, sum_sq, F, log_p)
            )
    return lines


def most_changed(fit: LinearFit) -> tuple[str, float, float] | None:
    """The term whose type 1 and type 2 sums of squares differ most, with the two; None if all agree."""
    adjusted = {line.label: line.sum_sq for line in sums_by_term(fit, 2)}
    both = [(line.label, line.sum_sq, adjusted.get(line.label, 0.0)) for line in sums_by_term(fit, 1)]
    label, first, second = max(both, key=lambda entry: abs(entry[1] - entry[2]))
    return (label, first, second) if abs(first - second) > 1e-9 * fit.tss else None
