"""Separation: data for which the likelihood has no maximum, because it rises for ever in some direction."""

from collections.abc import Sequence

import numpy as np
from scipy.linalg import solve_triangular

from reportgen.errors import ReportError
from reportgen.stats.fitting.compensated import Array
from reportgen.stats.fitting.irls import Iterate, Likelihood
from reportgen.stats.fitting.least_squares import lengths

_SLACK = 1e-8


def _endless_direction(Z: Array, side: Array) -> Array | None:
    """A d ≠ 0 with Zd of the sign of `side` or zero, and zero where `side` is; Z has orthogonal columns.

    This is Konis's linear program. Few rows bind, so the violated ones are added a batch at a time.
    """
    from scipy.optimize import linprog  # slow to import, and sound data seldom get this far

    gain, constraints = side @ Z, np.empty((0, Z.shape[1]))
    unused = np.ones(len(Z), dtype=bool)
    while True:
        d = linprog(
            -gain,
            constraints,
            np.zeros(len(constraints)),
            bounds=(-1, 1),
            options={"primal_feasibility_tolerance": _SLACK / 10},
        ).x
        if d is None or gain @ d < 1e-4:
            return None
        change = Z @ d
        wrong_way = np.where(side == 0, np.sign(change), -side)
        violation = wrong_way * change * unused
        _, distinct = np.unique(violation, return_index=True)
        worst = distinct[violation[distinct] > _SLACK][-200:]
        if not worst.size:
            return d
        unused[worst] = False
        constraints = np.vstack([constraints, wrong_way[worst, None] * Z[worst]])


def refuse_separation(
    likelihood: Likelihood, last: Iterate, X: Array, R: Array, names: Sequence[str]
) -> None:
    """Raise an error if the estimates are infinite. R is the factor of X under the prior weights."""
    y = likelihood.y
    side = (y == likelihood.family.largest).astype(float) - (y == 0)
    # The means μ + V·Δη solve the score equations exactly. If no row at an end of the range moved as much
    # as 1 towards it, they lie strictly inside the range, which proves that a maximum exists.
    if not X.size or (last.converged and np.max(side * last.step) < 0.5):
        return
    scaled = R / np.sqrt(likelihood.weights.sum())
    Z = solve_triangular(scaled, X.T, trans="T").T
    d = _endless_direction(Z, side)
    if d is None:
        return
    shares = np.abs(solve_triangular(scaled, d)) * lengths(scaled)
    endless = [name for name, share in zip(names, shares, strict=True) if share > 1e-6 * shares.max()]
    blamed = ", ".join([name for name in endless if name != "(Intercept)"] or endless)
    predicted = "the outcome" if likelihood.family.largest == 1 else "a count of 0"
    raise ReportError(
        f"separation: {blamed} can predict {predicted} without error in some or all of the rows, "
        "so the maximum-likelihood estimates are infinite",
        "Drop the term, merge a level whose outcomes are all alike with another, or use more rows.",
    )
