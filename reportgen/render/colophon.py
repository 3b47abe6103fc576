"""What a report ends with: what was checked, and how to get what its code imports."""

import re

from reportgen.report import Cell, Code, Report, walk


def checks_to_show(report: Report) -> int:
    """How many checks the page says that it passed. The results file lists them one by one."""
    has_ticks = any(isinstance(node, Cell) and node.checked for node in walk(report.blocks))
    return len(set(report.checks)) if report.shows_checks and has_ticks else 0


def imports_reportgen(report: Report) -> bool:
    listings = (node.source for node in walk(report.blocks) if isinstance(node, Code) and node.shown)
    return any(re.search(r"^\s*(from|import) reportgen\b", code, re.MULTILINE) for code in listings)
