import math
import re
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest

from reportgen.lessons.writing.symbols import Glossary, uses_in

# These need no definition: indices, the names of statistics, and Euler's number.
PLAIN_LETTERS = {*"ijtFze", r"\vv0", r"\vv1", r"\chi", r"\pi"}
GREEK = (
    "alpha beta gamma delta varepsilon zeta eta theta kappa lambda mu nu xi rho sigma tau phi psi omega ell"
)
LETTER = re.compile(
    rf"[A-Za-z]|\\(hat|bar|tilde|vv|mm|mathrm).+|\\({GREEK.replace(' ', '|')})", re.IGNORECASE
)
NUMBER = re.compile(r"(-?\d+(?:\.(\d+))?)(?:\\times10\^\{(-?\d+)\})?")


@pytest.fixture
def cars(make, root):
    table = pd.read_csv(root / "data/mtcars.csv", index_col=0)
    extra = {
        "holes": table.wt.mask(np.arange(32) % 9 == 2),
        "exact": 1 + 2 * table.wt - 0.25 * table.hp,
        "same": 3.7,
        "year": 1990 + np.arange(32) * 7 % 31,
        "big": 1e12 + table.mpg,
        "fat %": table.mpg,
        "R&D": table.wt,
        "$10-$20": table.hp,
        "class": table.qsec,
        "<blink>": table.gear.map({3: "a_b *c*", 4: r"$\bad$", 5: "<script>"}),
    }
    table.assign(**extra).to_csv("cars.csv")
    return "cars.csv"


def evaluate(tex):
    """The value of a formula that holds only numbers, or None."""
    code = re.sub(r"\\(left|right|bigl|bigr|Bigl|Bigr|,|;)|\s", "", tex).replace("[", "(").replace("]", ")")
    code = re.sub(NUMBER.pattern[:-1], lambda m: f"{m[1]}E{m[3]}", code)
    for old, new in {
        r"\times": "*",
        r"\cdot": "*",
        r"\%": "/100",
        "e^{": r"\exp{",
        "^": "**",
        r"\ln": r"\log",
    }.items():
        code = code.replace(old, new)
    code = re.sub(r"\\[dt]?frac", "@", code)
    while "{" in code:
        simpler = re.sub(r"@\{([^{}]*)\}\{([^{}]*)\}", r"((\1)/(\2))", code)
        simpler = re.sub(r"(?<![@}])\{([^{}]*)\}", r"(\1)", simpler)
        if simpler == code:
            return None
        code = simpler
    code = re.sub(r"(?<=[\d)])(?=[(\\])|(?<=\))(?=\d)", "*", code)
    code = re.sub(r"\\(sqrt|exp|log)([\d.]+)", r"\\\1(\2)", code)
    if not re.fullmatch(r"(\\(sqrt|exp|log)|[-+*/().\dE])+", code):
        return None
    try:
        return eval(code.replace("\\", "math."), {"math": math})
    except SyntaxError:
        return None


def assert_arithmetic_comes_out(markdown):
    for display, inline in re.findall(r"(?s)\$\$(.+?)\$\$|\$(.+?)\$", re.sub(r"(`+).+?\1", "", markdown)):
        for equation in re.split(r"\\qquad|\\quad|\\\\|\\end\{\w+\}", display or inline):
            sides = re.split(r"=|\\approx", equation.replace("&", "").strip().rstrip(".,;"))
            for left, right in pairwise(sides):
                result, redone = NUMBER.fullmatch(re.sub(r"\s", "", right)), evaluate(left)
                if result and redone is not None:
                    unit = 10.0 ** (int(result[3] or 0) - len(result[2] or ""))
                    assert abs(redone - evaluate(right)) <= 0.5001 * unit, f"{left} is {redone}, not {right}"


@pytest.fixture(autouse=True)
def referee(monkeypatch):
    """Holds the text of every lesson that a test builds to two rules.

    Each letter in a formula has a meaning, and arithmetic comes out when redone with the digits shown.
    """
    explained = Glossary.explained

    def refereed(glossary, markdown):
        for use in uses_in(markdown):
            letter = use.spellings[-1]
            known = letter in PLAIN_LETTERS or glossary.meanings.keys() & use.spellings
            assert known or not LETTER.fullmatch(letter), f"symbols.md.jinja lacks {use.spellings[0]}"
        assert_arithmetic_comes_out(markdown)
        return explained(glossary, markdown)

    monkeypatch.setattr(Glossary, "explained", refereed)
