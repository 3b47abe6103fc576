"""From a statement to Lβ = c. Redundancy and contradiction are judged exactly, so units play no part."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from reportgen.errors import ReportError
from reportgen.numbers import number
from reportgen.stats.fitting.compensated import Array
from reportgen.stats.fitting.fit import Fit
from reportgen.stats.fitting.least_squares import LARGEST_COLUMN
from reportgen.stats.inference.coefficient_names import CoefficientNames, Columns
from reportgen.stats.inference.statements import CONSTANT, Linear, combine, read_equations


@dataclass(frozen=True)
class Restrictions:
    """Independent equations Lβ = c in the kept coefficients, and the same solved: β = origin + directions·γ.

    γ is the coefficients at the positions `free`. `zeroed` holds the others if all they do is equal 0.
    """

    L: Array
    c: Array
    origin: Array
    directions: Array
    free: list[int]
    zeroed: list[int]


def _named(fit: Fit, keys: Iterable[Columns]) -> str:
    return ", ".join(dict.fromkeys(fit.design.names[j] for key in keys for j in key))


def _not_estimable(fit: Fit, keys: Iterable[Columns]) -> ReportError:
    tested = {j for key in keys for j in key}
    names = fit.design.names
    reasons = []
    for j, others in fit.dependent.items():
        if tested & {j, *others}:
            total = " + ".join(f"{number(multiplier)}*{names[i]}" for i, multiplier in others.items())
            reasons.append(f"{names[j]} = {total.replace('+ -', '- ') or 0}")
    return ReportError(
        f"the hypothesis about {_named(fit, keys)} is not estimable: in every row, {'; '.join(reasons)}",
        "Drop one of the dependent columns from the model, or test a combination that the data determine.",
    )


def _whole_term(fit: Fit, equation: Linear, term: Columns) -> list[Linear]:
    """A zero for each kept column: the same as dropping the term, unless an outside column can stand in."""
    if len(equation) > 1:
        label = next(candidate.label for candidate in fit.design.terms if candidate.columns == term)
        raise ReportError(
            f"{label} has {len(term)} coefficients, so as a whole it can only be set to 0",
            f"Name the ones you mean: {_named(fit, [term])}.",
        )
    kept = [j for j in term if j not in fit.dependent]
    if not kept or any(j not in term and set(others) & set(term) for j, others in fit.dependent.items()):
        raise _not_estimable(fit, [term])
    return [{(j,): Fraction(1)} for j in kept]


def _in_kept_columns(fit: Fit, equation: Linear) -> list[Linear]:
    term = max(equation, key=len, default=CONSTANT)
    if len(term) > 1:
        return _whole_term(fit, equation, term)
    if not fit.estimable(_matrix([equation], range(len(fit.design.names)))[0]).all():
        raise _not_estimable(fit, list(equation))
    return [{key: value for key, value in equation.items() if not set(key) & fit.dependent.keys()}]


def _matrix(equations: Sequence[Linear], columns: Sequence[int]) -> tuple[Array, Array]:
    positions = {(j,): position for position, j in enumerate(columns)} | {CONSTANT: -1}
    both = np.zeros((len(equations), len(columns) + 1))
    for row, equation in zip(both, equations, strict=True):
        for key, value in equation.items():
            if not 1 / LARGEST_COLUMN < abs(value) < LARGEST_COLUMN:
                raise ReportError("a number in the statement is out of range", "Keep within 1e-100 to 1e100.")
            row[positions[key]] = value
    return both[:, :-1], 0.0 - both[:, -1]


def _eliminate(fit: Fit, equations: Sequence[Linear]) -> tuple[list[Linear], dict[Columns, Linear]]:
    """Gauss-Jordan elimination: the equations that add something, and each pivot's reduced equation."""
    independent = []
    solved: dict[Columns, Linear] = {}
    for equation in equations:
        rest = equation
        for pivot in equation.keys() & solved.keys():
            rest = combine(rest, solved[pivot], -rest[pivot])
        if not rest:
            continue
        pivot = max(rest)
        if pivot == CONSTANT:
            subject = _named(fit, equation) or "the coefficients"
            raise ReportError(
                f"the hypothesis contradicts itself: no values of {subject} satisfy all of it",
                "Correct or remove one of the equations.",
            )
        rest = combine({}, rest, 1 / rest[pivot])
        solved = {
            key: combine(row, rest, -row[pivot]) if pivot in row else row for key, row in solved.items()
        }
        solved[pivot] = rest
        independent.append(equation)
    return independent, solved


def _restrictions(fit: Fit, equations: Sequence[Linear]) -> Restrictions:
    independent, solved = _eliminate(fit, equations)
    pivots = [fit.kept.index(j) for (j,) in solved]
    free = sorted(set(range(fit.rank)) - set(pivots))
    reduced, values = _matrix(list(solved.values()), fit.kept)
    origin, directions = np.zeros(fit.rank), np.eye(fit.rank)[:, free]
    origin[pivots], directions[pivots] = values, -reduced[:, free]
    only_zeros = len(solved) > 1 and all(len(row) == 1 for row in solved.values())
    L, c = (reduced, values) if only_zeros else _matrix(independent, fit.kept)
    return Restrictions(L, c, origin, directions, free, pivots if only_zeros else [])


def all_slopes(fit: Fit) -> Restrictions:
    """The restrictions that every kept coefficient but the intercept is 0."""
    if not fit.df_model:
        raise ReportError(f"the model {fit.design.formula} has no slopes to test", "Add a predictor.")
    first, unit = fit.rank - fit.df_model, np.eye(fit.rank)
    free, zeroed = list(range(first)), list(range(first, fit.rank))
    return Restrictions(unit[zeroed], np.zeros(fit.df_model), np.zeros(fit.rank), unit[:, free], free, zeroed)


def read_restrictions(fit: Fit, statements: Sequence[str]) -> Restrictions:
    names = CoefficientNames(fit.design)
    equations = [
        row
        for text in statements or [""]
        for typed in read_equations(text, names)
        for row in _in_kept_columns(fit, typed)
    ]
    if not any(equations):
        raise ReportError(
            f"the statement '{', '.join(statements)}' holds whatever the coefficients are",
            "State a value for a coefficient, or a relation between two.",
        )
    return _restrictions(fit, equations)
