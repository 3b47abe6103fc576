"""Whether models can be compared: the same rows, response and weights, and nested column spaces."""

from collections.abc import Sequence
from functools import reduce

import numpy as np
from scipy.linalg import qr

from reportgen.errors import ReportError
from reportgen.stats.fitting.compensated import Array
from reportgen.stats.fitting.fit import Fit
from reportgen.stats.fitting.least_squares import columns_of, dependencies, lengths, triangulate
from reportgen.stats.formula.design import build_design
from reportgen.stats.formula.variables import Positions
from reportgen.stats.inference.restrictions import Restrictions


def _refit(fit: Fit, rows: Positions) -> Fit:
    old = fit.design
    if len(rows) == fit.n:
        return fit
    weights: str | Array | None = old.weights_text
    if weights is None and old.weights is not None:
        weights = np.zeros(len(old.data))
        weights[old.rows] = old.weights if old.trials is None else old.weights / old.trials
    design = build_design(
        old.formula,
        old.data,
        weights=weights,
        subset=old.subset_text,
        contrasts=old.contrasts,
        rows=rows,
        derived=old.derived,
        binomial=fit.family.of_trials,
    )
    return fit.refit(design)


def _same(a: Array | None, b: Array | None, default: float) -> bool:
    return np.allclose(default if a is None else a, default if b is None else b, rtol=1e-14, atol=0)


def _refusal(a: Fit, b: Fit, difference: str, fix: str) -> ReportError:
    return ReportError(
        f"{a.design.formula} and {b.design.formula} are not nested: they differ in {difference}", fix
    )


def on_shared_rows(fits: Sequence[Fit], any_link: bool = False) -> tuple[list[Fit], bool]:
    """The fits, refitted where missing values had left them different rows, and whether any was."""
    first, *others = fits
    refitted = False
    for other in others:
        a, b = first.design, other.design
        if first.family != other.family:
            raise _refusal(first, other, "family", "Give both the same family.")
        if first.link != other.link and not any_link:
            raise _refusal(first, other, "their link", "Give both the same link, or compare the two by AIC.")
        if a.labels.equals(b.labels):
            continue
        if not (a.data is b.data or a.data.equals(b.data)):
            raise _refusal(first, other, "their data", "Fit both to the same table.")
        if a.subset_text != b.subset_text:
            raise _refusal(first, other, "their subset of rows", "Give both the same subset.")
        if a.weights_text != b.weights_text:
            raise _refusal(first, other, "their weights", "Give both the same weights.")
        refitted = True
    if refitted:
        rows = reduce(np.intersect1d, [fit.design.rows for fit in fits])
        first, *others = (_refit(fit, rows) for fit in fits)
    for other in others:
        if not _same(first.design.y, other.design.y, 0):
            raise _refusal(first, other, "their response", "Give both the same response, on the same scale.")
        if not _same(first.design.weights, other.design.weights, 1):
            raise _refusal(first, other, "their weights", "Give both the same weights.")
    return [first, *others], refitted


def require_nested(small: Fit, large: Fit) -> None:
    """Refuse unless `large` can give every mean that `small` can, however each is written."""
    inner, outer = small.design, large.design
    if small.vcov not in (None, large.vcov):
        raise ReportError(
            f"{inner.formula} and {outer.formula} differ in vcov", "Give the larger model the same vcov."
        )
    if small.instrumented and not large.instrumented:
        raise _refusal(small, large, "having instruments", "Give the larger model instruments too.")
    twins = dict(zip(large.names, large.kept, strict=True))
    doubtful = [
        (name, inner.X[:, j])
        for name, j in zip(small.names, small.kept, strict=True)
        if name not in twins or not np.array_equal(inner.X[:, j], outer.X[:, twins[name]])
    ]
    if not _same(inner.offset, outer.offset, 0):
        own, other = (np.zeros(small.n) if d.offset is None else d.offset for d in (inner, outer))
        doubtful.append(("the difference of their offsets", own - other))
    if not doubtful:
        return
    parts = [columns_of(outer.X, large.kept), *(column for _, column in doubtful)]
    kept, _ = dependencies(triangulate(parts, outer.weights, outer.intercept))
    if outside := [doubtful[j - large.rank][0] for j in kept if j >= large.rank]:
        raise ReportError(
            f"{inner.formula} is not nested in {outer.formula}, which cannot make {', '.join(outside)}",
            "Add what is lacking to the larger model, or compare the two by AIC.",
        )


def as_restrictions(small: Fit, large: Fit) -> Restrictions:
    """The equations in the larger model's kept coefficients that make it the smaller model."""
    q, unit = large.rank - small.rank, np.eye(large.rank)
    if (places := shared_columns(small, large)) is not None:
        solved = [j for j in range(large.rank) if j not in places]
        L, c = unit[solved], np.zeros(q)
    else:
        L, c, solved = _equations_across(small, large)
    free = [j for j in range(large.rank) if j not in solved]
    origin, directions = unit[:, solved] @ c, unit[:, free] - unit[:, solved] @ L[:, free]
    return Restrictions(L, c, origin, directions, free, [])


def _equations_across(small: Fit, large: Fit) -> tuple[Array, Array, list[int]]:
    """L and c from the directions that the smaller model lacks, and the coefficients that they solve for."""
    inner, outer = small.design, large.design
    own, other = (np.zeros(small.n) if d.offset is None else d.offset for d in (inner, outer))
    parts = [columns_of(outer.X, large.kept), columns_of(inner.X, small.kept), own - other]
    top = triangulate(parts, outer.weights, outer.intercept)[: large.rank]
    across = np.linalg.qr(top[:, large.rank : -1], mode="complete").Q[:, small.rank :].T
    columns = np.column_stack([top[:, : large.rank], top[:, -1]])
    sizes = np.where(lengths(columns) > 0, lengths(columns), 1)
    # With columns of length 1, pivots and rounding error do not depend on units.
    equations = across @ columns / sizes
    solved = sorted(map(int, qr(equations[:, :-1], pivoting=True)[2][: len(across)]))
    equations = np.linalg.solve(equations[:, solved], equations)
    equations = np.where(np.abs(equations) < 1e-12, 0, equations) * sizes / sizes[solved, None]
    equations = np.vectorize(lambda x: float(f"{x:.13g}"))(equations)
    return equations[:, :-1], equations[:, -1], solved


def shared_columns(small: Fit, large: Fit) -> list[int] | None:
    """Where the smaller model's kept columns stand among the larger's, if all are there unchanged."""
    if not set(small.names) <= set(large.names) or not np.array_equal(
        np.asarray(small.design.offset), np.asarray(large.design.offset)
    ):
        return None
    places = [large.names.index(name) for name in small.names]
    pairs = zip(small.kept, places, strict=True)
    same = all(np.array_equal(small.design.X[:, i], large.design.X[:, large.kept[j]]) for i, j in pairs)
    return places if same else None
