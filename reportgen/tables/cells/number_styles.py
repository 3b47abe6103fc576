"""Numbers as people write them: decimal commas, thousands separators, signs of currency and percent."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from reportgen.errors import ReportError

MISSING = ("", "NA")
# Spreadsheets and libraries write these, and nobody means one as a label.
MISSING_BY_MACHINE = (
    "#N/A",
    "#DIV/0!",
    "#VALUE!",
    "#REF!",
    "#NUM!",
    "#NAME?",
    "#NULL!",
    "NaN",
    "nan",
    "<NA>",
)
MISSING_NUMBERS = ("?", ".", "*", "N/A", "n/a", "na", *MISSING_BY_MACHINE)

_UNITS = "%$€£¥"
_GAPS = " \u00a0\u202f\u2009'’"
_MINUSES = "−–"
_UNIT = f"[{_UNITS}]"
_WRITTEN_NUMBER = re.compile(
    rf"([-+{_MINUSES}]?)(?:{_UNIT}\s?([-{_MINUSES}]?))?([\d.,{_GAPS}]*?[\d.])([eE][-+{_MINUSES}]?\d+)?(?:\s?{_UNIT})?"
)


def _grammar(point: str, group: str) -> re.Pattern[str]:
    whole = rf"[0-9]+|[1-9][0-9]{{0,2}}(?:[{group}][0-9]{{2,3}})*[{group}][0-9]{{3}}"
    return re.compile(rf"(?:{whole})(?:[{point}][0-9]*)?|[{point}][0-9]+")


_WITH_POINT, _WITH_COMMA = _grammar(".", "," + _GAPS), _grammar(",", "." + _GAPS)
PLAIN = re.compile(r"[-+]?(?:(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?|Inf|inf)")


def _digits(text: str) -> str | None:
    """The digits and marks of a number, without sign, exponent and unit; None if `text` is no number."""
    match = _WRITTEN_NUMBER.fullmatch(text) if len(text) < 400 else None
    if not match or (match[1] and match[2]):
        return None
    return match[3] if _WITH_POINT.fullmatch(match[3]) or _WITH_COMMA.fullmatch(match[3]) else None


def looks_numeric(text: str) -> bool:
    return bool(PLAIN.fullmatch(text) or _digits(text))


def is_word(text: str) -> bool:
    return text not in MISSING and text not in MISSING_NUMBERS and not looks_numeric(text)


def mostly_numbers(cells: Collection[str]) -> bool:
    return sum(map(looks_numeric, cells)) > sum(map(is_word, cells))


def decimal_marks(cells: Iterable[str]) -> set[str]:
    """The decimal marks that `cells` prove: 1,5 and 1.234,5 prove a comma, and 1,234 proves nothing."""
    numbers = [digits for cell in cells if (digits := _digits(cell))]
    rivals = {".": _WITH_COMMA, ",": _WITH_POINT}
    return {mark for mark, rival in rivals.items() if not all(map(rival.fullmatch, numbers))}


def decimal_mark(cells: Iterable[str]) -> str | None:
    """The one decimal mark that `cells` prove, if there is just one."""
    marks = decimal_marks(cells)
    return marks.pop() if len(marks) == 1 else None


def refuse_lone_points(cells: Collection[str]) -> None:
    """Refuse a point that could be either mark.

    Where decimal commas are likely, 12.351 with nothing to prove either mark is as ambiguous as 12,351.
    """
    example = next((cell for cell in cells if "." in cell and looks_numeric(cell)), None)
    if example and not decimal_marks(cells):
        raise ReportError(
            f"the point of {example} could be a decimal mark or a thousands separator",
            'Set the data key `decimal: "."` for a decimal mark, or `decimal: ","` for thousands.',
        )


def mixes_points_and_hundreds(cells: Collection[str]) -> bool:
    """Whether a column is like 1.018 beside 430, which a thousands separator would explain."""
    return any("." in cell for cell in cells) and any(
        re.fullmatch("-?[1-9][0-9]{1,2}", cell) for cell in cells
    )


@dataclass(frozen=True)
class NumberStyle:
    """How to make a column's numbers plain: delete the characters `drop`, then make the `swaps`."""

    drop: str = ""
    swaps: tuple[tuple[str, str], ...] = ()

    def plain(self, text: str) -> str:
        for old, new in (*((character, "") for character in self.drop), *self.swaps):
            text = text.replace(old, new)
        return text


def style_of(column: str, cells: Collection[str], decimal: str | None) -> NumberStyle:
    """The notation of a column of numbers. `decimal` is the mark in the rest of the file, if known."""
    dressed = [cell for cell in cells if not PLAIN.fullmatch(cell) and _digits(cell)]
    if not dressed and decimal != ",":
        return NumberStyle()
    numbers = [cell for cell in cells if looks_numeric(cell)]
    used = set("".join(numbers))
    _check_units(column, numbers, used)
    marks = decimal_marks(numbers)
    doubtful = next((cell for cell in numbers if set(cell) & {",", "."} and not decimal_marks([cell])), None)
    if len(marks) == 2:
        # A slip such as 2,5 among 1.5 and 3.5 is clear, unless either mark may also group thousands.
        grouped = (cell for cell in numbers if cell.count(",") + cell.count(".") > 1)
        if example := doubtful or next(grouped, None):
            raise ReportError(
                f"column '{column}' has both decimal points and decimal commas, so {example} is ambiguous",
                "Use one decimal mark throughout the column.",
            )
        group = ""
    elif mark := next(iter(marks), decimal):
        group = "," if mark == "." else "."
    elif "," in used:
        raise ReportError(
            f"in column '{column}', the comma of {next(cell for cell in numbers if ',' in cell)} "
            "could be a decimal mark or a thousands separator",
            'Set the data key `decimal: ","` for a decimal mark, or `decimal: "."` for thousands.',
        )
    else:
        group = ""
    swaps = [(minus, "-") for minus in _MINUSES] + [(",", ".")] * (group != ",")
    return NumberStyle(
        "".join(character for character in _UNITS + _GAPS + group if character in used),
        tuple(swap for swap in swaps if swap[0] in used),
    )


def _check_units(column: str, numbers: Collection[str], used: set[str]) -> None:
    """Refuse $5 beside €5, and 5% beside 0.05: dropping the signs would put them on one scale."""
    units = [unit for unit in _UNITS if unit in used]
    if len(units) < 2 and units != ["%"]:
        return
    first = next(cell for cell in numbers if units[0] in cell)
    if other := next((cell for cell in numbers if units[0] not in cell and cell.strip("0.,")), None):
        raise ReportError(
            f"column '{column}' mixes units, as in {first} and {other}", "Write all its values in one unit."
        )
