"""Gives an axis about as many ticks as R would. Matplotlib's ten crowd a page, and are slow to draw."""

from contextlib import ExitStack
from copy import copy
from typing import Any

import numpy as np
from matplotlib.axis import Axis, Tick
from matplotlib.figure import Figure
from matplotlib.ticker import AutoLocator, Locator, ScalarFormatter

MOST_INTERVALS = 6
_USUAL = vars(AutoLocator())
_SLACK = 1e-9  # of the axis's length, so that a tick at its very end survives rounding


class _FewTicks(AutoLocator):
    def __init__(self, room: int) -> None:
        super().__init__()
        if room >= MOST_INTERVALS:
            self.set_params(nbins=MOST_INTERVALS)

    def __call__(self) -> Any:
        """Leave out the ticks beyond each end, which matplotlib would make in full and then not draw."""
        assert self.axis
        low, high = sorted(self.axis.get_view_interval())
        ticks, slack = np.asarray(super().__call__()), _SLACK * (high - low)
        return ticks[(low - slack <= ticks) & (ticks <= high + slack)]


def thin_ticks(figure: Figure, undo: ExitStack) -> None:
    """Thin the ticks of each axis that the code has left to matplotlib."""
    axes = [axis for ax in figure.axes for axis in (ax.xaxis, ax.yaxis)]
    # Panels that share an axis share its locator.
    chosen = {axis.get_major_locator() for axis in axes if not _has_default_ticks(axis)}
    for axis in axes:
        if axis.get_major_locator() not in chosen:
            axis.set_major_locator(_FewTicks(axis.get_tick_space()))
            undo.callback(setattr, axis, "majorTicks", axis.majorTicks[:])
            axis.majorTicks += [_copied(axis.majorTicks[0]) for _ in range(MOST_INTERVALS)]


def _copied(tick: Tick) -> Tick:
    """A copy is much quicker to make than a new tick. It shares fonts and markers, so it must not be kept."""
    twin = copy(tick)
    for part in "tick1line", "tick2line", "gridline", "label1", "label2":
        setattr(twin, part, copy(getattr(tick, part)))
    return twin


def _has_default_ticks(axis: Axis) -> bool:
    """An axis starts with one tick, and has more only once the code has asked for them or their labels."""
    return (
        axis.axes.name == "rectilinear"
        and len(axis.majorTicks) == 1
        and type(axis.get_major_formatter()) is ScalarFormatter
        and _is_default(axis.get_major_locator())
    )


def _is_default(locator: Locator) -> bool:
    """`locator_params` changes a locator in place, so its class alone does not tell."""
    own = vars(locator)
    return type(locator) is AutoLocator and all(np.array_equal(own[key], _USUAL[key]) for key in _USUAL)
