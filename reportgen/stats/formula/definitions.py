"""Which of a model's columns are computed from others, and so cannot move on their own."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from weakref import WeakKeyDictionary

import numpy as np

from reportgen.errors import ReportError
from reportgen.expressions import Binary, Call, Group, Name, Node, String, columns_in, level_text
from reportgen.expressions.evaluation.scope import Scope
from reportgen.expressions.nodes import fold, ungrouped, with_children
from reportgen.stats.formula.design import Design
from reportgen.stats.formula.stored_columns import (
    LOGARITHMS,
    MOST_COLUMNS,
    StoredColumn,
    formulas_among,
    logarithm_of,
)
from reportgen.stats.formula.terms import is_call
from reportgen.stats.formula.variables import take

Definitions = Mapping[str, Node]

_KNOWN: WeakKeyDictionary[Design, Definitions] = WeakKeyDictionary()


def definitions(design: Design) -> Definitions:
    """The expression that gives each computed column, in an order in which each follows those that it reads.

    They come from `derive`, or are noticed on the data. A column counts when it is tied to another column of
    the model, or is a logarithm. One such as a body mass index, whose sources are not in the model, is a
    variable in its own right.
    """
    if design not in _KNOWN:
        _KNOWN[design] = _find(design)
    return _KNOWN[design]


def expanded(node: Node, known: Definitions) -> Node:
    """`node`, with every defined column replaced by its definition."""

    def visit(each: Node, parts: list[Node]) -> Node:
        if isinstance(each, Name) and each.name in known:
            inner = expanded(known[each.name], known)
            return inner if isinstance(inner, Name | Call | Group) else Group(inner)
        return with_children(each, parts)

    return fold(node, visit)


def response_in_full(design: Design) -> Node:
    """The response, as log(wage) if it is a column that holds that."""
    node = ungrouped(design.response_node)
    if not isinstance(node, Name):
        return node
    return _as_logarithm(design, node.name, exclude=predictor_columns(design)) or node


def predictor_columns(design: Design) -> list[str]:
    """The columns that the terms and offsets read."""
    nodes = [variable.node for variable in design.variables.values()]
    return _columns(design, [*nodes, *(design.parsed.variables[label] for label in design.offset_labels)])


def model_columns(design: Design) -> list[str]:
    """The columns that the terms, the offsets and the weights read."""
    weights = _columns(design, [design.weights_node] if design.weights_node else [])
    return list(dict.fromkeys([*predictor_columns(design), *weights]))


def _columns(design: Design, nodes: Iterable[Node]) -> list[str]:
    return list(dict.fromkeys(name for node in nodes for name in columns_in(node, design.data.columns)))


def _find(design: Design) -> Definitions:
    predictors, used = predictor_columns(design), model_columns(design)
    found: dict[str, Node] = {}

    def add(name: str, node: Node) -> None:
        if name not in found and name not in _columns(design, [expanded(node, found)]):
            found[name] = node

    # A column of the model hides its own definition from those that are derived from it.
    outside = {name: node for name, node in design.derived.items() if name not in used}
    derived = {name: expanded(design.derived[name], outside) for name in used if name in design.derived}
    derived = {name: node for name, node in derived.items() if _holds(design, name, node)}
    sources = {name: set(_columns(design, [node])) for name, node in derived.items()}
    for name, node in derived.items():
        shared = sources[name] & set(predictors)
        has_sibling = len(sources[name]) == 1 and list(sources.values()).count(sources[name]) > 1
        is_product = isinstance(top := ungrouped(node), Binary) and top.op == "*"
        if has_sibling or (shared and (shared == sources[name] or is_product)):
            add(name, node)

    numbers = {name: column for name in used if (column := _numbers(design, name))}
    candidates = [numbers[name] for name in predictors if name in numbers]
    for name, node in formulas_among(numbers, [*candidates, *_indicators(design, predictors)]):
        add(name, node)
    response = _columns(design, [design.response_node])
    for name in predictors if len(predictors) <= MOST_COLUMNS else []:
        if name not in found and (logarithm := _as_logarithm(design, name, exclude=response)):
            add(name, logarithm)
    return _in_order(design, found)


def _in_order(design: Design, found: Definitions) -> Definitions:
    ordered: dict[str, Node] = {}

    def place(name: str) -> None:
        if name in found and name not in ordered:
            for source in _columns(design, [found[name]]):
                place(source)
            ordered[name] = found[name]

    for name in found:
        place(name)
    return ordered


def _holds(design: Design, name: str, node: Node) -> bool:
    """Whether the definition still gives the column: `factors` may since have changed what it reads."""
    try:
        scope = Scope(design.data)
        computed, stored = scope.column(node), scope.column(Name(name))
    except ReportError:
        return False
    if not stored.is_numeric:
        computed = computed.with_levels(stored.levels)
    return bool(np.allclose(computed.data[design.rows], stored.data[design.rows], equal_nan=True))


def _numbers(design: Design, name: str) -> StoredColumn | None:
    if design.data[name].dtype.kind not in "iufb":
        return None
    values = take(design.data[name].to_numpy(float, na_value=np.nan), design.rows)
    return StoredColumn(Name(name), values) if np.isfinite(values).all() else None


def _indicators(design: Design, names: Iterable[str]) -> Iterator[StoredColumn]:
    """For each factor of a few levels, the 0/1 column of each level."""
    for name in names:
        if design.data[name].dtype.kind not in "iufbM":
            value = design.scope.column(Name(name))
            for code, level in enumerate(value.levels if len(value.levels) <= 6 else ()):
                node = Group(Binary("==", Name(name), String(level_text(level))))
                yield StoredColumn(node, (value.data[design.rows] == code).astype(float))


def _as_logarithm(design: Design, name: str, exclude: Collection[str]) -> Node | None:
    """The definition of a column that is the logarithm of one other column of the data."""
    if name in design.derived:
        node = ungrouped(design.derived[name])
        read = _columns(design, [node])
        suits = is_call(node, *LOGARITHMS) and len(read) == 1 and read[0] not in exclude
        return node if suits and _holds(design, name, node) else None
    if (column := _numbers(design, name)) is None:
        return None
    # The first row rules out nearly every column, without reading the rest of it.
    first = design.data.iloc[design.rows[:1]].select_dtypes("number")
    with np.errstate(all="ignore"):
        row = first.to_numpy(float, na_value=np.nan)[0]
        gaps = np.abs([function(row) - column.values[0] for function in LOGARITHMS.values()])
        near = [str(other) for other in first.columns[(gaps < 0.1).any(axis=0)] if other not in exclude]
        sources = [source for other in near if (source := _numbers(design, other))]
        found = next(logarithm_of(column, sources), None)
    return found if found and column.decimals else None
