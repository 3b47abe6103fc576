"""Weighted least squares by QR, refined until only the rounding of the data limits the answer."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack, solve_triangular

from reportgen.errors import ReportError
from reportgen.stats.fitting.compensated import Array, cross_product, row_blocks, subtract_product, two_sum
from reportgen.stats.formula.design import Design

EPSILON = float(np.finfo(float).eps)
# The most that saving a number with 15 significant digits, as R and Excel do, changes it by.
DATA_ROUNDING = 5e-15
# Columns are dependent if relative changes of this size make them exactly so. NIST's Filip needs 3e-10.
RANK_TOLERANCE = 1e-12
# Refining a design of up to this many cells takes a few milliseconds, so it is never skipped.
ALWAYS_REFINED = 50_000
# Beyond this, or its reciprocal, sums of squares leave the range of a double.
LARGEST_COLUMN = 1e140


def triangulate(parts: Sequence[Array], weights: Array | None, intercept: bool) -> Array:
    """The square factor R of √W·[parts side by side] = QR. Q is never formed.

    With an intercept as first column, the others are centred on the way in and only R's first row is
    shifted back, so a large mean costs the remaining rows no digits.
    """
    matrices = [part[:, None] if part.ndim == 1 else part for part in parts]
    n, k = len(matrices[0]), sum(matrix.shape[1] for matrix in matrices)
    centre = np.zeros(k)
    if intercept:
        share = np.full(n, 1 / n) if weights is None else weights / weights.sum()
        centre[1:] = np.concatenate([share @ matrix for matrix in matrices])[1:]
    R = np.zeros((k, k), order="F")
    for rows in row_blocks(n, 2048):
        block = np.asfortranarray(np.hstack([matrix[rows] for matrix in matrices]))
        block -= centre
        if weights is not None:
            block *= np.sqrt(weights[rows, None])
        R = lapack.dtpqrt(0, min(k, 4 + k // 32), R, block, overwrite_a=True, overwrite_b=True)[0]
    R[0] += R[0, 0] * centre
    return R


def lengths(A: Array) -> Array:
    """The length of each column, with no squares to overflow."""
    return np.hypot.reduce(A, axis=0, initial=0.0)


def dependencies(A: Array) -> tuple[list[int], dict[int, dict[int, float]]]:
    """The columns of A that add to the span of those before, and each other one as a combination of them.

    With columns scaled to length 1, a = Σ bᵢaᵢ + rest is dependent when |rest| is rounding noise beside
    1 + Σ|bᵢ|. Counting the multipliers catches a small difference of two large columns.
    """
    size = lengths(A)
    basis, inverse = np.zeros(A.shape, order="F"), np.zeros((A.shape[1],) * 2, order="F")
    kept: list[int] = []
    dependent = {}
    for j, column in enumerate(A.T / np.where(size > 0, size, 1)[:, None]):
        rank = len(kept)
        Q, R_inverse = basis[:, :rank], inverse[:rank, :rank]
        coordinates = column @ Q
        rest = column - Q @ coordinates
        rest -= Q @ (rest @ Q)  # Gram-Schmidt stays orthogonal only if done twice
        b = R_inverse @ coordinates
        distance, scale = np.linalg.norm(rest), 1 + np.abs(b).sum()
        if distance > RANK_TOLERANCE * scale:
            basis[:, rank] = rest / distance
            inverse[: rank + 1, rank] = np.append(-b, 1) / distance
            kept.append(j)
        else:
            noise = 2 * (distance + DATA_ROUNDING * scale) * np.linalg.norm(R_inverse, axis=1)
            involved = np.flatnonzero(np.abs(b) > np.minimum(noise, 1e-3 * scale))
            dependent[j] = {kept[i]: float(b[i] * size[j] / size[kept[i]]) for i in involved}
    return kept, dependent


def unscaled_errors(R: Array) -> Array:
    """The square roots of the diagonal of (R'R)⁻¹, which are the lengths of the rows of R⁻¹."""
    return lengths(solve_triangular(R, np.eye(len(R))).T)


def condition_number(R: Array) -> float:
    """The 2-norm condition number once the columns have length 1."""
    return float(np.linalg.cond(R / lengths(R))) if R.size else 1.0


def columns_of(X: Array, kept: Sequence[int]) -> Array:
    """Those columns of X, in increasing order; not a copy if they are its first ones."""
    return X[:, : len(kept)] if list(kept) == list(range(len(kept))) else X[:, list(kept)]


@dataclass(frozen=True)
class Factorisation:
    """The QR factorisation of √W·[X y], reduced to the independent columns of X."""

    kept: list[int]
    dependent: dict[int, dict[int, float]]
    R: Array
    effects: Array  # Q'y
    residual_length: float


def factorise(triangle: Array) -> Factorisation:
    """Judge the rank from `triangulate` of [X y]; of two dependent columns the later one goes, as in R."""
    kept, dependent = dependencies(triangle[:, :-1])
    reduced = np.linalg.qr(triangle[:, [*kept, -1]], mode="r")
    reduced *= np.copysign(1, np.diag(reduced))[:, None]
    return Factorisation(kept, dependent, reduced[:-1, :-1], reduced[:-1, -1], float(reduced[-1, -1]))


def solve(factor: Factorisation, X: Array, y: Array, weights: Array | None) -> tuple[Array, Array]:
    """β̂ and y − Xβ̂, where X holds the kept columns.

    Each step of refinement solves R'Rδ = X'Wr and moves δ from the residuals to β̂ (Björck's corrected
    seminormal equations). With r and X'Wr in doubled precision the error shrinks by about κε a step,
    whatever the size of the residuals.
    """
    R, size = factor.R, lengths(factor.R)
    beta = solve_triangular(R, factor.effects)
    if not beta.size:
        return beta, y
    kappa = condition_number(R)
    twelve_digits_already = kappa < 1e4 and size @ np.abs(beta) < 1e4 * factor.residual_length
    if twelve_digits_already and X.size > ALWAYS_REFINED:
        return beta, y - X @ beta
    r = subtract_product((y, np.zeros(len(y))), X, beta)
    carried = np.zeros(len(beta))
    for _ in range(4):
        delta = solve_triangular(R, solve_triangular(R, cross_product(X, r, weights), trans="T"))
        r = subtract_product(r, X, delta)
        beta, carried = two_sum(beta, delta + carried)
        if kappa**2 * np.abs(size * delta).max() <= np.abs(size * beta).min():
            break
    # Refinement only approaches a value that is exactly 0.
    beta[np.abs(size * beta) < EPSILON**1.5 * np.hypot(size @ np.abs(beta), factor.residual_length)] = 0
    r[0][np.abs(r[0]) < EPSILON**1.5 * np.abs(y).max()] = 0
    return beta, r[0]


def factorise_design(design: Design, y: Array) -> Factorisation:
    triangle = triangulate([design.X, y], design.weights, design.intercept)
    for name, size in zip([*design.names, design.response], lengths(triangle), strict=True):
        if size and not 1 / LARGEST_COLUMN < size < LARGEST_COLUMN:
            raise ReportError(
                f"the values of {name} are too {'small' if size < 1 else 'large'} to square",
                "Change its units, so that they lie between 1e-100 and 1e100.",
            )
    factor = factorise(triangle)
    if design.terms and not factor.kept:
        raise ReportError(
            "every column of this model is 0, so it has no coefficient to estimate", "Keep the intercept."
        )
    return factor
