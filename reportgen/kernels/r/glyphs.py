"""Shorten the outlines in which Cairo draws letters, since they are most of the bytes of an R figure."""

import re

_OUTLINE = re.compile(r'(id="glyph[-\d]+">\s*<path [^<>]*?)(?<= )d="([MLCZ\d\s.-]*)"')
_NAME = re.compile(r'(?:(?<=id=")|(?<=href="#))glyph[-\d]+(?=")')


def with_small_glyphs(svg: str) -> str:
    svg = _OUTLINE.sub(lambda found: f'{found[1]}transform="scale(.1)" d="{_in_steps(found[2])}"', svg)
    numbers: dict[str, int] = {}
    return _NAME.sub(lambda name: f"g{numbers.setdefault(name[0], len(numbers))}", svg)


def _in_steps(path: str) -> str:
    """Rewrite a path in whole tenths of a point, each from where the pen last stood."""
    pen = start = [0, 0]
    written, previous = "", ""
    for command, numbers in re.findall(r"([MLCZ])([^MLCZ]*)", re.sub(r"M[^MLCZ]*$", "", path)):
        places = [round(10 * float(number)) for number in numbers.split()]
        steps = " ".join(str(place - pen[i % 2]) for i, place in enumerate(places))
        written += (" " if command == previous and command in "LC" else command.lower()) + steps
        pen = places[-2:] or start
        start, previous = pen if command == "M" else start, command
    return written
