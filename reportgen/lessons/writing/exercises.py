"""The answers of a lesson's exercises, which a student must be able to reach from the numbers given."""

import math
from collections.abc import Callable
from numbers import Integral
from types import SimpleNamespace

from reportgen.lessons.checking.agreement import Disagreement
from reportgen.lessons.writing.arithmetic import Rounded, worked
from reportgen.lessons.writing.filters import tex_number

_SHARE = 0.01  # of an answer, by which a student may miss it


def solved(expected: float, formula: Callable[..., float], /, **given: float) -> SimpleNamespace:
    """As `worked`, for an answer whose value the engine has found in its own way to be `expected`."""
    work = worked(formula, 4, **given)
    work.expected = expected
    return work


def in_hundredths(x: float) -> Rounded:
    """Round to two decimal places, however large the number is."""
    return Rounded(round(x, 2), 15)


def solved_in_hundredths(
    expected: float, formula: Callable[..., float], /, **given: float
) -> SimpleNamespace:
    """As `solved`, for a score such as AIC, of which only differences matter. The givens stay as they are."""
    return SimpleNamespace(**given, result=in_hundredths(formula(**given)), expected=expected)


def solved_within(
    expected: float, tolerance: float, formula: Callable[..., float], /, **given: float
) -> SimpleNamespace:
    """As `solved`, with an absolute tolerance, for an answer that may lie near 0 or far from it."""
    tolerance = max(tolerance, 1e-12 * abs(expected))
    digits = 2 + math.ceil(math.log10(max(abs(expected) / tolerance, 1)))
    is_zero = abs(expected) < 1e-6 * tolerance  # but for rounding error
    work = worked((lambda **_: 0.0) if is_zero else formula, max(digits, 4), **given)
    work.expected, work.tolerance = expected, tolerance
    return work


def solved_statistic(expected: float, formula: Callable[..., float], /, **given: float) -> SimpleNamespace:
    """As `solved`, for a number such as a test statistic, whose third decimal never matters."""
    return solved_within(expected, max(_SHARE * abs(expected), 0.005), formula, **given)


def solved_ends(
    lower: float, upper: float, margin: Callable[..., float], /, centre: float, **given: float
) -> SimpleNamespace:
    """The ends of centre ± margin, and the numbers to give, with digits enough for both.

    A centre that is already Rounded was given in an earlier exercise, and keeps its digits.
    """
    tolerance = max(_SHARE * (upper - lower), 1e-14 * abs(centre))
    half = worked(margin, 4, **given)
    shown = {name: getattr(half, name) for name in given}
    places = 1 - math.floor(math.log10(tolerance))
    middle = centre if isinstance(centre, Rounded) else _to_places(centre, places)
    low, high = (
        SimpleNamespace(result=_to_places(middle + step, places), expected=end, tolerance=tolerance)
        for end, step in ((lower, -half.result), (upper, half.result))
    )
    return SimpleNamespace(**shown, centre=middle, margin=half.result, lower=low, upper=high)


def _to_places(x: float, places: int) -> Rounded:
    x = round(float(x), places) + 0.0
    return Rounded(x, min(max(math.floor(math.log10(abs(x) or 1)) + 1 + places, 1), 17))


def upper_tail_test(alpha: float, critical: float, rejected: bool) -> SimpleNamespace:
    """What the exercise in _shared/decision.md.jinja needs of a test that is no Hypothesis."""
    return SimpleNamespace(alpha=alpha, critical=critical, rejected=rejected, alternative="greater")


def answer_span(name: str, value: SimpleNamespace | float, tolerance: float | None = None) -> str:
    """Markdown for a blank. `value` is a count, a value of the engine's, or what `solved` gives."""
    shown = value.result if isinstance(value, SimpleNamespace) else value
    expected = getattr(value, "expected", None) if isinstance(value, SimpleNamespace) else value
    if expected is None:
        raise Disagreement(f"nothing checks the answer '{name}': use `solved` in place of `worked`")
    if not math.isfinite(expected):
        raise Disagreement(f"the answer '{name}' is not a number")
    tolerance = tolerance or getattr(value, "tolerance", tolerance)
    # The last term is for an answer that is 0 but for rounding error.
    if not abs(shown - expected) <= max((tolerance or _SHARE * abs(expected)) / 2, 1e-12):
        raise Disagreement(
            f"the answer '{name}' is {shown} from the numbers given, and {expected} by the engine"
        )
    if tolerance is None and isinstance(expected, Integral):
        tolerance = 0
    margin = "" if tolerance is None else f" tolerance={tolerance:.3g}"
    return f'[${tex_number(shown)}$]{{.answer name="{name}"{margin}}}'
