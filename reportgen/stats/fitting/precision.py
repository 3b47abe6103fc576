"""How many digits the textbook formulas keep on a fit, and which route a computation by hand should take.

The figures are first-order bounds on rounding error, so they hold whatever order a library adds in.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from reportgen.stats.fitting.compensated import Array
from reportgen.stats.fitting.fit import Fit
from reportgen.stats.fitting.instrumental import InstrumentalFit
from reportgen.stats.fitting.least_squares import DATA_ROUNDING, lengths
from reportgen.stats.fitting.linear import LinearFit

ENOUGH_DIGITS = 7
MOST_DIGITS = 13
# R's solve() refuses X'X past the square of this, even when only the columns' units are to blame.
WIDEST_SCALES = 1e7


@dataclass(frozen=True)
class Precision:
    qr: bool  # the normal equations would lose digits
    centred: bool  # the response's mean has to be taken out first
    shortcut_digits: int  # the digits that y'y − β̂'X'y and y'y − nȳ² keep
    digits: int  # the digits that the chosen route keeps
    uncentred_digits: int  # the digits that QR keeps without taking out the mean, as in lm()
    beta_scale: Array  # the size against which each coefficient's digits are counted

    @staticmethod
    def lost(magnification: float) -> int:
        """The digits that a step costs if it magnifies relative error so many times."""
        return round(math.log10(max(magnification, 1)))


def precision_of(fit: Fit) -> Precision:
    last = _of_one_stage(fit)
    if not isinstance(fit, InstrumentalFit):
        return last
    first = _of_one_stage(fit.reduced_form)
    return replace(last, qr=first.qr or last.qr, digits=min(first.digits, last.digits))


def _of_one_stage(fit: Fit) -> Precision:
    rounding = float(np.finfo(float).eps) * (2 + math.sqrt(fit.n) / 8)
    norms = lengths(fit.R)
    spread = np.abs(fit.V) @ norms
    inverse_error = rounding * float(np.max(spread**2 / np.diag(fit.V)))
    badly_scaled = fit.condition * norms.max() / norms.min() > WIDEST_SCALES
    if not isinstance(fit, LinearFit):
        qr = badly_scaled or _digits(inverse_error) < ENOUGH_DIGITS
        digits = _digits(math.sqrt(rounding * inverse_error) if qr else inverse_error)
        errors = np.sqrt(np.diag(fit.V) * (fit.dispersion if fit.dispersion > 0 else 1))
        return Precision(qr, False, 0, digits, digits, errors)

    length, beta = float(np.linalg.norm(fit.y)), fit.beta.copy()
    cancellation = rounding * float(length + norms @ np.abs(beta)) ** 2
    shortcut_digits = 0 if fit.perfect else _digits(cancellation / fit.rss)
    large_mean = fit.tss > 0 and _digits(rounding * length**2 / fit.tss) < ENOUGH_DIGITS
    centred = large_mean and fit.design.intercept and fit.design.weights is None
    if centred:
        length, beta[0] = math.sqrt(fit.tss), beta[0] - fit.y.mean()
    size = length + float(norms @ np.abs(beta))

    errors = np.sqrt(np.diag(fit.V))
    if fit.perfect:
        # The engine takes residuals up to this size for 0, and a computation by hand does not.
        rounding = max(rounding, DATA_ROUNDING)
        # There is no standard error, so a coefficient of 0 is measured against what it could have been.
        natural = (size or 1.0) / norms
        noise = np.maximum(1e-10 * natural, 100 * rounding * size * errors)
        scale = np.where(np.abs(fit.beta) > noise, np.abs(fit.beta), np.maximum(natural, noise))
    else:
        scale = np.maximum(np.abs(fit.beta), fit.sigma * errors)
    residual = math.sqrt(fit.rss or fit.tss) or size or 1.0
    by_normal_equations = _digits(
        inverse_error,
        rounding * size * np.max(spread / scale),
        rounding * size * float(errors @ norms) / residual,
    )
    by_qr = _digits(
        rounding * np.max(spread / errors),
        rounding * np.max((errors * size + spread * math.sqrt(fit.rss)) / scale),
        rounding * size / residual,
    )
    # One digit is the least that is ever reported, so a tie there may hide that QR keeps far more.
    qr = badly_scaled or by_normal_equations < min(ENOUGH_DIGITS, max(by_qr, 2))
    uncentred = min(by_qr, _digits(rounding * float(np.linalg.norm(fit.y)) * math.sqrt(fit.n) / residual))
    return Precision(qr, centred, shortcut_digits, by_qr if qr else by_normal_equations, uncentred, scale)


def _digits(*relative_errors: float) -> int:
    return max(1, math.floor(-math.log10(max(*relative_errors, 10.0**-MOST_DIGITS))))
