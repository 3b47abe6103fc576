"""Whole powers rounded once, so that a polynomial's columns are the same on every platform."""

import numpy as np

from reportgen.expressions.evaluation.values import Floats

_SPLITTER = 2.0**27 + 1


def power(x: Floats, exponent: Floats) -> Floats:
    """x^exponent. A whole exponent from 3 to 64 is multiplied out in doubled precision."""
    plain = np.power(x, exponent)
    if len(exponent) != 1 or exponent[0] not in range(3, 65):
        return plain
    high, low = x, np.zeros_like(x)
    for _ in range(int(exponent[0]) - 1):
        high, error = two_product(high, x)
        low = low * x + error
    # Near overflow and underflow the error terms are no longer exact.
    return np.where((np.abs(plain) > 1e-280) & (np.abs(plain) < 1e280), high + low, plain)


def two_product(a: Floats, b: Floats) -> tuple[Floats, Floats]:
    """Dekker's product: the rounded a·b, and what the rounding lost."""
    (a_high, a_low), (b_high, b_low) = _halves(a), _halves(b)
    product = a * b
    return product, a_high * b_high - product + a_high * b_low + a_low * b_high + a_low * b_low


def _halves(a: Floats) -> tuple[Floats, Floats]:
    scaled = _SPLITTER * a
    high = scaled - (scaled - a)
    return high, a - high
