"""What a reader sees of a cell."""

from reportgen.markup.nodes import Listing
from reportgen.phrases import Phrases
from reportgen.report import Cell, Code, Gap, Node, Table


def shown(cell: Cell) -> list[Node]:
    """Code with no output in between is one listing, and so is all the code of a lesson's figure."""
    found: list[Node] = []
    outputs = list(cell.outputs)
    if cell.holds == "figure-code":
        outputs.sort(key=lambda output: not isinstance(output, Code))
    for output in outputs:
        if not isinstance(output, Code | Gap):
            found.append(output)
        elif isinstance(output, Code) and output.shown and output.source.strip():
            source = output.source.removesuffix("\n")
            if found and isinstance(last := found[-1], Listing) and last.language == output.language:
                found[-1] = Listing(output.language, f"{last.source}\n{source}", cell.where)
            else:
                found.append(Listing(output.language, source.lstrip("\n"), cell.where))
    return found


def fold_summary(cell: Cell, say: Phrases) -> str:
    return cell.summary or say(cell.holds)


def table_note(table: Table, say: Phrases) -> str:
    """Says what was left out of a long or wide table."""
    parts = [
        say(key, shown=counts[0], all=f"{counts[1]:,}".replace(",", say("thousands")))
        for key, counts in (("some-rows", table.rows_shown), ("some-columns", table.columns_shown))
        if counts
    ]
    if parts:
        return say("showing", part=f" {say('and')} ".join(parts))
    return "" if table.rows else say("no-rows")
