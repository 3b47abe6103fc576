"""Shorten the SVG that R writes through Cairo, in which letters and points take most of the bytes."""

import re
from itertools import count

_GLYPH = re.compile(
    r'<(?P<tag>symbol|g) (?:overflow="visible" )?id="(?P<name>glyph[-\d]+)">\s*'
    r'<path (?:style="stroke:none;" )?d="(?P<path>[MLCZ\d\s.-]*)"/>\s*</(?P=tag)>'
)
_GLYPH_NAME = re.compile(r'(?:(?<=id=")|(?<=href="#))glyph[-\d]+(?=")')
_UNSEEN = 0.04  # points; a curve may move this far, which is less than rounding moves it
# Older versions of Cairo write one `style`, and newer ones an attribute for each property.
_PAINT = re.compile(r'(?<=<path)(?: (?:fill|stroke)[-a-z]*="[^"]*")+(?= d=)')
# A small point is two arcs, from its right end round to its left and back.
_POINT = re.compile(
    r'<path (?P<style>style="[^"]*") d="M (?P<right>[-\d.]+) (?P<y>\S+) '
    r"C (?P=right) (?P<low>\S+) (?P<left>[-\d.]+) (?P=low) "
    r'(?P=left) (?P=y) C (?P=left) (?P<high>\S+) (?P=right) (?P=high) (?P=right) (?P=y) "/>\s*'
)
_WIDEST_POINT = 6
_LIKE_CIRCLES = re.compile(r'<circle (style="[^"]*" r="[^"]*") [^<>]*>(?:<circle \1 [^<>]*>){4,}')


def shortened(svg: str) -> str:
    svg = _GLYPH.sub(_glyph, svg)
    numbers: dict[str, int] = {}
    svg = _GLYPH_NAME.sub(lambda name: f"g{numbers.setdefault(name[0], len(numbers))}", svg)
    svg = _POINT.sub(_circle, _PAINT.sub(_as_style, svg))
    markers = count()
    return _LIKE_CIRCLES.sub(lambda circles: _as_markers(circles, f"p{next(markers)}"), svg)


def _glyph(found: re.Match[str]) -> str:
    """Rewrite a letter's outline in whole tenths of a point, each from where the pen last stood."""
    pen = start = 0j
    written, previous = "", ""
    for command, numbers in re.findall(r"([MLCZ])([^MLCZ]*)", re.sub(r"M[^MLCZ]*$", "", found["path"])):
        places = [complex(float(x), float(y)) for x, y in re.findall(r"(\S+) (\S+)", numbers)]
        if command == "C":
            command, places = _simplest(pen, *places)
        steps = [_tenths(place) - _tenths(pen) for place in places]
        written += " " if command == previous and command in "LQC" else command.lower()
        written += " ".join(f"{step.real:.0f} {step.imag:.0f}" for step in steps)
        pen = places[-1] if places else start
        start, previous = pen if command == "M" else start, command
    return f'<path id="{found["name"]}" transform="scale(.1)" d="{written}"/>'


def _tenths(place: complex) -> complex:
    return complex(round(10 * place.real), round(10 * place.imag))


def _simplest(start: complex, first: complex, second: complex, end: complex) -> tuple[str, list[complex]]:
    """Cairo writes every curve as a cubic, though most in a font are quadratic, and many all but straight."""
    if abs(end - start + 3 * (first - second)) > 20 * _UNSEEN:  # a quadratic is within a twentieth of this
        return "C", [first, second, end]
    control, chord = (3 * (first + second) - start - end) / 4, end - start
    if chord and abs(((control - start) / chord).imag) * abs(chord) / 2 < _UNSEEN:
        return "L", [end]
    return "Q", [control, end]


def _as_style(attributes: re.Match[str]) -> str:
    return ' style="{}"'.format(re.sub(r' ([-a-z]+)="([^"]*)"', r"\1:\2;", attributes[0]))


def _circle(point: re.Match[str]) -> str:
    right, left = float(point["right"]), float(point["left"])
    if not 0 < right - left < _WIDEST_POINT:
        return point[0]
    radius, x, y = (right - left) / 2, (left + right) / 2, float(point["y"])
    return f'<circle {point["style"]} r="{radius:.2f}" cx="{x:.1f}" cy="{y:.1f}"/>'


def _as_markers(circles: re.Match[str], name: str) -> str:
    """Write circles that are alike as one, which marks each corner of an invisible line."""
    centres = " ".join(map(",".join, re.findall(r'cx="([^"]*)" cy="([^"]*)"', circles[0])))
    uses = " ".join(f'marker-{corner}="url(#{name})"' for corner in ("start", "mid", "end"))
    return (
        f'<marker id="{name}" markerUnits="userSpaceOnUse" overflow="visible"><circle {circles[1]}/></marker>'
        f'<polyline fill="none" {uses} points="{centres}"/>'
    )
