"""An interaction: the model without it, and the fitted lines that picture it."""

import math
from dataclasses import dataclass
from itertools import product

import numpy as np

from reportgen.stats.fitting.compensated import Array
from reportgen.stats.fitting.linear import LinearFit
from reportgen.stats.formula.design import Design, Term, Variable
from reportgen.stats.formula.variables import Positions, take

PERCENTILES = (10, 50, 90)
MOST_LINES = 100

# The parts that a variable can play in the picture.
ACROSS, LINE, HELD = range(3)


def containing(design: Design, term: Term) -> list[Term]:
    """The higher interactions that include this term."""
    return [other for other in design.terms if set(term.variables) < set(other.variables)]


def highest_interactions(design: Design) -> list[Term]:
    return [term for term in design.terms if len(term.variables) > 1 and not containing(design, term)]


def stands_for_margins(design: Design, term: Term) -> bool:
    """Whether a factor keeps all its levels here, and so does the work of a missing lower term."""
    pairs = zip(term.variables, term.contrasted, strict=True)
    return any(design.variables[label].kind == "factor" and not contrasted for label, contrasted in pairs)


def without(fit: LinearFit, term: Term) -> LinearFit:
    return LinearFit(fit.design.with_terms([other.label for other in fit.design.terms if other != term]))


@dataclass(frozen=True)
class Picture:
    """Fitted values against one variable, with a line for each group or for a few values of another.

    Positions count the kept columns.
    """

    across: Variable
    by: list[Variable]
    labels: list[str]  # of the lines
    anchors: list[int]  # for a numeric `by`, the rows whose values the lines take
    anchored: list[int]  # the columns that they take from those rows
    held: list[int]  # the columns that stay at their means
    products: dict[int, list[int]]  # the columns to multiply out again, and from which
    fitted: Array  # for each row on its own group's line; or a column for each anchor
    slopes: Array | None  # for straight lines, a row for each whose product with β̂ is its slope


def _lack_of_range(variable: Variable) -> int:
    """Least for what best suits the horizontal axis: a number, then a 0/1 column, then a factor."""
    return 2 if variable.kind == "factor" else int(len(np.unique(variable.values)) <= 2)


def _roles(design: Design, across: Variable, by: list[Variable]) -> dict[str, int]:
    """Another function of a numeric variable's column, such as its square, goes along with it."""
    roles = {}
    for label, variable in design.variables.items():
        follows = [
            lead is variable
            or (lead.kind != "factor" and (variable.columns, len(lead.columns)) == (lead.columns, 1))
            for lead in (across, *by)
        ]
        roles[label] = ACROSS if follows[0] else LINE if any(follows) else HELD
    return roles | {variable.label: LINE for variable in by}


def _factorised(design: Design, roles: dict[str, int]) -> tuple[list[Array], list[dict[str, str]]]:
    """X as the elementwise product of a matrix for each role; and each column's suffix for each variable."""
    parts = [np.ones(design.X.shape, order="F") for _ in range(3)]
    makeup: list[dict[str, str]] = [{}] * design.intercept
    for term in design.terms:
        block = slice(term.columns[0], term.columns[-1] + 1)
        suffixes: list[list[str]] = []
        for label, contrasted in zip(term.variables, term.contrasted, strict=True):
            variable = design.variables[label]
            variable.multiply(parts[roles[label]][:, block], contrasted, math.prod(map(len, suffixes)))
            suffixes.append(variable.suffixes(contrasted))
        makeup += [
            dict(zip(term.variables, choice[::-1], strict=True)) for choice in product(*suffixes[::-1])
        ]
    return parts, makeup


def _recipes(
    makeup: list[dict[str, str]], roles: dict[str, int]
) -> tuple[dict[int, list[int]], dict[int, list[int]]] | None:
    """The columns of each single role, and the others as products of those, if they all are."""
    plain: dict[int, list[int]] = {ACROSS: [], LINE: [], HELD: []}
    products = {}
    for j, column in enumerate(makeup):
        pieces = {
            role: piece
            for role in plain
            if (piece := {label: suffix for label, suffix in column.items() if roles[label] == role})
        }
        if len(pieces) <= 1:
            plain[next(iter(pieces), ACROSS)].append(j)
        elif all(piece in makeup for piece in pieces.values()):
            products[j] = [makeup.index(piece) for piece in pieces.values()]
        else:
            return None
    return plain, products


def _lines(by: list[Variable]) -> tuple[list[str], list[int], list[Positions]]:
    """Each line's label, a row that has its values, and the rows that it is drawn over."""
    if by[0].kind != "factor":
        z = take(by[0].source.data, by[0].rows)
        values = np.unique(np.percentile(z, PERCENTILES, method="nearest"))
        values = values if len(values) > 1 else np.array([z.min(), z.max()])
        anchors = [int(np.argmax(z == value)) for value in values]
        return [f"{value:.6g}" for value in values], anchors, [np.arange(len(z))] * len(values)
    codes = np.column_stack([variable.values for variable in by])
    seen, first, line = np.unique(codes, axis=0, return_index=True, return_inverse=True)
    labels = [", ".join(variable.levels[i] for variable, i in zip(by, row, strict=True)) for row in seen]
    return labels, first.tolist(), [np.flatnonzero(line == i) for i in range(len(seen))]


def picture(fit: LinearFit, term: Term) -> Picture | None:
    """None if lines cannot show the term, or if the data do not determine them."""
    design, kept = fit.design, list(fit.kept)
    across, *by = sorted((design.variables[label] for label in term.variables), key=_lack_of_range)
    grouped = by[0].kind == "factor"
    if not grouped and (len(by) > 1 or set(by[0].columns) & set(across.columns)):
        return None
    roles = _roles(design, across, by)
    parts, makeup = _factorised(design, roles)
    # A row of a group is on that group's line as it stands, so its group's columns need no change.
    unchanged = {label: ACROSS for label, role in roles.items() if grouped and role == LINE}
    recipes = _recipes([makeup[j] for j in kept], roles | unchanged)
    labels, anchors, members = _lines(by)
    if recipes is None or len(labels) > MOST_LINES:
        return None

    multipliers = parts[LINE][anchors] * parts[HELD].mean(axis=0)
    fitted = np.empty((fit.n, 1 if grouped else len(labels)))
    for line, rows in enumerate(members):
        X = parts[ACROSS][rows] * multipliers[line]
        if not fit.estimable(X).all():
            return None
        fitted[rows, 0 if grouped else line] = X[:, kept] @ fit.beta
    straight = across.kind == "numeric" and list(roles.values()).count(ACROSS) == 1
    straight = straight and all(np.ptp(across.values[rows]) for rows in members)
    slopes = (multipliers * [across.label in column for column in makeup])[:, kept] if straight else None
    plain, products = recipes
    return Picture(
        across, by, labels, [] if grouped else anchors, plain[LINE], plain[HELD], products, fitted, slopes
    )
