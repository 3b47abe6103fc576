"""The functions that make factors."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np

from reportgen.errors import ReportError, suggest
from reportgen.expressions.evaluation.arguments import Arguments
from reportgen.expressions.evaluation.values import Floats, Value
from reportgen.expressions.quoting import level_text


def recoded(x: Value, levels: Sequence[Any]) -> Value:
    """`x` on the `levels` that a model was fitted with. Any other level is an error."""
    value = x.with_levels(levels)
    if (unseen := np.flatnonzero(np.isnan(value.data) & ~np.isnan(x.data))).size:
        label = level_text(replace(x, data=x.data[unseen[:1]]).items()[0])
        raise ReportError(
            f"{x.label} has the level '{label}', which is not in the data that the model was fitted to",
            suggest(label, map(level_text, levels), "levels"),
        )
    return value


def chosen_levels(a: Arguments) -> tuple[Any, ...]:
    """The levels of a call to factor(), before any labels: where they occur in `x`, as `x` has them."""

    def compute() -> tuple[Any, ...]:
        present = a["x"].as_factor().levels
        if "levels" not in a:
            return present
        typed = _listed(a, "levels")
        if len(set(typed)) < len(typed):
            raise a.error("a level is listed twice")
        known = {level_text(level): level for level in present}
        absent = [label for label in map(level_text, typed) if label not in known]
        # R would turn the rows of a mistyped level into NA, and the model would drop them.
        if absent and (left_out := [label for label in known if label not in map(level_text, typed)]):
            raise a.error(
                f"{a['x'].label} has no level '{absent[0]}'", suggest(absent[0], left_out, "others")
            )
        return tuple(known.get(level_text(level), level) for level in typed)

    return a.learn(compute)


def factor(a: Arguments) -> Value:
    x, levels = a["x"], chosen_levels(a)
    value = x.with_levels(levels) if "levels" in a else recoded(x, levels)
    value = replace(value, node=a.call, kind="factor", ordered=a.flag("ordered", x.ordered))
    return _labelled(a, value) if "labels" in a else value


def relevel(a: Arguments) -> Value:
    x = a["x"]
    if x.ordered:
        raise a.error("an ordered factor has no reference level")
    if x.kind == "number":
        raise a.error(f"{x.label} is not a factor", f"Write relevel(factor({x.label}), ref = …).")

    def compute() -> tuple[Any, ...]:
        levels = list(x.levels if x.kind == "factor" else x.as_factor().levels)
        labels = list(map(level_text, levels))
        if a["ref"].kind == "number":
            if a.number("ref") not in range(1, len(levels) + 1):
                raise a.error(
                    f"a number as 'ref' is a position, from 1 to {len(levels)}",
                    f'To name a level, put it in quotes: ref = "{a["ref"].label}".',
                )
            return (levels.pop(int(a.number("ref")) - 1), *levels)
        label, *others = map(level_text, _listed(a, "ref"))
        if others or label not in labels:
            raise a.error(f"'ref' must be one level of {x.label}", suggest(label, labels, "levels"))
        return (levels.pop(labels.index(label)), *levels)

    return replace(recoded(x, a.learn(compute)), node=a.call, kind="factor")


def breaks_of(a: Arguments) -> Floats:
    """The ends of cut()'s intervals. A count gives equal ones, with the outer ends moved out by 0.1%."""

    def compute() -> Floats:
        breaks = np.sort(a.constants("breaks"))
        if len(breaks) == 1:
            x = a.observed()
            breaks = np.linspace(x.min(), x.max(), a.whole("breaks", 2, 2, 1000) + 1)
            breaks[[0, -1]] += np.array([-1, 1]) * np.ptp(x) / 1000
        if not (np.diff(breaks) > 0).all():
            raise a.error("the breaks are not all different")
        return breaks

    return a.learn(compute)


def cut(a: Arguments) -> Value:
    x, breaks, right = a["x"].numbers(), breaks_of(a), a.flag("right", True)
    codes = np.searchsorted(breaks, x, "left" if right else "right").astype(float) - 1
    for digits in range(3, 18):
        ends = [f"{end + 0.0:.{digits}g}".replace("inf", "Inf") for end in breaks]
        if len(set(ends)) == len(ends):
            break
    # R pads a positive infinity to the width of a negative one.
    ends = [" Inf" if end == "Inf" else end for end in ends]
    labels = [f"({low},{high}]" if right else f"[{low},{high})" for low, high in pairwise(ends)]
    if a.flag("include.lowest"):
        end = 0 if right else -1
        codes[x == breaks[end]] = end % len(labels)
        labels[end] = f"[{labels[end][1:-1]}]"
    codes[(codes < 0) | (codes >= len(labels))] = np.nan
    value = replace(a["x"], node=a.call, kind="factor", data=codes, levels=tuple(labels))
    return _labelled(a, value) if "labels" in a else value


def _listed(a: Arguments, name: str) -> list[Any]:
    if a[name].rows is not None:
        raise a.error(f"'{name}' must be typed out, but {a[name].label} is a column", "Put text in quotes.")
    if None in (items := a[name].items()):
        raise a.error(f"'{name}' cannot hold NA")
    return items


def _labelled(a: Arguments, value: Value) -> Value:
    """`value` with its levels renamed. Levels that get the same label merge."""
    labels = list(map(level_text, _listed(a, "labels")))
    if len(labels) != len(value.levels):
        raise a.error(
            f"there are {len(value.levels)} levels, so 'labels' must list {len(value.levels)}",
            f"The levels are: {', '.join(map(level_text, value.levels[:40]))}.",
        )
    return replace(value, levels=tuple(labels)).with_levels(list(dict.fromkeys(labels)))
