"""What it means for a result computed by hand to agree with the engine's.

Each comparison returns its rule in words, or raises Disagreement.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reportgen.numbers import SMALLEST_P, number


class Disagreement(Exception):
    """A lesson's code has failed a check."""

    place = ""  # where the code stands, if it is a named chunk


def _differs(by_hand: str, engine: str, entry: str = "") -> Disagreement:
    return Disagreement(f"{entry}is {by_hand} by hand, but {engine} by the engine")


def to_digits(by_hand: NDArray[Any], expected: Any, digits: int, scale: Any = 0.0) -> str:
    """Require that each value is within 10^−digits of the engine's, relative to that value or to `scale` if
    larger.
    """
    wanted = np.asarray(expected, dtype=float)
    size = np.fmax(np.abs(np.where(np.isfinite(wanted), wanted, 0)), np.asarray(scale, dtype=float))
    _compare(by_hand, wanted, 10.0**-digits * size, digits + 3)
    return f"to {digits} digit{'s' * (digits != 1)}"


def exactly(by_hand: NDArray[Any], expected: Any) -> str:
    _compare(by_hand, np.asarray(expected, dtype=float), 0.0, 15)
    return "exactly"


def on_log_scale(by_hand: NDArray[Any], log_p: Any, digits: int) -> str:
    """Require that p-values agree on a log scale.

    A relative error d in a statistic moves log p by up to about 2d·|log p|.
    """
    floor = math.log(SMALLEST_P)
    wanted = np.asarray(log_p, dtype=float).ravel()
    _same_size(by_hand, wanted)
    for p, log in zip(by_hand.ravel().tolist(), wanted.tolist(), strict=True):
        gap = abs((math.log(p) if p > SMALLEST_P else floor) - max(log, floor))
        both_undefined = math.isnan(p) and math.isnan(log)
        if not both_undefined and (math.isnan(p) or not gap <= 10.0**-digits * (3 + 3 * abs(log))):
            raise _differs(
                number(p, digits), number(math.exp(log), digits) if log > floor else "below 1e-300"
            )
    return f"to {digits} digit{'s' * (digits != 1)} on a log scale"


def _same_size(by_hand: NDArray[Any], wanted: NDArray[Any]) -> None:
    if by_hand.squeeze().shape != wanted.squeeze().shape and (by_hand.size or wanted.size):
        raise _differs(f"of shape {by_hand.shape}", f"of shape {wanted.shape}")


def _compare(by_hand: NDArray[Any], wanted: NDArray[Any], tolerance: Any, digits: int) -> None:
    _same_size(by_hand, wanted)
    got = by_hand.reshape(wanted.shape)
    with np.errstate(invalid="ignore"):
        agree = (np.abs(got - wanted) <= tolerance) | (got == wanted) | (np.isnan(got) & np.isnan(wanted))
    if not agree.all():
        first = np.unravel_index(np.argmin(agree), agree.shape)
        place = f"at entry {', '.join(str(i + 1) for i in first)} " if wanted.size > 1 else ""
        raise _differs(number(float(got[first]), digits), number(float(wanted[first]), digits), place)
