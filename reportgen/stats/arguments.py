"""Checks on the arguments of the engine's public functions."""

from typing import Any

import numpy as np
import pandas as pd

from reportgen.errors import ReportError, suggest


def require_probability(name: str, value: float, example: float) -> None:
    if not 0 < value < 1:
        raise ReportError(f"{name} is {value}, but must lie between 0 and 1", f"For example, {example}.")


def require_choice(name: str, value: str, choices: tuple[str, ...]) -> None:
    if value not in choices:
        raise ReportError(f"unknown {name} '{value}'", suggest(str(value), choices))


def as_frame(data: Any) -> pd.DataFrame:
    """A DataFrame, from one or from a mapping of column names to values; rows then count from 1."""
    if isinstance(data, pd.DataFrame):
        return data
    try:
        frame = pd.DataFrame(data if any(map(np.ndim, data.values())) else [data])
    except (AttributeError, TypeError, ValueError):
        raise ReportError(
            "the data must be a DataFrame, or a dict of columns of equal length",
            'For a file, pass read_table("name.csv").',
        ) from None
    return frame.set_axis(pd.RangeIndex(1, len(frame) + 1))
