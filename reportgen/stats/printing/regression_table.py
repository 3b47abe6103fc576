"""Models side by side, as a paper prints them."""

import math
from collections.abc import Mapping, Sequence

import pandas as pd

from reportgen.errors import ReportError
from reportgen.numbers import number
from reportgen.stats.fitting.fit import Fit
from reportgen.stats.formula.model_matrix import INTERCEPT

STARS = (0.05, 0.01, 0.001)
# The rows at the foot, in order, with the attribute of a fit that fills each and its format.
MEASURES = {
    "n": ("n", "d"),
    "R²": ("r_squared", ".3f"),
    "Adjusted R²": ("adj_r_squared", ".3f"),
    "Residual SE": ("sigma", ".4g"),
    "Deviance": ("deviance", ".5g"),
    "AIC": ("aic", ".1f"),
}


def measures_of(fit: Fit) -> list[str]:
    """The rows at the foot of the table that apply to this fit.

    R² is given only where it is a share of the variation about the mean.
    """
    if not fit.linear:
        return ["n", "Deviance", *["AIC"] * fit.family.has_likelihood]
    has_share = fit.design.intercept and fit.design.offset is None and not fit.instrumented and fit.df_model
    return ["n", *["R²", "Adjusted R²"] * bool(has_share), "Residual SE"]


def decimals_for(std_error: float, digits: int) -> int:
    """The decimal places that give the standard error so many significant digits."""
    return max(0, digits - 1 - math.floor(math.log10(std_error)))


def descriptions(fits: Mapping[str, Fit], labels: Mapping[str, str]) -> dict[str, list[str]]:
    """Rows that say what each model is. All but the response are left out where every model is ordinary."""
    models = list(fits.values())
    rows = {"Response": [labels.get(fit.design.response, fit.design.response) for fit in models]}
    if any(not fit.linear or fit.instrumented or fit.design.weights_text for fit in models):
        rows["Model"] = list(map(_method, models))
    if any(fit.vcov for fit in models):
        rows["Standard errors"] = [
            str(fit.vcov or "usual").removeprefix("heteroskedasticity-") for fit in models
        ]
    return rows


def _method(fit: Fit) -> str:
    if fit.linear:
        return "2SLS" if fit.instrumented else "OLS" if fit.design.weights is None else "WLS"
    return f"{fit.family}, {fit.link}"


def _cells(fit: Fit, name: str, levels: Sequence[float], digits: int) -> list[str]:
    if name not in fit.names:
        return ["", ""]
    estimate, error = float(fit.coef[name]), float(fit.std_error[name])
    if not error > 0:
        return [number(estimate, digits + 2), ""]
    places, stars = decimals_for(error, digits), "*" * sum(fit.p_value[name] < level for level in levels)
    return [f"{estimate:.{places}f}{stars}", f"({error:.{places}f})"]


def regression_table(
    fits: Mapping[str, Fit] | Sequence[Fit] | Fit,
    *,
    labels: Mapping[str, str] | None = None,
    stars: bool | Sequence[float] = True,
    digits: int = 2,
) -> pd.DataFrame:
    """A table of text, with a column for each model and each standard error in brackets under its estimate.

    `labels` renames coefficients and responses. `digits` counts the significant digits of the errors.
    """
    if not isinstance(fits, Mapping):
        fits = {f"({i})": fit for i, fit in enumerate(fits if isinstance(fits, Sequence) else [fits], 1)}
    if not fits or not all(isinstance(fit, Fit) for fit in fits.values()):
        raise ReportError(
            "a regression table needs fitted models", "Pass a list or a dict of fits from lm or glm."
        )
    if not isinstance(digits, int) or digits < 1:
        raise ReportError(f"digits is {digits}, but must be a whole number from 1 up")
    labels, levels = labels or {}, STARS * stars if isinstance(stars, bool) else stars
    names = sorted(dict.fromkeys(name for fit in fits.values() for name in fit.names), key=INTERCEPT.__eq__)
    rows: list[tuple[str, Sequence[str]]] = list(descriptions(fits, labels).items())
    for name in names:
        estimates, errors = zip(*(_cells(fit, name, levels, digits) for fit in fits.values()), strict=True)
        rows += [(labels.get(name, name), estimates), ("", errors)]
    for label, (attribute, style) in MEASURES.items():
        cells = [
            format(getattr(fit, attribute), style) if label in measures_of(fit) else ""
            for fit in fits.values()
        ]
        rows += [(label, cells)] * any(cells)
    return pd.DataFrame([cells for _, cells in rows], [label for label, _ in rows], list(fits))
