"""Data for which the likelihood has no ordinary maximum: it rises for ever, or up to an edge."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.linalg import solve_triangular

from reportgen.errors import ReportError
from reportgen.expressions.evaluation.values import name_rows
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
    y, family, link = likelihood.y, likelihood.family, likelihood.link
    low, high = (y == end if end in family.means else np.zeros(len(y), dtype=bool) for end in link.means)
    side = high.astype(float) - low
    if not X.size or not side.any():
        return
    # The means μ + (dμ/dη)·Δη solve the score equations exactly. If no row at an end of the range moved
    # as far as that end, they lie strictly inside the range, which proves that a maximum exists.
    eta = np.clip(last.eta - last.step, *link.reach)
    with np.errstate(all="ignore"):
        room = np.exp(np.where(high, link.log_complement(eta), link.log_mean(eta))) / link.slope(eta)
    if last.converged and np.all(side * last.step < np.minimum(room, 1) / 2):
        return
    scaled = R / np.sqrt(likelihood.weights.sum())
    Z = solve_triangular(scaled, X.T, trans="T").T
    d = _endless_direction(Z, side)
    if d is None:
        return
    shares = np.abs(solve_triangular(scaled, d)) * lengths(scaled)
    endless = [name for name, share in zip(names, shares, strict=True) if share > 1e-6 * shares.max()]
    blamed = ", ".join([name for name in endless if name != "(Intercept)"] or endless)
    predicted = "the outcome" if family.of_trials else "a count of 0"
    raise ReportError(
        f"separation: {blamed} can predict {predicted} without error in some or all of the rows, "
        "so the maximum-likelihood estimates are infinite",
        "Drop the term, merge a level whose outcomes are all alike with another, or use more rows.",
    )


def refuse_edge(likelihood: Likelihood, last: Iterate, labels: pd.Index) -> None:
    """Raise an error if the likelihood is greatest where a mean meets the end of the family's range."""
    if not likelihood.can_leave_range:
        return
    family, link, y = likelihood.family, likelihood.link, likelihood.y
    for end in set(family.means) - set(link.means):
        at_end = (y == end) & (np.abs(link.mean(last.eta) - end) < 1e-6 * np.abs(y - end).mean())
        if at_end.any():
            raise ReportError(
                f"with the {link} link, the fit pushes the mean to {end} in {name_rows(labels[at_end])}; "
                f"a {family} mean can go no further, so the usual standard errors and tests do not hold",
                f"Use the {family.links[0]} link, which keeps every mean in range.",
            )
