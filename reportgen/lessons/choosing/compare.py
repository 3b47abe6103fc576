"""Models side by side, ranked by information criteria."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from reportgen.stats.fitting.fit import Fit
from reportgen.stats.fitting.linear import LinearFit
from reportgen.stats.fitting.precision import Precision, precision_of
from reportgen.stats.inference.nesting import on_shared_rows

BASELINE = "intercept only"
# The usual rule of thumb: a model within this much of the best is about as well supported.
CLOSE = 2


def obstacle(a: Fit, b: Fit) -> str | None:
    """What keeps two models' likelihoods from being compared, if anything."""
    one, two = a.design, b.design
    same = {
        "data": one.data is two.data,
        "response": one.response == two.response,
        "family": a.family == b.family,
        "subset": one.subset_text == two.subset_text,
        "weights": one.weights_text == two.weights_text,
    }
    return next((what for what, agrees in same.items() if not agrees), None)


def _intercept_only(fit: Fit) -> Fit:
    design = replace(fit.design, parsed=replace(fit.design.parsed, intercept=True))
    return fit.refit(design.with_terms([]))


@dataclass(frozen=True)
class Ranking:
    """The models from best to worst by one criterion."""

    order: list[str]
    behind: dict[str, float]

    @property
    def close(self) -> list[str]:
        """The others that are about as good as the best."""
        return [name for name in self.order[1:] if self.behind[name] < CLOSE]


@dataclass(frozen=True)
class Comparison:
    fits: dict[str, Fit]
    refitted: bool
    precisions: dict[str, Precision]

    @property
    def digits(self) -> int:
        return min(precision.digits for precision in self.precisions.values())

    @property
    def exact(self) -> list[str]:
        """The linear models with no residual, whose likelihood has no maximum."""
        return [name for name, fit in self.fits.items() if isinstance(fit, LinearFit) and fit.perfect]

    @property
    def same_total(self) -> bool:
        """Whether every R² is a share of the same total sum of squares."""
        totals = [fit.tss for fit in self.fits.values() if isinstance(fit, LinearFit)]
        return np.allclose(totals, totals[:1], rtol=1e-6, atol=0)

    def column(self, attribute: str) -> list[float]:
        return [getattr(fit, attribute) for fit in self.fits.values()]

    def ranking(self, criterion: str) -> Ranking:
        """By "aic" or "bic". Models that differ only by rounding keep their order."""
        values = self.column(criterion)
        behind = {name: round(value - min(values), 8) for name, value in zip(self.fits, values, strict=True)}
        return Ranking(sorted(behind, key=behind.__getitem__), behind)


def side_by_side(models: Mapping[str, Fit]) -> Comparison:
    """The models on the rows that all can use. A lone one is joined by the model with only an intercept."""
    shared, refitted = on_shared_rows(list(models.values()))
    fits = dict(zip(models, shared, strict=True))
    if len(fits) == 1:
        fits = {"baseline" if BASELINE in fits else BASELINE: _intercept_only(shared[0]), **fits}
    return Comparison(fits, refitted, {name: precision_of(fit) for name, fit in fits.items()})
