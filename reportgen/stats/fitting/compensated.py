"""Products and sums in twice the working precision, from ordinary doubles.

A value is a pair (high, low) whose exact sum it is. `longdouble` would not do: on Windows and on Apple
silicon it is a plain double.
"""

import math
from collections.abc import Iterator
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from reportgen.expressions.evaluation.powers import two_product

Array: TypeAlias = NDArray[np.float64]
Pair: TypeAlias = tuple[Array, Array]


def row_blocks(n: int, size: int) -> Iterator[slice]:
    """Runs of rows. Work on a run stays in the processor's cache and needs no copy of the whole matrix."""
    return (slice(start, start + size) for start in range(0, n, size))


def two_sum(a: Array, b: Array) -> Pair:
    """a + b, exactly (Knuth)."""
    total = a + b
    share = total - a
    return total, (a - (total - share)) + (b - share)


def _dot(a: Array, b: Array, axis: int) -> Pair:
    """Σ a·b along an axis. Rounded to a common grid, the leading parts add up without error (Rump)."""
    products, errors = two_product(a, b)
    largest = np.abs(products).max(axis, keepdims=True)
    grid = np.ldexp(1.0, np.frexp(largest * (products.shape[axis] + 2))[1])
    leading = (grid + products) - grid
    return leading.sum(axis), ((products - leading) + errors).sum(axis)


def _blocks(X: Array) -> Iterator[slice]:
    return row_blocks(len(X), max(16, 2**14 // X.shape[1]))


def subtract_product(r: Pair, X: Array, b: Array) -> Pair:
    """r − Xb."""
    high, low = np.empty(len(X)), np.empty(len(X))
    for rows in _blocks(X):
        high[rows], low[rows] = _dot(X[rows], -b, axis=1)
    high, error = two_sum(r[0], high)
    return two_sum(high, error + low + r[1])


def cross_product(X: Array, r: Pair, weights: Array | None) -> Array:
    """X'Wr, rounded once at the end."""
    high, low = r
    if weights is not None:
        high, error = two_product(weights, high)
        low = weights * low + error
    parts = [low @ X]
    for rows in _blocks(X):
        parts += _dot(X[rows], high[rows, None], axis=0)
    return np.array([math.fsum(column) for column in np.transpose(parts)])
