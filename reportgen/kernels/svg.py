"""Make the SVG that matplotlib or R wrote small, and the same whatever was drawn before it."""

import re
from collections import Counter


def compact(svg: str) -> bytes:
    svg = svg[svg.index("<svg") :]
    svg = re.sub(r' (?:d|x|y)="[^"]*"|rgb\([^)]*\)', _shortened, svg)
    svg = re.sub(r'<g id="(?:[\w.]+_|surface)\d+"(?=[ >])', lambda group: _unnamed(group[0], svg), svg)
    svg = re.sub(r">\s+<", "><", svg)
    return _with_classes(_renumbered(svg)).encode()


def _shortened(numbers: re.Match[str]) -> str:
    """To a hundredth of a point, and without spaces around a path's commands."""
    return re.sub(r"\s*([MLQCZz])\s*", r"\1", re.sub(r"(\.\d\d)\d+", r"\1", numbers[0]))


def _unnamed(group: str, svg: str) -> str:
    name = group.split('"')[1]
    return group if name.startswith("surface") and f'#{name}"' in svg else "<g"


def _renumbered(svg: str) -> str:
    """Cairo numbers its images from the start of the process."""
    numbers: dict[str, int] = {}
    pattern = r'(?:(?<=id=")|(?<=#))(?:surface|image|source-|compositing-group-)\d+(?=[")])'
    return re.sub(pattern, lambda name: f"i{numbers.setdefault(name[0], len(numbers))}", svg)


def _with_classes(svg: str) -> str:
    """A style that many marks share is written once."""
    counts = Counter(re.findall(r' style="([^"]*)"', svg))
    classes = {style: f"s{i}" for i, (style, count) in enumerate(counts.items()) if count > 2}
    sheet = "".join(f".{name}{{{style}}}" for style, name in classes.items())
    svg = re.sub(r' style="([^"]*)"', lambda m: f' class="{classes[m[1]]}"' if m[1] in classes else m[0], svg)
    return svg.replace(">", f"><style>{sheet}</style>", 1)
