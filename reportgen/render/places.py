"""What numbering finds out about the nodes of a report."""

from dataclasses import dataclass

from reportgen.errors import Location
from reportgen.render.math.formula import TexFormula
from reportgen.report import Node


@dataclass(frozen=True)
class Target:
    """What a reference points at."""

    name: str  # "Figure 2"
    number: str
    anchor: str


@dataclass(eq=False)
class Place:
    """All about a node that depends on where it stands."""

    node: Node
    where: Location
    label: str | None = None
    solution: bool = False  # whether it is a solution or stands in one
    number: str = ""
    name: str = ""  # "Figure 2", "Exercise C.1", "Note"; for a reference, what it reads
    anchor: str = ""
    page: str = ""  # for a reference to another page, that page's stem
    level: int = 0  # of a heading; the top level is 1
    formula: TexFormula | None = None
    mathml: str = ""

    @property
    def is_display(self) -> bool:
        """Whether it is a formula on lines of its own."""
        if not (self.formula and self.mathml):
            return False
        return getattr(self.node, "display", False) or bool(self.formula.tag)


class Places:
    """The `Place` of each node.

    It looks nodes up by identity, since equal nodes may stand in different places.
    """

    def __init__(self) -> None:
        self.order: list[Place] = []  # as a reader meets them
        self.examples: dict[str, str] = {}  # the number of each labelled `(@example)`
        self._by_identity: dict[int, Place] = {}

    def add(self, place: Place) -> Place:
        self._by_identity[id(place.node)] = place
        return place

    def __getitem__(self, node: Node) -> Place:
        return self._by_identity[id(node)]

    def __contains__(self, node: Node) -> bool:
        return id(node) in self._by_identity

    def mention(self, name: str) -> str:
        return self.examples.get(name, f"@{name}")
