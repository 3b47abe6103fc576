"""The columns of poly(), bs() and ns(), as R defines them."""

import numpy as np

from reportgen.expressions.evaluation.arguments import Arguments
from reportgen.expressions.evaluation.powers import power
from reportgen.expressions.evaluation.values import Floats
from reportgen.expressions.signatures import function_of

MAX_DEGREE = 25
MAX_DF = 200


def basis(a: Arguments) -> Floats:
    """The columns of a poly() or a spline, with a row for each value of `x`.

    A missing value gives a row of NaN.
    """
    x, function = a["x"].numbers(), function_of(a.call)
    with np.errstate(all="ignore"):
        if function == "poly":
            return _poly(a, x)
        first = int(not a.flag("intercept"))
        knots = knots_of(a)
        columns = (
            _b_splines(x, knots, degree_of(a))[:, first:] if function == "bs" else _natural(x, knots, first)
        )
    columns[np.isnan(x)] = np.nan
    return columns


def knots_of(a: Arguments) -> Floats:
    return a.learn(lambda: _knots(a))


def degree_of(a: Arguments) -> int:
    return a.whole("degree", 1 if function_of(a.call) == "poly" else 3, 1, MAX_DEGREE)


def width_of(a: Arguments) -> int:
    """The number of columns, known before any is computed."""
    function = function_of(a.call)
    return degree_of(a) if function == "poly" else _fixed_df(a) + inner_knot_count(a)


def inner_knot_count(a: Arguments) -> int:
    if "knots" in a:
        return len(a.constants("knots"))
    return a.whole("df", _fixed_df(a), _fixed_df(a), MAX_DF) - _fixed_df(a)


def polynomial_contrasts(levels: int) -> Floats:
    """R's contr.poly: the orthonormal polynomials on equally spaced scores."""
    return _orthonormal(np.arange(levels, dtype=float) - (levels - 1) / 2, levels - 1)[0][:, 1:]


def _fixed_df(a: Arguments) -> int:
    return (degree_of(a) if function_of(a.call) == "bs" else 1) + a.flag("intercept")


def _poly(a: Arguments, x: Floats) -> Floats:
    degree = degree_of(a)
    if a.flag("raw"):
        return np.column_stack([power(x, np.array([k + 1.0])) for k in range(degree)])

    def learn() -> tuple[Floats, Floats, Floats]:
        seen = a.observed()
        if degree >= (distinct := len(np.unique(seen))):
            raise a.error(f"the degree must be less than the number of different values, which is {distinct}")
        centre = seen.mean()
        Q, H = _orthonormal(seen - centre, degree)
        if not np.allclose(_by_recurrence(seen - centre, Q[0, 0], H), Q, rtol=0, atol=1e-6):
            raise a.error(
                f"{a['x'].label} is too unevenly spread for a polynomial of this degree",
                "Lower the degree, or transform the variable, as with log().",
            )
        return seen, Q, H

    seen, Q, H = a.learn(learn)
    columns = _by_recurrence(x - seen.mean(), Q[0, 0], H)
    # The recurrence is for new values: at a far outlier it loses digits that Q has.
    if np.array_equal(x[~np.isnan(x)], seen):
        columns[~np.isnan(x)] = Q
    return columns[:, 1:]


def _by_recurrence(x: Floats, constant: float, H: Floats) -> Floats:
    """The polynomials of `_orthonormal`, at any x."""
    Q = np.full((len(x), len(H)), constant, order="F")
    for k in range(len(H) - 1):
        Q[:, k + 1] = (x * Q[:, k] - Q[:, : k + 1] @ H[: k + 1, k]) / H[k + 1, k]
    return Q


def _orthonormal(x: Floats, degree: int) -> tuple[Floats, Floats]:
    """Arnoldi's method: orthonormal polynomials Q in x, and the recurrence x·Q[:, k] = Q·H[:, k]."""
    Q = np.full((len(x), degree + 1), len(x) ** -0.5, order="F")
    H = np.zeros((degree + 1, degree))
    for k in range(degree):
        column = x * Q[:, k]
        # A second pass removes what rounding left of the earlier columns.
        for _ in range(2):
            overlap = Q[:, : k + 1].T @ column
            column -= Q[:, : k + 1] @ overlap
            H[: k + 1, k] += overlap
        H[k + 1, k] = np.linalg.norm(column)
        Q[:, k + 1] = column / H[k + 1, k]
    return Q, H


def _knots(a: Arguments) -> Floats:
    """Inner knots, at quantiles unless given, between ends that are repeated degree + 1 times."""
    x = a.observed()
    ends = np.sort(a.constants("Boundary.knots")) if "Boundary.knots" in a else np.array([x.min(), x.max()])
    inside = x[(x >= ends[0]) & (x <= ends[-1])]
    if len(ends) != 2 or not 0 < ends[1] - ends[0] < np.inf or not inside.size:
        raise a.error(
            f"a spline needs two different boundary knots, with values of {a['x'].label} between them"
        )
    if "knots" in a:
        inner = np.sort(a.constants("knots"))
    else:
        inner = np.quantile(inside, np.linspace(0, 1, inner_knot_count(a) + 2)[1:-1])
    if ((inner <= ends[0]) | (inner >= ends[1])).any():
        raise a.error(
            f"the knots must lie strictly between {ends[0]:g} and {ends[1]:g}",
            "" if "knots" in a else "Too many values are tied at one end. Lower df, or give the knots.",
        )
    return np.sort(np.concatenate([np.repeat(ends, degree_of(a) + 1), inner]))


def _b_splines(x: Floats, knots: Floats, degree: int, derivative: int = 0) -> Floats:
    """The Cox–de Boor recursion. Beyond the boundary knots the end polynomials continue."""
    interval = np.clip(np.searchsorted(knots, x, "right") - 1, degree, len(knots) - degree - 2)
    B = (interval[:, None] == np.arange(len(knots) - 1)).astype(float)
    for d in range(1, degree + 1):
        span = knots[d:] - knots[:-d]
        B = B / np.where(span > 0, span, np.inf)
        if d > degree - derivative:
            B = d * (B[:, :-1] - B[:, 1:])
        else:
            B = (x[:, None] - knots[: -d - 1]) * B[:, :-1] + (knots[d + 1 :] - x[:, None]) * B[:, 1:]
    return B


def _natural(x: Floats, knots: Floats, first: int) -> Floats:
    """The cubic splines with no curvature at the boundary knots, and straight beyond them."""
    ends = knots[[0, -1]]
    inside = np.clip(x, *ends)
    slopes = _b_splines(ends, knots, 3, derivative=1)[(x > ends[1]).astype(int)]
    B = _b_splines(inside, knots, 3) + (x - inside)[:, None] * slopes
    curvature = _b_splines(ends, knots, 3, derivative=2)[:, first:]
    # Adding 0.0 turns -0.0 into 0.0, whose sign would flip a reflection and give another basis than R's.
    return B[:, first:] @ np.linalg.qr(curvature.T + 0.0, mode="complete").Q[:, 2:]
