"""Make the SVG that matplotlib or R wrote small, and the same whatever was drawn before it."""

import re
from collections import Counter

_COORDINATES = re.compile(r' (?:d|c?x|c?y)="[^"]*"|rgb\([^)]*\)')
_DECIMAL = re.compile(r"\d+\.\d+")
_SPARE_SPACE = re.compile(r"\s+(?=[MLQCZz-])|(?<=[MLQCZz])\s+")
# Matplotlib wraps each tick and each label in groups that say nothing.
_NEEDLESS_GROUP = re.compile(r"<g>((?:<[^<>]*/>|<text [^<>]*>[^<>]*</text>)+)</g>")


def compact(svg: str) -> bytes:
    svg = svg[svg.index("<svg") :].replace(" xlink:href=", " href=")
    svg = _COORDINATES.sub(_shortened, svg)
    svg = re.sub(r'<g id="(?:[\w.]+_|surface)\d+"(?=[ >])', lambda group: _unnamed(group[0], svg), svg)
    svg = re.sub(r">\s+<", "><", svg)
    svg = re.sub(r' transform="rotate\(-?0 [^)]*\)"', "", svg)
    while (bare := _NEEDLESS_GROUP.sub(r"\1", svg)) != svg:
        svg = bare
    return _with_classes(_renumbered(svg)).encode()


def _shortened(numbers: re.Match[str]) -> str:
    """Round coordinates to a tenth of a point, and drop the spaces that a path does not need."""
    rounded = _DECIMAL.sub(lambda x: f"{float(x[0]):.1f}".removesuffix(".0"), numbers[0])
    return _SPARE_SPACE.sub("", rounded) if rounded.startswith(" d=") else rounded


def _unnamed(group: str, svg: str) -> str:
    name = group.split('"')[1]
    return group if name.startswith("surface") and f'#{name}"' in svg else "<g"


def _renumbered(svg: str) -> str:
    """Rename IDs in order of use, since Cairo numbers its images from the start of the process."""
    numbers: dict[str, int] = {}
    pattern = r'(?:(?<=id=")|(?<=#))(?:(?:surface|image|source-|compositing-group-)\d+|m[\da-f]{10})(?=[")])'
    return re.sub(pattern, lambda name: f"i{numbers.setdefault(name[0], len(numbers))}", svg)


def _with_classes(svg: str) -> str:
    """Write a style that many marks share only once, as a class."""
    counts = Counter(re.findall(r' style="([^"]*)"', svg))
    classes = {style: f"s{i}" for i, (style, count) in enumerate(counts.items()) if count > 2}
    sheet = "".join(f".{name}{{{style}}}" for style, name in classes.items())
    svg = re.sub(r' style="([^"]*)"', lambda m: f' class="{classes[m[1]]}"' if m[1] in classes else m[0], svg)
    return svg.replace(">", f"><style>{sheet}</style>", 1)
