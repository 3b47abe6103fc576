"""Turn a formula and a table into the numbers that a fit needs."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from reportgen.errors import ReportError, suggest
from reportgen.expressions import Node, deparse, parse
from reportgen.expressions.evaluation.scope import Scope
from reportgen.expressions.evaluation.values import Floats, Mask, Value
from reportgen.stats.formula.model_matrix import ModelTerm, check_size, fill_matrix, lay_out
from reportgen.stats.formula.response import given_weights, non_negative, read_response, response_parts
from reportgen.stats.formula.terms import Formula, parse_formula
from reportgen.stats.formula.variables import Positions, Variable, predictor, source_of, take

__all__ = ["Design", "ModelTerm", "Variable", "build_design"]

CONTRASTS = ("treatment", "sum")


@dataclass(frozen=True, eq=False)
class Design:
    """A model's matrices, and the formula and table that they came from.

    `X`, `y`, `weights`, `trials` and `offset` cover the rows used, which are at `rows` in `data`. With a
    response cbind(successes, failures), `y` is a proportion and `weights` include the `trials`.
    """

    parsed: Formula
    scope: Scope
    contrasts: str
    response_levels: tuple[str, ...]
    weights_node: Node | None
    subset_node: Node | None
    variables: Mapping[str, Variable]
    terms: tuple[ModelTerm, ...]
    names: tuple[str, ...]
    X: Floats
    y: Floats
    weights: Floats | None
    trials: Floats | None
    offset: Floats | None
    rows: Positions
    labels: pd.Index
    missing_rows: int
    excluded_rows: int
    zero_weight_rows: int
    derived: Mapping[str, Node] = field(default_factory=dict)  # how columns of `data` were computed
    instruments: "Design | None" = None  # the same rows, with the instruments as X

    @property
    def data(self) -> pd.DataFrame:
        return self.scope.frame

    @property
    def formula(self) -> str:
        return deparse(self.parsed.tree, exact=True) + self.parsed.after_bar

    @property
    def expanded(self) -> str:
        return self.parsed.without_dot(list(self.data.columns)) + self.parsed.after_bar

    @property
    def response_node(self) -> Node:
        return self.parsed.response

    @property
    def response(self) -> str:
        return deparse(self.response_node)

    @property
    def intercept(self) -> bool:
        return self.parsed.intercept

    @property
    def offset_labels(self) -> tuple[str, ...]:
        return self.parsed.offsets

    @property
    def offset_nodes(self) -> list[Node]:
        """The expression inside each offset()."""
        return [source_of(self.parsed.variables[label], self.scope).node for label in self.offset_labels]

    @property
    def weights_text(self) -> str | None:
        return deparse(self.weights_node, exact=True) if self.weights_node else None

    @property
    def subset_text(self) -> str | None:
        return deparse(self.subset_node, exact=True) if self.subset_node else None

    def matrix(self, new: pd.DataFrame) -> tuple[Floats, Floats | None]:
        """The model matrix and offset of new rows, with the same levels, knots and centres. NA gives NaN."""
        scope = Scope(self._with_our_levels(new), self.scope.memory)
        variables = {label: variable.on(scope) for label, variable in self.variables.items()}
        offsets = [source_of(self.parsed.variables[label], scope) for label in self.offset_labels]
        for offset in offsets:
            offset.refuse_non_finite()
        return fill_matrix(self.terms, variables, new.index, len(self.names)), _total(
            offsets, np.arange(len(new))
        )

    def _with_our_levels(self, new: pd.DataFrame) -> pd.DataFrame:
        """Plain values become factors like the data's, so that as.numeric() and relevel() mean the same."""
        new = new.copy(deep=False)
        for name in new.columns.intersection(self.data.columns):
            dtype = self.data[name].dtype
            if isinstance(dtype, pd.CategoricalDtype) and new[name].dropna().isin(dtype.categories).all():
                new[name] = pd.Categorical(np.asarray(new[name]), dtype=dtype)
        return new

    def with_rows(self, keep: Mask) -> "Design":
        """The design for a refit to only these of its rows. The columns are not coded again."""
        names = "X", "y", "weights", "trials", "offset", "rows", "labels"
        by_row = {name: getattr(self, name) for name in names}
        return replace(self, **{name: each[keep] for name, each in by_row.items() if each is not None})

    def with_terms(self, labels: Sequence[str], contrasts: str | None = None) -> "Design":
        """The model of some of these terms, with the same rows, response, weights and offset."""
        known = {term.label: term.variables for term in self.terms}
        chosen = tuple(sorted((known[label] for label in labels), key=len))
        parsed = replace(parse_formula(self.parsed.written_out(chosen), ()), terms=chosen)
        if instruments := self.parsed.instruments:
            both = parsed.variables | instruments.variables
            parsed = replace(parsed, variables=both, instruments=instruments)
        contrasts = contrasts or self.contrasts
        variables = {
            label: variable if contrasts == self.contrasts else replace(variable, contrasts=contrasts)
            for label, variable in self.variables.items()
            if label in parsed.variables
        }
        terms, names = lay_out(chosen, variables, self.intercept)
        X = fill_matrix(terms, variables, self.labels, len(names))
        return replace(
            self, parsed=parsed, contrasts=contrasts, variables=variables, terms=terms, names=names, X=X
        )


def build_design(
    formula: str,
    data: pd.DataFrame,
    *,
    weights: str | ArrayLike | None = None,
    subset: str | None = None,
    contrasts: str = "treatment",
    rows: ArrayLike | None = None,
    binomial: bool = False,
    derived: Mapping[str, Node] | None = None,
    blame: Callable[[str], AbstractContextManager[object]] = nullcontext,
) -> Design:
    """Turn a formula and a table into a design.

    As in R, every expression sees whole columns, and rows are dropped afterwards. Rows outside the positions
    `rows` count as missing. `binomial` allows a response of two categories, or cbind(successes, failures).
    Faults of "weights" and "subset" are raised inside `blame` of that word.
    """
    _check_arguments(formula, data, subset, contrasts)
    scope, parsed = Scope(data), parse_formula(formula, list(data.columns))
    if not parsed.terms and not parsed.intercept:
        raise ReportError("this model has no coefficients", "Add a predictor, or keep the intercept: y ~ 1.")
    check_size(len(data), len(parsed.variables))
    left = [scope.column(part) for part in response_parts(parsed.response)]
    right = {label: source_of(node, scope) for label, node in parsed.variables.items()}
    offsets = [right[label] for label in parsed.offsets]
    prior: list[Value] = []
    with blame("weights"):
        weights_node = parse(weights, data.columns) if isinstance(weights, str) else None
        if weights is not None:
            prior.append(scope.column(weights_node) if weights_node else given_weights(weights, scope))
    with blame("subset"):
        subset_node = None if subset is None else parse(subset, data.columns)
        condition = scope.condition(subset_node).data if subset_node else np.ones(len(data))
        if not (condition == 1).any():
            raise ReportError("no row meets the condition in `subset`", "Compare it with the data's values.")

    # R counts a row whose condition is NA as missing, not as left out.
    complete = _complete([*left, *right.values(), *prior], condition == 1)
    wanted = complete if rows is None else complete & np.isin(np.arange(len(data)), rows)
    regressors = _labels_in(parsed)
    in_model = regressors | _labels_in(parsed.instruments)
    for value in [*left, *(right[label] for label in right if label in in_model), *offsets]:
        value.refuse_non_finite(wanted)

    response = read_response(parsed.response, left, np.flatnonzero(wanted), binomial)
    w = response.trials
    with blame("weights"):
        for value in prior:
            value.refuse_non_finite(wanted)
            w = non_negative(value, np.flatnonzero(wanted), "a weight") * (1 if w is None else w)
        weightless = complete & (w == 0)
        present, used = np.flatnonzero(wanted | weightless), np.flatnonzero(wanted & ~weightless)
        if not used.size:
            raise ReportError("no row is left with a weight above zero")

    variables = {
        label: predictor(node, right[label], scope, present, used, contrasts)
        for label, node in parsed.variables.items()
        if label in in_model
    }
    terms, names = lay_out(parsed.terms, variables, parsed.intercept)
    labels = data.index if len(used) == len(data) else data.index[used]
    design = Design(
        parsed=parsed,
        scope=scope,
        contrasts=contrasts,
        response_levels=response.levels,
        weights_node=weights_node,
        subset_node=subset_node,
        variables={label: variables[label] for label in variables if label in regressors},
        terms=terms,
        names=names,
        X=fill_matrix(terms, variables, labels, len(names)),
        y=response.y[used],
        weights=None if w is None else w[used],
        trials=None if response.trials is None else response.trials[used],
        offset=_total(offsets, used),
        rows=used,
        labels=labels,
        missing_rows=int(np.count_nonzero(condition != 0)) - len(present),
        excluded_rows=int(np.count_nonzero(condition == 0)),
        zero_weight_rows=len(present) - len(used),
        derived=derived or {},
    )
    return _with_instruments(design, parsed.instruments, variables) if parsed.instruments else design


def _labels_in(parsed: Formula | None) -> set[str]:
    return {label for term in parsed.terms for label in term} if parsed else set()


def _with_instruments(design: Design, parsed: Formula, known: Mapping[str, Variable]) -> Design:
    if not parsed.terms and not parsed.intercept:
        raise ReportError("no instrument follows the |", "List them there, as in y ~ x + w | z + w.")
    wanted = _labels_in(parsed)
    variables = {label: variable for label, variable in known.items() if label in wanted}
    terms, names = lay_out(parsed.terms, variables, parsed.intercept)
    Z = fill_matrix(terms, variables, design.labels, len(names))
    own = replace(design, parsed=parsed, variables=variables, terms=terms, names=names, X=Z, offset=None)
    return replace(design, instruments=own)


def _check_arguments(formula: Any, data: Any, subset: Any, contrasts: str) -> None:
    if not isinstance(formula, str) or not isinstance(data, pd.DataFrame):
        raise ReportError(
            "a model needs a formula, as text, and then a DataFrame", 'Call it as lm("y ~ x", data).'
        )
    if not isinstance(subset, str | None):
        raise ReportError("subset must be a condition, as text", 'For example, subset="age >= 18".')
    if contrasts not in CONTRASTS:
        raise ReportError(f"'{contrasts}' is not a kind of contrasts", suggest(str(contrasts), CONTRASTS))
    if not len(data):
        raise ReportError("the data have no rows")


def _complete(values: Sequence[Value], chosen: Mask) -> Mask:
    """The `chosen` rows where no value is missing. There must be one."""
    for value in values:
        chosen = chosen & ~value.missing
        if not chosen.any():
            rows = "every row" if value.missing.all() else "every row that the rest of the model can use"
            raise ReportError(f"{value.label} is missing in {rows}", "Leave it out of the model.")
    return chosen


def _total(offsets: Sequence[Value], rows: Positions) -> Floats | None:
    return np.sum([take(offset.numbers(), rows) for offset in offsets], axis=0) if offsets else None
