"""Long argument lists in generated code."""

from collections.abc import Sequence

WIDTH = 84


def wrapped(opening: str, items: Sequence[str], closing: str, *, fill: bool = False) -> str:
    """Items between brackets, on one line if they fit.

    Otherwise each gets a line or, with `fill`, each line gets as many as fit. Both Python and R can read the
    result.
    """
    line = opening + ", ".join(items) + closing
    if len(line) <= WIDTH:
        return line
    lines: list[str] = []
    for item in items:
        if fill and lines and len(lines[-1]) + len(item) + 3 <= WIDTH:
            lines[-1] += f", {item}"
        else:
            lines.append(f"    {item}")
    return "\n".join([opening, ",\n".join(lines), closing])
