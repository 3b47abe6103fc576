"""What a rebuild changed, in the order an author should hear it: conclusions, rows, then coefficients."""

import math
from collections.abc import Iterator, Mapping
from typing import Any, TypeAlias

from reportgen.numbers import number, p_value

Results: TypeAlias = Mapping[str, Any]

_MOST_DETAILS = 8
_VERDICTS = {True: "rejected", False: "not rejected", None: "undefined"}


def changes(before: Results, after: Results) -> list[str]:
    details = [*_rows(before, after), *_coefficients(before, after)]
    if len(details) > _MOST_DETAILS + 1:
        details[_MOST_DETAILS:] = [f"and {len(details) - _MOST_DETAILS} more changes"]
    return [*flips(before, after), *details]


def flips(before: Results, after: Results) -> Iterator[str]:
    for name, old, new in _in_both(before, after, "hypotheses"):
        if old["rejected"] != new["rejected"]:
            yield f"conclusion flipped: hypothesis '{name}' was {_verdict(old)}, now {_verdict(new)}"


def _verdict(test: Results) -> str:
    p = "" if test["p_value"] is None else f" (p {p_value(test['p_value'])})"
    return _VERDICTS[test["rejected"]] + p


def _rows(before: Results, after: Results) -> Iterator[str]:
    for name, old, new in _in_both(before, after, "models"):
        if old["n"] != new["n"]:
            yield f"model '{name}': {old['n']} -> {new['n']} rows"


def _coefficients(before: Results, after: Results) -> list[str]:
    """Describe the coefficients that came or went, then those that moved, the furthest first."""
    found: list[tuple[float, str]] = []
    for model, old_fit, new_fit in _in_both(before, after, "models"):
        old, new = old_fit["coefficients"], new_fit["coefficients"]
        found += [(math.inf, f"model '{model}': {name} is new") for name in new if name not in old]
        found += [(math.inf, f"model '{model}': {name} is gone") for name in old if name not in new]
        for name, was, now in _in_both(old_fit, new_fit, "coefficients"):
            if move := _move(was["estimate"], now["estimate"]):
                measurable = now["std_error"] and was["estimate"] is not None
                distance = (
                    abs(now["estimate"] - was["estimate"]) / now["std_error"] if measurable else math.inf
                )
                found.append((distance, f"model '{model}': {name} {move}"))
    return [line for _, line in sorted(found, key=lambda pair: -pair[0])]


def _move(old: float | None, new: float | None) -> str | None:
    """Show both values with the fewest digits that tell them apart, or return None if seven digits do not."""
    for digits in range(4, 8):
        was, now = ("NA" if value is None else number(value, digits) for value in (old, new))
        if was != now:
            return f"{was} -> {now}"
    return None


def _in_both(before: Results, after: Results, key: str) -> Iterator[tuple[str, Results, Results]]:
    old = before.get(key, {})
    return ((name, old[name], new) for name, new in after.get(key, {}).items() if name in old)
