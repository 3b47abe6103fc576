"""What a reader sees of a cell."""

from reportgen.markup.nodes import Listing
from reportgen.report import Cell, Code, Gap, Node


def shown(cell: Cell) -> list[Node]:
    """Code with no output in between is one listing."""
    found: list[Node] = []
    for output in cell.outputs:
        if not isinstance(output, Code | Gap):
            found.append(output)
        elif isinstance(output, Code) and output.shown and output.source.strip():
            source = output.source.removesuffix("\n")
            if found and isinstance(last := found[-1], Listing) and last.language == output.language:
                found[-1] = Listing(output.language, f"{last.source}\n{source}", cell.where)
            else:
                found.append(Listing(output.language, source.lstrip("\n"), cell.where))
    return found
