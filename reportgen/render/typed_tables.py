"""Tables typed in any of pandoc's four styles → the rows of a pipe table."""

import re
from collections.abc import Sequence

_PIPE_RULE = re.compile(r"(?=.*\|) *\|? *:?-+:? *([|+] *:?-+:? *)*\|? *")
_GRID_RULE = re.compile(r" *\+(:?[-=]+:?\+)+ *")
_COLUMN_RULE = re.compile(r" *-{2,}( +-{2,})+ *")
_FULL_RULE = re.compile(r" *-{3,} *")

Table = tuple[list[str], int]


def read_table(lines: Sequence[str], start: int) -> Table | None:
    """The pipe table for the table that starts at that line, if one does, and the line after its last."""
    if start + 1 >= len(lines):
        return None
    first, second = lines[start], lines[start + 1]
    if _GRID_RULE.fullmatch(first):
        return _grid(lines, start)
    if "|" in first and _PIPE_RULE.fullmatch(second):
        end = _run(lines, start, "|")
        return [first.strip(), second.strip().replace("+", "|"), *map(str.strip, lines[start + 2 : end])], end
    if _COLUMN_RULE.fullmatch(second):
        end = _run(lines, start)
        rows = [[line] for line in lines[start + 2 : end] if line.strip("- ")]
        return _by_columns([first], second, rows), end
    if _FULL_RULE.fullmatch(first):
        return _multiline(lines, start)
    return None


def _run(lines: Sequence[str], start: int, holding: str = "") -> int:
    """Where the run of lines that are not blank, and hold that text, ends."""
    ends = (i for i in range(start, len(lines)) if not lines[i].strip() or holding not in lines[i])
    return next(ends, len(lines))


def _multiline(lines: Sequence[str], start: int) -> Table | None:
    rule = next((i for i in range(start + 2, _run(lines, start)) if _COLUMN_RULE.fullmatch(lines[i])), None)
    if rule is None:
        return None
    rows: list[list[str]] = [[]]
    for index in range(rule + 1, len(lines)):
        if _FULL_RULE.fullmatch(lines[index]):
            return _by_columns(lines[start + 1 : rule], lines[rule], list(filter(None, rows))), index + 1
        if lines[index].strip():
            rows[-1].append(lines[index])
        else:
            rows.append([])
    return None


def _by_columns(header: Sequence[str], rule: str, rows: list[list[str]]) -> list[str]:
    spans = [dashes.span() for dashes in re.finditer("-+", rule)]
    cuts = [0, *(left for left, _ in spans[1:]), None]

    def cells(line: str) -> list[str]:
        # Wide gaps are the surer guide, since a lifted formula has changed its line's length.
        by_gaps = re.split(" {2,}", line.strip())
        return (
            by_gaps
            if len(by_gaps) == len(spans)
            else [line[cuts[i] : cuts[i + 1]] for i in range(len(spans))]
        )

    # A heading's place over its dashes gives the alignment.
    indented = [not header[0][left : left + 1].strip() for left, _ in spans]
    short = [not header[0][right - 1 : right].strip() for _, right in spans]
    rules = ["---" if not i else ":-:" if s else "--:" for i, s in zip(indented, short, strict=True)]
    head, *body = (_joined([cells(line) for line in row]) for row in [header, *rows])
    return [head, _joined([rules]), *body]


def _grid(lines: Sequence[str], start: int) -> Table | None:
    end = start
    while end < len(lines) and lines[end].lstrip().startswith(("+", "|")):
        end += 1
    rows: list[list[list[str]]] = []
    for line in lines[start:end]:
        if _GRID_RULE.fullmatch(line):
            rows.append([])
        else:
            rows[-1].append(line.strip()[1:-1].split("|"))
    head_rule = next((line for line in lines[start:end] if "+=" in line or "+:=" in line), None)
    rules = (head_rule or lines[start]).strip()[1:-1].replace("=", "-").split("+")
    if not rows[0] or any(len(cells) != len(rules) for row in rows for cells in row):
        return None
    body = [_joined(row) for row in rows if row]
    return [body.pop(0) if head_rule else _joined([[""] * len(rules)]), _joined([rules]), *body], end


def _joined(lines: list[list[str]]) -> str:
    """One row of a pipe table, from the cells of each of its lines."""
    cells = (" ".join(" ".join(column).split()).replace("|", r"\|") for column in zip(*lines, strict=True))
    return f"| {' | '.join(cells)} |"
