"""How a factor is coded, and what its coefficients say about its levels."""

from dataclasses import dataclass

import numpy as np

from reportgen.stats.fitting.compensated import Array
from reportgen.stats.fitting.linear import LinearFit
from reportgen.stats.formula.design import Design, Term, Variable


def factor_terms(design: Design) -> list[Term]:
    """The terms that are a factor by itself."""
    return [
        term
        for term in design.terms
        if [design.variables[label].kind for label in term.variables] == ["factor"]
    ]


@dataclass(frozen=True)
class Coding:
    variable: Variable
    scheme: str  # treatment, sum, polynomial or cells
    matrix: Array  # a row for each level
    names: list[str]  # of its columns
    counts: list[int]
    means: Array  # weighted, and less any offset; NaN for a level whose rows all have weight 0
    partners: list[Variable]  # that it interacts with
    columns: list[int]  # in fit.names; empty if aliasing leaves any coefficient without its meaning
    effects: Array | None  # the matrix times the coefficients
    adjusted: Array | None  # the mean fitted value if every row had that level; None with partners


def coding(fit: LinearFit, term: Term) -> Coding:
    design = fit.design
    variable = design.variables[term.variables[0]]
    size, level = len(variable.levels), variable.values
    if term.contrasted[0] and variable.coding is not None:
        scheme, matrix = "polynomial" if variable.ordered else design.contrasts, variable.coding.to_numpy()
    else:
        scheme, matrix = "cells", np.eye(size)
    w = np.ones(fit.n) if design.weights is None else design.weights
    y = design.y if design.offset is None else design.y - design.offset
    totals = np.bincount(level, w, size)
    together = (other.variables for other in design.terms if variable.label in other.variables)
    partners = dict.fromkeys(label for labels in together for label in labels if label != variable.label)

    columns, effects, adjusted = [], None, None
    if fit.estimable(np.eye(len(design.names))[list(term.columns)]).all():
        columns = [fit.kept.index(j) for j in term.columns]
        effects = matrix @ fit.beta[columns]
    if columns and not partners:
        typical = np.tile(np.average(design.X, axis=0, weights=w)[list(fit.kept)], (size, 1))
        typical[:, columns] = matrix
        adjusted = typical @ fit.beta
    return Coding(
        variable=variable,
        scheme=scheme,
        matrix=matrix,
        names=[design.names[j] for j in term.columns],
        counts=np.bincount(level, minlength=size).tolist(),
        means=np.bincount(level, w * y, size) / np.where(totals > 0, totals, np.nan),
        partners=[design.variables[label] for label in partners],
        columns=columns,
        effects=effects,
        adjusted=adjusted,
    )
