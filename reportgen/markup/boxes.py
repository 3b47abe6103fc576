"""Makes boxes of `:::` blocks, going by their classes and labels, and of tabs and blocks that code writes."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import pairwise

from reportgen.errors import Location, ReportError, located, suggest
from reportgen.markup.attributes import Attributes, parse_attributes
from reportgen.markup.conditions import check_conditions, may_hide
from reportgen.markup.nodes import Box, BoxEdge, Heading, Paragraph, Text
from reportgen.markup.questions import points_in, space_in, with_choices
from reportgen.markup.solutions import is_near, names_a_solution, refuse_claims, resembles_a_solution
from reportgen.report import Figure, Inline, Node

# The numbered kinds, each with the start of its labels in Quarto and in bookdown.
THEOREMS = {
    "theorem": "thm",
    "lemma": "lem",
    "corollary": "cor",
    "proposition": "prp",
    "conjecture": "cnj",
    "definition": "def",
    "example": "exm",
    "exercise": "exr",
    "hypothesis": "hyp",
    "algorithm": "alg",
}
_BY_LABEL = {start: kind for kind, start in THEOREMS.items()} | {"sol": "solution", "rem": "remark"}
_FLOATS = {"fig": "figure", "tbl": "table"}
CALLOUTS = [f"callout-{kind}" for kind in ("note", "tip", "warning", "caution", "important")]
_TITLED = {*CALLOUTS, *_BY_LABEL.values(), "proof"}


def box_attributes(text: str) -> Attributes:
    """Parse and check the attributes that follow a block's opening colons."""
    attributes = parse_attributes(re.sub(r"^([\w.-]+)\s*\{", r"{\1 ", text))
    refuse_claims(attributes)
    check_conditions(attributes)
    for key in attributes.values:
        if key != "points" and is_near(key, "points"):
            raise ReportError(f"'{key}' means nothing here", "Did you mean 'points'?")
    points_in(attributes)
    space_in(attributes)
    return attributes


def make_box(
    attributes: Attributes, children: tuple[Node, ...], where: Location, inline: Callable[[str], Inline]
) -> Box:
    kind, label, values = _kind(attributes), attributes.label, attributes.values
    if "choices" in map(str.lower, attributes.words):
        children = with_choices(children, attributes)
        values = {key: value for key, value in values.items() if key != "name"}
    title = inline(values.get("title") or values.get("name", ""))
    match children:
        case [Heading() as first, *_] if kind in _TITLED and not title and not may_hide(first.attributes):
            title, children = first.children, children[1:]
        case [_, *_, Paragraph() as last] if kind in _FLOATS.values():
            if not any(isinstance(node, Figure) for node in last.children):
                title, children = last.children, children[:-1]
    if label and kind in THEOREMS and not label.startswith(f"{THEOREMS[kind]}-"):
        label = f"{THEOREMS[kind]}-{label}"  # bookdown's `#name` is cited as `thm:name`
    box = Box(children, kind, where, title, label, attributes=attributes)
    if "collapse" in values:
        return replace(box, fold="closed" if values["collapse"].lower() == "true" else "open")
    return box


def _kind(attributes: Attributes) -> str:
    """Decide a box's kind from its classes and label. Any sign of a solution makes it a solution."""
    classes = [name.lower() for name in attributes.words]
    start, dash, _ = (attributes.label or "").partition("-")
    by_label = (_BY_LABEL | _FLOATS).get(start) if dash else None
    if names_a_solution([*classes, by_label or "", attributes.label or ""]):
        return "solution"
    for name in classes:
        if resembles_a_solution(name) and not may_hide(attributes):
            raise ReportError(f"unknown block '{name}', which students would see", "Did you mean 'solution'?")
        if name != "choices" and is_near(name, "choices"):
            raise ReportError(
                f"unknown block '{name}', whose marks students would see", "Did you mean 'choices'?"
            )
        if name.startswith("callout-") and name not in CALLOUTS:
            raise ReportError(f"unknown block '{name}'", suggest(name, CALLOUTS, "callouts"))
    if "notes" in classes:
        return "notes"
    classes += ["callout-note"] * ("callout" in classes)
    classes = ["panel-tabset" if name == "tabset" else name for name in classes]
    known = (name for name in classes if name in (*_TITLED, "panel-tabset", "columns", "column"))
    return next(known, by_label or next(iter(classes), "div"))


def paired(nodes: Iterable[Node]) -> tuple[Node, ...]:
    """Replace each opening and closing `BoxEdge`, and the nodes between them, with a box."""
    opened: list[tuple[str, Location, list[Node]]] = []
    found: list[Node] = []
    for node in nodes:
        if not isinstance(node, BoxEdge):
            found.append(node.map(paired))
        elif text := "".join(part.text for part in node.children if isinstance(part, Text)).strip():
            opened.append((text, node.where, found))
            found = []
        elif opened:
            text, where, outer = opened.pop()
            with located(where):
                found = [*outer, make_box(box_attributes(text), tuple(found), where, _as_text)]
        else:
            raise stray_colons(node.where)
    if opened:
        raise never_closed(opened[-1][1])
    return tuple(found)


def _as_text(title: str) -> Inline:
    return (Text(title),) if title else ()


def never_closed(where: Location) -> ReportError:
    return ReportError("this block is never closed", "End it with a line `:::`.", where)


def stray_colons(where: Location) -> ReportError:
    return ReportError("these colons close no block", "Remove them, or open the block above.", where)


def tabbed(nodes: tuple[Node, ...]) -> Iterator[Node]:
    """Turn the sections of each `panel-tabset`, and those below a `{.tabset}` heading, into tabs."""
    at = 0
    while at < len(nodes):
        node, at = nodes[at], at + 1
        if isinstance(node, Box) and node.kind == "panel-tabset":
            yield replace(node, kind="div", children=tuple(_tabs(node.children)), attributes=Attributes())
            continue
        yield node.map(tabbed)
        if isinstance(node, Heading) and "tabset" in node.attributes.words:
            end = next((i for i in range(at, len(nodes)) if _level(nodes[i]) <= node.level), len(nodes))
            yield from _tabs(nodes[at:end])
            at = end


def _tabs(nodes: tuple[Node, ...]) -> Iterator[Node]:
    level = min(map(_level, nodes), default=0)
    starts = [i for i, node in enumerate(nodes) if isinstance(node, Heading) and node.level == level]
    yield from tabbed(nodes[: starts[0]] if starts else nodes)
    tabs = []
    for start, end in pairwise([*starts, len(nodes)]):
        heading, *content = tabbed(nodes[start:end])
        assert isinstance(heading, Heading)
        tabs.append(Box(tuple(content), "tab", heading.where, heading.children, heading.attributes.label))
    if tabs:
        yield Box(tuple(tabs), "tabset", tabs[0].where)


def _level(node: Node) -> int:
    return node.level if isinstance(node, Heading) else 7
