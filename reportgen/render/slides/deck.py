"""Cuts the tree into slides: at headings, rules and the parts of a lesson, and where a slide is too full."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from math import ceil
from typing import TypeVar

from reportgen.markup import nodes as n
from reportgen.render.cells import shown
from reportgen.render.edition import Edition
from reportgen.render.slides.brevity import briefly
from reportgen.report import Cell, Figure, Html, Message, Node, Printed, Table, walk

# Heights are estimates, in lines of text. The page's script shrinks a slide that is still too tall.
_ROOM = 15
_ROOM_IN_A_DECK = 30  # whose author chose where the slides end
_SPARSE = 8
_LINE = 75  # characters
_FIGURE = 11
_WRAPPERS = ("div", "content-visible", "content-hidden")

Line = TypeVar("Line")


@dataclass
class Slide:
    heading: n.Heading | None = None
    continued: bool = False  # whether an earlier slide has the same heading
    kind: str = ""  # of the lesson's part that it shows
    blocks: list[Node] = field(default_factory=list)

    @property
    def is_sparse(self) -> bool:
        """Whether the slide has room for larger type."""
        return 0 < _total(self.blocks) <= _SPARSE


def slides_of(edition: Edition) -> list[Slide]:
    cutter = _Cutter(edition)
    return [piece for slide in cutter.sections() for piece in cutter.pieces(slide)]


class _Cutter:
    def __init__(self, edition: Edition) -> None:
        self.edition, level = edition, edition.report.slide_level
        self.level, self.room = (6, _ROOM) if level is None else (level, _ROOM_IN_A_DECK)

    def sections(self) -> list[Slide]:
        slides = [Slide()]
        for node in briefly(self._unwrapped(self.edition.body)):
            last = slides[-1]
            if isinstance(node, n.Heading) and node.level <= self.level:
                slides.append(Slide(node))
            elif isinstance(node, n.Rule):
                slides.append(Slide())
            elif isinstance(node, n.PartEdge) and last.blocks:
                slides.append(Slide(last.heading, True, node.kind))
            elif isinstance(node, n.PartEdge):
                last.kind = node.kind
            elif _height(node):
                last.blocks.append(node)
        return _joined(slide for slide in slides if slide.blocks or (slide.heading and not slide.continued))

    def _unwrapped(self, nodes: Iterable[Node]) -> Iterator[Node]:
        """Take the contents out of each block that only sets a condition, if a slide starts inside it."""
        for node in nodes:
            if isinstance(node, n.Box) and node.kind in _WRAPPERS and any(map(self._cuts, walk([node]))):
                yield from self._unwrapped(node.children)
            else:
                yield node

    def _cuts(self, node: Node) -> bool:
        return isinstance(node, n.PartEdge) or (isinstance(node, n.Heading) and node.level <= self.level)

    def pieces(self, slide: Slide) -> Iterator[Slide]:
        room = _ROOM if slide.kind else self.room
        for index, blocks in enumerate(self._filled(slide.blocks, room)):
            yield replace(slide, blocks=blocks, continued=slide.continued or index > 0)

    def _filled(self, blocks: Sequence[Node], room: float) -> list[list[Node]]:
        """Group blocks into runs that fit `room`. A line or two stays with what it introduces or follows."""
        runs: list[list[Node]] = [[]]
        parts = [part for block in blocks for part in self._parts(block, room)]
        for index, part in enumerate(parts):
            used, left = _total(runs[-1]), _total(parts[index:])
            if used + _height(part) > room and used > 3 and left > 3:
                carried = [runs[-1].pop()] if _introduces(runs[-1][-1], part) and len(runs[-1]) > 1 else []
                runs.append(carried)
            runs[-1].append(part)
        return runs

    def _parts(self, node: Node, room: float) -> Sequence[Node]:
        """Split a block that is too tall for any slide into several blocks of the same kind."""
        if _height(node) <= room + 3:
            return [node]
        match node:
            case Cell():
                runs = self._filled(shown(node), room)
                return [replace(node, outputs=tuple(run)) for run in runs]  # type: ignore[arg-type]
            case n.Listing():
                return [
                    replace(node, source="\n".join(run)) for run in _shares(node.source.split("\n"), node)
                ]
            case Printed():
                return [Printed("\n".join(run)) for run in _shares(node.text.split("\n"), node)]
            case Table():
                return self._placed(
                    node, [replace(node, rows=tuple(run)) for run in _shares(node.rows, node)]
                )
            case n.Box() if self.edition[node].name and node.kind not in ("figure", "table"):
                runs = self._filled(list(briefly(node.children)), room - 1)
                return self._placed(node, [replace(node, children=tuple(run)) for run in runs])
            case n.ItemList() if node.style != "@":
                lists, start = [], node.start
                for run in self._filled(node.children, room):
                    lists.append(replace(node, children=tuple(run), start=start))
                    start += len(run)
                return self._placed(node, lists)
        return [node]

    def _placed(self, whole: Node, parts: Sequence[Node]) -> Sequence[Node]:
        """Give each part the number and name of the whole, and give the first part its anchor."""
        place = self.edition[whole]
        for index, part in enumerate(parts):
            self.edition.numbering.add(replace(place, node=part, anchor="" if index else place.anchor))
        return parts


def _joined(slides: Iterable[Slide]) -> list[Slide]:
    """Join neighbouring slides that hold short parts of one kind."""
    joined: list[Slide] = []
    for slide in slides:
        is_more = slide.continued and slide.kind and joined and joined[-1].kind == slide.kind
        if is_more and _total([*joined[-1].blocks, *slide.blocks]) <= _SPARSE + 2:
            joined[-1].blocks += slide.blocks
        else:
            joined.append(slide)
    return joined


def _shares(lines: Sequence[Line], whole: Node) -> list[Sequence[Line]]:
    size = ceil(len(lines) / ceil(_height(whole) / (_ROOM + 3)))
    return [lines[start : start + size] for start in range(0, len(lines), size)]


def _introduces(node: Node, following: Node) -> bool:
    match node:
        case n.Paragraph() if isinstance(following, Cell) and _height(node) < 1.5:
            return True
        case n.Paragraph(children=[*_, n.Text() as last]):
            return not last.text.rstrip().endswith((".", "?", "!")) and _height(node) < 3
    return isinstance(node, n.Heading)


def _total(nodes: Iterable[Node]) -> float:
    return sum(map(_height, nodes))


def _height(node: Node) -> float:
    match node:
        case n.Paragraph() | n.Heading() | n.Term() | n.LineBlock() | n.HtmlBlock():
            return _height_of_words(node)
        case Cell():
            return _total(
                part for part in shown(node) if not (node.fold and isinstance(part, n.Listing))
            ) or (1.0 if shown(node) else 0)
        case n.Listing():
            return 0.75 * node.source.count("\n") + 1.5
        case Printed() | Message() | Html():
            return min(0.7 * node.text.strip().count("\n") + 1.3, _ROOM if isinstance(node, Html) else 1e9)
        case Table():
            return len(node.rows) + 2 + bool(node.caption)
        case n.TypedTable():
            return len(node.children) + 1 + bool(node.caption)
        case Figure():
            return _FIGURE + bool(node.caption)
        case n.Box(kind="columns" | "tabset"):
            return max(map(_height, node.children), default=0) + 1
        case n.Box() if node.attributes.values.get("layout-ncol", "").isdigit():
            return _total(node.children) / max(int(node.attributes.values["layout-ncol"]), 1)
        case n.Box():
            return _total(node.children) + 1
        case n.PartEdge() | n.Definitions():
            return 0
    return _total(node.inside()) if node.branches else 1


def _height_of_words(block: Node) -> float:
    lines = letters = 0.0
    for node in walk(block.inside()):
        match node:
            case n.Math(display=True):
                lines += 1.7 + node.tex.count(r"\\") + 0.6 * (r"\frac" in node.tex or r"\sum" in node.tex)
            case n.Math():
                letters += len(node.tex) / 3
            case n.Text() | n.InlineCode():
                letters += len(node.text.strip())
            case n.LineBreak():
                lines += 1
            case Figure():
                lines += _FIGURE
            case n.Definitions():
                pass
            case _:
                letters += 5
    return lines + (ceil(letters / _LINE) + 0.3 if letters else 0)
