"""The left side of a formula, and the weights."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from reportgen.errors import ReportError
from reportgen.expressions import Call, Name, Node, deparse, level_text
from reportgen.expressions.evaluation.scope import Scope
from reportgen.expressions.evaluation.values import Floats, Value, from_series, name_rows
from reportgen.expressions.nodes import children
from reportgen.expressions.signatures import bind
from reportgen.stats.formula.terms import is_call
from reportgen.stats.formula.variables import Positions, levels_among


@dataclass(frozen=True, eq=False)
class Response:
    """The response on every row of the table.

    With cbind(successes, failures), `y` is a proportion of `trials`.
    """

    y: Floats
    levels: tuple[str, ...] = ()
    trials: Floats | None = None


def response_parts(node: Node) -> list[Node]:
    """The response, or its successes and failures."""
    if isinstance(node, Call) and is_call(node, "cbind"):
        given = bind(Call("cbind", tuple(children(node))), children(node))
        return list(given.values())
    return [node]


def read_response(node: Node, parts: list[Value], present: Positions, binomial: bool) -> Response:
    if len(parts) == 2:
        if not binomial:
            raise ReportError(
                f"{deparse(node)} is two responses",
                "For successes and failures, set family: binomial. Otherwise fit a model for each.",
            )
        successes, failures = (non_negative(part, present, "a count") for part in parts)
        trials = successes + failures
        return Response(successes / np.where(trials > 0, trials, 1), trials=trials)
    (value,) = parts
    value.refuse_stray_word()
    if value.kind == "logical":
        return Response(value.data, ("FALSE", "TRUE") if binomial else ())
    if value.kind in ("number", "date"):
        return Response(value.numbers())
    levels = levels_among(value, present)
    labels = tuple(map(level_text, levels))
    if binomial and len(levels) == 2:
        return Response(value.with_levels(levels).data, labels)
    listed = ", ".join(labels[:5]) + ", …" * (len(labels) > 5)
    needed = "a binomial model needs exactly two" if binomial else "this model needs numbers"
    condition = f'Make it a condition, such as I({value.label} == "{labels[-1]}")'
    raise ReportError(
        f"the response {value.label} holds categories ({listed}), but {needed}",
        f"{condition}."
        if binomial
        else "Put a column of numbers before the ~. For two categories, set family: binomial.",
    )


def given_weights(weights: ArrayLike, scope: Scope) -> Value:
    """Weights passed from Python: a Series goes by its labels, and anything else by position."""
    index = scope.frame.index
    if isinstance(weights, pd.Series) and weights.index.is_unique and index.isin(weights.index).all():
        weights = weights.loc[index]
    if np.shape(weights) != (len(index),):
        raise ReportError(
            f"there are {np.size(weights):,} weights for {len(index):,} rows", "Give one for each row."
        )
    return from_series(Name("weights"), pd.Series(np.asarray(weights), index))


def non_negative(value: Value, present: Positions, what: str) -> Floats:
    numbers = value.numbers()
    if (negative := present[numbers[present] < 0]).size:
        assert value.rows is not None
        raise ReportError(
            f"{value.label} is negative in {name_rows(value.rows[negative])}, and {what} cannot be"
        )
    return numbers
