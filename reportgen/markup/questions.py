"""The nodes of homework and exams, and how they are typed.

Each is a special span, list or item, so a writer that knows nothing of them still shows them.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from reportgen.errors import Location, ReportError, suggest
from reportgen.markup.attributes import Attributes
from reportgen.markup.conditions import CONDITIONS
from reportgen.markup.nodes import Item, ItemList, NamedLink, Paragraph, Parent, Span, Text
from reportgen.markup.solutions import is_near
from reportgen.markup.steps import Live, LiveMath, Verdict
from reportgen.report import Inline, Node

HOW_TO_CHOOSE = (
    'In `::: choices`, write one list whose items are `[x] …`, `[ ] …` or `[…]{correct="condition"}`.'
)
_AMOUNT = r"(\d+\.?\d*|\.\d+)"
_LINE = 1.5  # the height of a line of handwriting, in em


@dataclass(frozen=True)
class Answer(Span):
    """What the key shows where students have a `Blank`."""

    where: Location
    name: str = ""
    tolerance: float = 0.01
    is_relative: bool = True


@dataclass(frozen=True)
class AnswerValue(Text):
    """The text of a live value in an answer. `value` keeps all its digits for marking."""

    value: float = 0


@dataclass(frozen=True)
class Blank(Span):
    """A line to write on. It looks the same whatever the answer is."""

    children: Inline = (Text("_" * 12),)
    attributes: Attributes = field(default_factory=lambda: Attributes(words=["blank"]))
    has_answer: bool = False  # False if the author only drew a line


@dataclass(frozen=True)
class PageBreak(Span):
    children: Inline = ()
    attributes: Attributes = field(default_factory=lambda: Attributes(words=["page-break"]))


@dataclass(frozen=True)
class Space(Span):
    """Room to write in."""

    height: str  # a CSS length

    @classmethod
    def of(cls, height: str) -> "Space":
        return cls((), Attributes(words=["space"], values={"style": f"height: {height}"}), height)


@dataclass(frozen=True)
class Scored(Span):
    """A part of an exercise, with its own points or its own room to write in."""

    where: Location
    points: float | None = None
    space: str = ""


@dataclass(frozen=True)
class RightMark(Node):
    """The sign that a choice is right."""


@dataclass(frozen=True)
class ChoiceItem(Item):
    branches = ("children", "verdict")
    verdict: Inline = ()  # holds `RightMark` if it is; before the run, perhaps the step that will tell
    is_right: bool = False  # in the key, once selecting has read the verdict


@dataclass(frozen=True)
class Choices(ItemList):
    name: str = ""
    shuffle: bool = True
    multiple: bool = False  # a quiz lets several be ticked, even where only one is right


@dataclass(frozen=True)
class MarkedChoice(Parent):
    """A span `[words]{correct="condition"}`. The enclosing `::: choices` turns it into a `ChoiceItem`."""

    verdict: Inline
    where: Location


@dataclass(frozen=True)
class Omitted(Node):
    """Stands for a lesson none of whose parts is shown, so that its heading can go too."""


def question_span(words: Inline, attributes: Attributes, where: Location) -> Node | None:
    """The answer, choice or scored part that a span's attributes make of it, if any."""
    values, classes = attributes.values, [word.lower() for word in attributes.words]
    for ours, typed in (("answer", classes), ("correct", [*values, *classes]), ("points", values)):
        if near := [word for word in typed if word != ours and is_near(word, ours)]:
            raise ReportError(f"'{near[0]}' means nothing here", f"Did you mean '{ours}'?")
    if "answer" in classes:
        answer = _answer(words, values, where)
        return _scored((answer,), Attributes(values=values), where) or answer
    if "tolerance" in values:
        raise ReportError("only an answer has a tolerance", "Write [value]{.answer tolerance=0.01}.")
    if "correct" in (*values, *classes):
        return MarkedChoice(words, _verdict(values, where), where)
    return _scored(words, attributes, where)


def _answer(words: Inline, values: dict[str, str], where: Location) -> Answer:
    keys = ["name", "tolerance", "points", "space"]
    if unknown := [key for key in values if key not in (*keys, *CONDITIONS)]:
        raise ReportError(f"an answer has no '{unknown[0]}'", suggest(unknown[0], keys, "attributes"))
    if not words:
        raise ReportError("this answer is empty", "Put the value between the brackets.")
    tolerance = re.fullmatch(rf"({_AMOUNT}(?:[eE][-+]?\d\d?)?) ?(?P<share>%?)", values.get("tolerance", "1%"))
    if not tolerance:
        raise ReportError(f"'{values['tolerance']}' is not a tolerance", "Write one such as 0.01 or 2%.")
    match words:
        case [LiveMath(children=[Text(text=""), Live() as live, Text(text="")])] | [Live() as live]:
            words = (replace(live, in_math=False, is_answer=True),)
    size, is_relative = float(tolerance[1]), bool(tolerance["share"])
    look = Attributes(words=["answer"])
    return Answer(words, look, where, values.get("name", ""), size / (100 if is_relative else 1), is_relative)


def _verdict(values: dict[str, str], where: Location) -> Inline:
    condition, language = values.get("correct", "true"), values.get("language", "python").lower()
    if language not in ("python", "r"):
        raise ReportError(f"a condition cannot be in '{language}'", "Write language=python or language=r.")
    if condition.lower() in ("true", "false"):
        return (RightMark(),) * (condition.lower() == "true")
    return (Verdict(condition, "", where, "r" if language == "r" else "python"),)


def _scored(words: Inline, attributes: Attributes, where: Location) -> Scored | None:
    points, space = points_in(attributes), space_in(attributes)
    return (
        Scored(words, Attributes(attributes.label), where, points, space)
        if points is not None or space
        else None
    )


def points_in(attributes: Attributes) -> float | None:
    if (typed := attributes.values.get("points")) is not None and not re.fullmatch(_AMOUNT, typed):
        raise ReportError(f"'{typed}' is not a number of points", "Write points=3 or points=0.5.")
    return None if typed is None else float(typed)


def space_in(attributes: Attributes) -> str:
    if (typed := attributes.values.get("space")) is not None and not height_of(typed):
        raise ReportError(f"'{typed}' is not a height", "Write space=2in or space=5cm.")
    return height_of(typed or "")


def height_of(length: str) -> str:
    """Convert a LaTeX or CSS length to CSS. Return "" if it is not a length, or is negative."""
    if found := re.fullmatch(rf"\s*{_AMOUNT}\s*(in|cm|mm|pt|pc|em|ex|px)\s*(plus.*|minus.*)?", length):
        return found[1].rstrip(".") + found[2]
    if found := re.fullmatch(rf"\s*{_AMOUNT}?\s*\\(baselineskip|textheight|fill|stretch.*)\s*", length):
        lines = {"baselineskip": 1, "textheight": 40}.get(found[2], 6)  # a page here cannot stretch
        return f"{float(found[1] or 1) * lines * _LINE:g}em"
    return ""


def layout_command(latex: str) -> Inline:
    """Return the nodes for a LaTeX command that only breaks a page, leaves space or pauses a slide."""
    if latex == r"\pause":
        return (Span((), Attributes(words=["pause"])),)
    if re.search("page", latex) and "{" not in latex.removeprefix("{{"):
        return (PageBreak(),)
    length = re.fullmatch(r"\\vspace\*?\{(.*)\}", latex.replace(r"\vfill", r"\vspace{\fill}"))
    return (Space.of(height),) if length and (height := height_of(length[1])) else ()


def with_choices(blocks: tuple[Node, ...], attributes: Attributes) -> tuple[Node, ...]:
    """The blocks of `::: choices`, with their list as `Choices`."""
    lists = [block for block in blocks if isinstance(block, ItemList)]
    if len(lists) != 1 or len(lists[0].children) < 2:
        raise ReportError("choices are one list of two or more items", HOW_TO_CHOOSE)
    values, keys = attributes.values, ["name", "shuffle", "multiple", "points"]
    if unknown := [key for key in values if key not in (*keys, *CONDITIONS)]:
        raise ReportError(f"choices have no '{unknown[0]}'", suggest(unknown[0], keys, "attributes"))
    for key in ("shuffle", "multiple"):
        if values.get(key, "true").lower() not in ("true", "false"):
            raise ReportError(f"'{key}' should be true or false, not '{values[key]}'")
    (typed,) = lists
    choices = Choices(
        tuple(_choice(item) for item in typed.children if isinstance(item, Item)),
        "A",
        typed.where,
        name=values.get("name", ""),
        shuffle=values.get("shuffle", "true").lower() == "true",
        multiple=values.get("multiple", "false").lower() == "true" or "multiple" in attributes.words,
    )
    return tuple(choices if block is typed else block for block in blocks)


def _choice(item: Item) -> ChoiceItem:
    """Turn a list item into a choice, and remove every sign of whether it is right from its words."""
    verdict: list[Node] = []

    def unmarked(nodes: Inline) -> Iterator[Node]:
        for node in nodes:
            if isinstance(node, MarkedChoice):
                verdict.extend(node.verdict)
                yield from unmarked(node.children)
            else:
                yield node.map(unmarked)

    blocks = tuple(unmarked(item.children))
    if blocks and isinstance(first := blocks[0], Paragraph):
        mark, words = _tick_box(first.children)
        if mark and mark not in "☐☒☑xX*✓✔":
            raise ReportError(
                f"[{mark}] does not say whether this choice is right", HOW_TO_CHOOSE, item.where
            )
        verdict += [RightMark()] * (mark not in ("", "☐"))
        blocks = (*[replace(first, children=words)] * bool(words), *blocks[1:])
    return ChoiceItem(blocks, item.where, verdict=tuple(verdict))


def _tick_box(words: Inline) -> tuple[str, Inline]:
    """The mark in the box that the words begin with, and the words after it."""
    match words:
        case [NamedLink(children=[Text(text=text)]) as box, *rest] if len(text.strip()) <= 1:
            mark, rest = text.strip(), [*box.suffix, *rest]
        case [NamedLink(children=[]) as box, *rest]:
            mark, rest = "", [*box.suffix, *rest]
        case [Text() as first, *rest] if found := re.match(r"([☐☒☑])|\[ *(\S?) *\]", first.text):
            mark = found[1] or found[2]
            rest = [Text(first.text[found.end() :], first.typed[found.end() :]), *rest]
        case _:
            return "", words
    while rest and isinstance(gap := rest[0], Text) and not gap.text[:1].strip():
        rest[:1] = [Text(gap.text.lstrip(), gap.typed.lstrip())] * bool(gap.text.strip())
    return mark, tuple(rest)
