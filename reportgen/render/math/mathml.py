"""Turns plain LaTeX into MathML that browsers set well."""

import re
import unicodedata
from functools import lru_cache
from html import escape
from xml.etree.ElementTree import Element, fromstring, tostring

from math_core import LatexError, LatexToMathML

from reportgen.errors import Location, ReportError, suggest

# A formula with more characters than this may not fit a phone.
LONG = 20

_START = Location("", 1)  # of a formula, until `to_mathml` puts its error in the document
_CONVERTER = LatexToMathML(fancy_error=False, allow_unreliable_rendering=True)
# In text, the converter drops a space that follows an escaped sign.
_SIGN_AND_SPACE = re.compile(r"\\\\|(\\[%&$#_}])(?=\s)")
# MathJax takes any colour of CSS, and the converter only LaTeX's, so these pass through it as numbers.
_CSS_COLOUR = re.compile(r"(\\color)\s*\{(#[0-9a-fA-F]{3,8}|[a-z]+(?:!\d+(?:![a-z]+)?)?)\}")
_ROW_TAG = re.compile(r"\\tag\{([^{}]*)\}")
_TAG = re.compile("<[^>]*>")
_INVISIBLE = re.compile("[\u2061-\u2064\ufe00\ufe01]")
_NEEDS_MENDING = re.compile('<msqrt|accent(?:under)?="true"|minsize|</mo></msu|</mo><mtext')
_SCRIPTS = ("msub", "msup", "msubsup")
# Browsers misplace a combining character that stands alone, so each gives way to one with a width of its own.
_SPACING_ACCENTS = {
    "mover": {"\u0302": "ˆ", "\u0332": "‾", "\u20d7": "→", "~": "˜"},
    "munder": {"\u0332": "_"},
}
_RELATIONS = frozenset("=≈≠≤≥<>∼≡∝⇒⟹⇔⟺→")
_COMMON_COMMANDS = """
    alpha beta gamma delta epsilon varepsilon theta lambda mu rho sigma tau phi chi omega Sigma
    frac sqrt sum prod int hat widehat bar overline underline tilde mathbf boldsymbol mathrm mathbb mathcal
    text operatorname left right cdot cdots ldots vdots times approx sim leq geq neq infty partial quad
"""


def to_mathml(tex: str, display: bool, where: Location) -> str:
    """Convert a formula.

    A long one gets the class `parts`, and is grouped so that the style sheet can wrap it.
    """
    try:
        return _converted(tex, display)
    except ReportError as error:
        error.where = where.below(error.where.line - _START.line) if error.where else where
        raise


@lru_cache(4096)  # a page repeats its symbols, and a rebuild most of its formulas
def _converted(tex: str, display: bool) -> str:
    tex = _SIGN_AND_SPACE.sub(lambda match: match[0] + "{}" * bool(match[1]), tex)
    if control := re.search("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]", tex):
        fix = "Double quotes turn \\b and \\f into such. Use single quotes in YAML, r'…' in Python."
        raise ReportError(f"this formula holds the control character {control[0]!r}", fix)
    tags = _ROW_TAG.findall(tex)
    tex = _ROW_TAG.sub(r"\\tag{TAG}", tex)  # the converter takes only ASCII there
    colours = [match[2] for match in _CSS_COLOUR.finditer(tex)]
    tex = _CSS_COLOUR.sub(lambda match: f"{match[1]}[RGB]{{1,2,{colours.index(match[2])}}}", tex)
    try:
        mathml = _CONVERTER.convert_with_local_state(tex, displaystyle=display)
    except LatexError as error:
        raise _explained(str(error), tex) from None
    mathml = mathml.replace("&ApplyFunction;", "\u2061")
    for index, colour in enumerate(colours):
        mathml = mathml.replace(f"color:#0102{index:02X}", f"color:{_css_colour(colour)}")
    for tag in tags:
        mathml = mathml.replace("(TAG)", f"({escape(tag)})", 1)
    is_long = len(characters(mathml)) > LONG
    if not is_long and not _NEEDS_MENDING.search(mathml):
        return mathml
    math = fromstring(mathml)
    for element in math.iter():
        _mend(element)
    if is_long:
        _group(math)
    for row in math.iter("mrow"):
        if [child.tag for child in row] in (["mtext", "mo", "mtext"], ["mo", "mtext"]):
            row.append(
                Element("mi")
            )  # or a browser takes the row for one operator, and drops the sign's spaces
    return tostring(math, encoding="unicode")


def characters(mathml: str) -> str:
    """Return a formula's visible characters without underlines, still escaped as in HTML."""
    return _INVISIBLE.sub("", _TAG.sub("", mathml.replace("_</mo></munder>", "</mo>")))


def _css_colour(colour: str) -> str:
    """Convert a colour to CSS.

    In LaTeX, `red!30!blue` is 30% red and 70% blue, and `red!30` is mixed with white.
    """
    first, *mixed = colour.split("!")
    return f"color-mix(in srgb, {first} {mixed[0]}%, {[*mixed, 'white'][1]})" if mixed else first


def _explained(message: str, tex: str) -> ReportError:
    offset, _, cause = message.partition(": ")
    before, after = tex[: int(offset)], tex[int(offset) :]
    where = _START.below((before if after.strip() else before.rstrip()).count("\n"))
    if unknown := re.match(r'Unknown command "\\(.*)"', cause):
        near = suggest(unknown[1], _COMMON_COMMANDS.split())
        fix = near.replace("'", "'\\", 1) + " " if near.endswith("?") else ""
        fix += "A command of your own needs a \\newcommand, in `macros` or in an earlier formula."
        return ReportError(f"unknown LaTeX command \\{unknown[1]}", fix, where)
    excerpt = " ".join(f"{before[-30:]}{after[:20]}".split())
    return ReportError(
        f"bad LaTeX: {cause[0].lower()}{cause[1:].rstrip('.')}", f"Look near: {excerpt}", where
    )


def _mend(element: Element) -> None:
    """Adjust what browsers draw badly. Every element keeps its meaning, for screen readers and for Word."""
    if element.tag == "msqrt":  # or the sign hangs below the line when the letters under it are low
        element.append(Element("mspace", height="0.62em"))
    elif element.tag in _SCRIPTS:
        if element[0].get("minsize"):  # or Chromium drops the bracket of \bigr]^2 below the line
            bracket, element[0] = element[0], Element("mrow")
            element[0].append(bracket)
        for script in element[1:]:
            if script.tag == "mo" and script.text != "′":  # or WebKit spaces the star of t^* as a product
                script.attrib |= {"lspace": "0", "rspace": "0"}
    elif element.tag in _SPACING_ACCENTS and element.attrib and element[1].tag == "mo":
        base, accent = element
        is_vector = accent.text == "\u20d7"
        accent.text = _SPACING_ACCENTS[element.tag].get(accent.text or "", accent.text)
        if element.tag == "mover" and accent.text != "‾" and len(letter := "".join(base.itertext())) == 1:
            accent.attrib = {"stretchy": "false", "class": _accent_style(accent.text, letter)}
        elif is_vector:
            accent.set("stretchy", "true")
        elif accent.text in ("ˆ", "˜") and accent.get("stretchy") == "true":
            accent.set("class", "over-many")


def _accent_style(accent: str | None, letter: str) -> str:
    """Return the class that shifts an accent, since the top of a slanted letter is right of its centre."""
    name = unicodedata.name(letter, "")
    is_upright = "ITALIC" not in name and not name.startswith(("LATIN", "GREEK"))
    is_tall = "CAPITAL" in name or unicodedata.normalize("NFKC", letter) in "bdfhklβδζθλξϕψ"
    slant = "upright" if is_upright else "tall" if is_tall else "low"
    return f"over-{slant}" + " arrow" * (accent == "→")


def _group(row: Element, level: int = 0) -> None:
    """Gather a row's children into parts: between wide spaces, those at relations, and those at signs."""
    if level > 2:
        return
    parts: list[list[Element]] = [[]]
    depth = 0
    for child in row:
        base = child[0] if child.tag in _SCRIPTS else child
        base = base[0] if base.tag == "mrow" and len(base) == 1 else base
        sign = base.text if base.tag == "mo" else None
        if parts[-1] and depth <= 0 and _breaks_before(child, parts[-1][-1], level):
            parts.append([])
            if sign:
                child.set("form", "infix")  # or, first in its row, it would lose the space around it
        depth += (sign in ("(", "[", "{")) - (sign in (")", "]", "}"))
        parts[-1].append(child)
    if level == 1:  # a left-hand side stays with what it first equals
        parts[:2] = [[child for part in parts[:2] for child in part]]
    if len(parts) == 1:
        _group(row, level + 1)
        return
    row.set("class", "parts")
    row[:] = [Element("mrow") for _ in parts]
    for part, children in zip(row, parts, strict=True):
        part.extend(children)
        _group(part, level + 1)


def _breaks_before(element: Element, previous: Element, level: int) -> bool:
    if level == 0:
        return previous.tag == "mspace" and previous.get("width") in ("1em", "2em")
    if element.tag != "mo":  # of two matrices, the second can go below
        return level == 2 and all(side.find(".//mtable") is not None for side in (previous, element))
    is_binary = element.text in ("+", "−") and element.get("lspace") != "0"
    return element.text in _RELATIONS or (level == 2 and is_binary)
