"""Users' names and values, written so that they stay text in Python, R and TeX."""

import math
import re
from datetime import datetime

_R_RESERVED = {
    "if", "else", "repeat", "while", "function", "for", "in", "next", "break", "TRUE", "FALSE", "NULL",
    "Inf", "NaN", "NA", "NA_integer_", "NA_real_", "NA_character_", "NA_complex_", "...",
}  # fmt: skip
_ESCAPES = {"\\": r"\\", "\n": r"\n", "\r": r"\r", "\t": r"\t"}

# MathJax reads few commands inside \text, so these are written between runs of it.
_TEX_SYMBOLS = {
    "\\": r"\backslash ", "{": r"\{", "}": r"\}", "$": r"\$", "%": r"\%", "&": r"\&", "#": r"\#", "_": r"\_",
    "|": r"\vert ", "<": r"\lt ", ">": r"\gt ", "~": r"\sim ",
}  # fmt: skip
_TEX_LOOKALIKES = str.maketrans({"^": "ˆ", "`": "ˋ"})


def _quoted(text: str, quote: str) -> str:
    """A literal that Python and R read alike."""

    def escaped(char: str) -> str:
        if char == quote:
            return "\\" + char
        if char in _ESCAPES:
            return _ESCAPES[char]
        # R allows no \u inside backticks.
        if char.isprintable() or quote == "`":
            return char
        return rf"\u{ord(char):04x}" if ord(char) <= 0xFFFF else rf"\U{ord(char):08x}"

    return quote + "".join(map(escaped, text)) + quote


def python_string(text: str) -> str:
    return _quoted(text, '"')


r_string = python_string


def r_name(name: str) -> str:
    """`name` as R code: in backticks unless it is syntactic."""
    shape = "".join("a" if char.isalpha() else char for char in name)
    if re.fullmatch(r"(a|\.(?![0-9]))[a0-9._]*", shape) and name not in _R_RESERVED:
        return name
    return _quoted(name, "`")


def r_number(x: float) -> str:
    """`x` as R deparses it: 15 significant digits, in whichever notation is shorter."""
    if math.isinf(x):
        return "Inf" if x > 0 else "-Inf"
    mantissa, exponent = f"{x + 0.0:.14e}".split("e")
    mantissa = mantissa.rstrip("0").rstrip(".")
    decimals = len(mantissa.partition(".")[2]) - int(exponent)
    return min(f"{x + 0.0:.{max(decimals, 0)}f}", f"{mantissa}e{exponent}", key=len)


def level_text(level: object) -> str:
    """A factor's level as R prints it."""
    if isinstance(level, bool):
        return str(level).upper()
    if isinstance(level, datetime):
        return str(level).removesuffix(" 00:00:00")
    return r_number(level) if isinstance(level, float) else str(level)


def tex_text(text: str) -> str:
    r"""What to put inside `\text{…}` to show `text` as it is."""
    plain = "".join(char if char.isprintable() else " " for char in text).translate(_TEX_LOOKALIKES)
    return "".join(rf"}}{{{_TEX_SYMBOLS[char]}}}\text{{" if char in _TEX_SYMBOLS else char for char in plain)
