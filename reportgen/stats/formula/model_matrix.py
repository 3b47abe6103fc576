"""Turn terms and variables into the named columns of a matrix."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd

from reportgen.errors import ReportError
from reportgen.expressions.evaluation.values import Floats, name_rows
from reportgen.stats.formula.terms import contrasted
from reportgen.stats.formula.variables import Variable

INTERCEPT = "(Intercept)"
MAX_COLUMNS = 2_000
MAX_CELLS = 250_000_000


@dataclass(frozen=True)
class ModelTerm:
    """A term of a formula, with its columns of X. `contrasted` marks the factors that are coded by contrasts
    here, rather than by all their levels.
    """

    label: str
    variables: tuple[str, ...]
    columns: tuple[int, ...]
    contrasted: tuple[bool, ...]


def lay_out(
    terms: Sequence[tuple[str, ...]], variables: Mapping[str, Variable], intercept: bool
) -> tuple[tuple[ModelTerm, ...], tuple[str, ...]]:
    """The terms with their columns, and R's names for all the columns."""
    factors = {label for label, variable in variables.items() if variable.kind == "factor"}
    names = [INTERCEPT] * intercept
    laid_out = []
    for labels, codes in zip(terms, contrasted(terms, factors, intercept), strict=True):
        parts = [
            [label + suffix for suffix in variables[label].suffixes(code)]
            for label, code in zip(labels, codes, strict=True)
        ]
        start, width = len(names), math.prod(map(len, parts))
        if start + width > MAX_COLUMNS:
            raise ReportError(
                f"{':'.join(labels)} makes {start + width:,} columns in all; the limit is {MAX_COLUMNS:,}",
                "Use fewer interactions, or factors with fewer levels.",
            )
        names += [":".join(reversed(choice)) for choice in product(*reversed(parts))]
        laid_out.append(ModelTerm(":".join(labels), labels, tuple(range(start, start + width)), codes))
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise ReportError(
            f"two coefficients would both be called {repeated[0]}",
            "A factor's name and level spell another name. Wrap the factor in factor(), or rename it.",
        )
    return tuple(laid_out), tuple(names)


def check_size(rows: int, columns: int) -> None:
    if rows * columns > MAX_CELLS:
        raise ReportError(
            f"this model needs a matrix of {rows:,} × {columns:,}; the limit is {MAX_CELLS:,} cells",
            "Use fewer terms, or fewer rows with `sample`.",
        )


def fill_matrix(
    terms: Sequence[ModelTerm], variables: Mapping[str, Variable], labels: pd.Index, width: int
) -> Floats:
    """The model matrix. In an interaction, the first variable's columns change fastest."""
    check_size(len(labels), width)
    X = np.ones((len(labels), width), order="F")
    for term in terms:
        block, repeats = X[:, term.columns[0] : term.columns[-1] + 1], 1
        for label, code in zip(term.variables, term.contrasted, strict=True):
            with np.errstate(all="ignore"):
                variables[label].multiply(block, code, repeats)
            repeats *= len(variables[label].suffixes(code))
        if len(term.variables) > 1:
            # A negative number times a dummy's 0 is -0.0, which would print with its sign.
            block += 0.0
        if (overflow := np.isinf(block).any(axis=1)).any():
            raise ReportError(
                f"{term.label} is too large to compute in {name_rows(labels[overflow])}", "Rescale it."
            )
    return X
