"""Heads a lesson's chunk with the imports that it uses, unless the code above it on the page has them."""

import re
from collections.abc import Container

from reportgen.lessons.page_state import ExecutedCode
from reportgen.runner.ownership import uses, without_comments

_USUAL = {
    "np": "import numpy as np",
    "pd": "import pandas as pd",
    "plt": "import matplotlib.pyplot as plt",
    "sm": "import statsmodels.api as sm",
    "smf": "import statsmodels.formula.api as smf",
    "stats": "from scipy import stats",
}
_IMPORT = re.compile(r"^(?:import [\w. ]+|from [\w.]+ import [\w, ]+|library\(\w+\))$\n?", re.MULTILINE)


def usual_imports(code: str, aliases: Container[str] = _USUAL) -> list[str]:
    """The lines that Python code needs for the usual short names of libraries."""
    code = without_comments(code)
    return [line for alias, line in _USUAL.items() if alias in aliases and uses(code, alias, r"\.\w")]


def _joined(lines: re.Match[str]) -> str:
    """Imports from one module, on one line."""
    return lines[1] + ", ".join(sorted(lines[0].replace(lines[1], "").split("\n")))


def imports_in(code: str) -> list[str]:
    """A line for each thing that the code imports."""
    lines = []
    for line in map(str.strip, _IMPORT.findall(code)):
        module, found, names = line.partition(" import ")
        lines += [f"{module}{found}{name}" for name in names.split(", ")]
    return lines


def with_imports(code: str, implied: list[str], done: ExecutedCode, seen: bool) -> str:
    """The code, headed by those of its own and the `implied` imports that are not done."""
    lines = dict.fromkeys([*implied, *imports_in(code)])
    head = "\n".join(line for line in lines if not done.has(line, seen))
    head = re.sub(r"^(from \S+ import ).*(?:\n\1.*)+", _joined, head, flags=re.M)
    body = re.sub(r"\n{3,}", "\n\n", _IMPORT.sub("", code)).strip("\n")
    return f"{head}\n\n{body}".strip("\n")
