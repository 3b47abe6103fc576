"""Which slopes are significant under one set of standard errors and not under another."""

from collections.abc import Sequence
from typing import NamedTuple


class SignificanceChanges(NamedTuple):
    lost: list[str]
    gained: list[str]


def significance_changes(names: Sequence[str], before: set[str], after: set[str]) -> SignificanceChanges:
    """Those of `names` that are among the significant ones only `before`, and only `after`."""
    return SignificanceChanges(
        [name for name in names if name in before - after], [name for name in names if name in after - before]
    )
