"""Formulas in the form that pandoc turns into Word's equations most faithfully.

That is LaTeX. But pandoc knows fewer commands than we do, so the other formulas go as the page's MathML.
"""

import re
from collections.abc import Iterable
from dataclasses import replace
from xml.etree import ElementTree

from reportgen.render.math.formula import TexFormula
from reportgen.render.pandoc.program import pandoc
from reportgen.render.places import Place

_SIGN = r"(?:[=<>]|\\(?:approx|sim|[lgn]eq?|equiv|times|cdot)\b)"
# Word reads these either way, and LibreOffice only so.
_FOR_LIBREOFFICE = {
    r"\\begin\{align(?:ed|\*)\}": r"\\begin{array}{rlllll}",
    r"\\end\{align(?:ed|\*)\}": r"\\end{array}",
    r"\\bar(?![a-zA-Z])": r"\\overline",
    r"(?<=[_^])(?:([*+-])|\{\s*([*+-])\s*\})": r"{\\text{\1\2}}",
    r"(?<=[_^{])\*(?=\s*[\w\\])": r"\\text{*}",
    # A sign needs something on each side, if only a space of no width.
    rf"(^|(?<!\\)&|\\q?quad)(?=\s*{_SIGN})": "\\1\\\\text{\u200b}",
    rf"({_SIGN}|[+-])(?=\s*(?:$|&|\\\\))": "\\1\\\\text{\u200b}",
    r"\\q?quad(?![a-zA-Z])": "\\\\text{\u2003}",
}
# Brackets in words, in an option or that stretch already are not pieces of their own.
_PIECE = re.compile(
    r"\\text\w*\{[^{}]*\}|\\begin\{array\}\{[^{}]*\}|\\(?:sqrt|x\w+arrow|\\)\[[^]]*\]"
    r"|\\(?:left|right|middle)\s*[][()|]|\\[a-zA-Z]+|\\.|.",
    re.DOTALL,
)
_EDGE = re.compile(r"[}&]|\\(?:\\|(?:left|right|begin|end)\b)")
_CLOSERS = {"(": ")", "[": "]", "|": "|", "{": "}"}


def equations(program: str, places: Iterable[Place]) -> dict[Place, str]:
    """The HTML of each formula among the places."""
    formulas = {place: place.formula for place in places if place.formula and place.mathml}
    as_tex = {place: _as_tex(formula, place.is_display) for place, formula in formulas.items()}
    trial = "<hr>".join(f"<p>{html}</p>" for html in as_tex.values())
    results = pandoc(program, ["--sandbox", "--from=html", "--to=html", "--mathml"], trial).split(b"<hr")
    return {
        place: as_tex[place] if b"<math" in result else _as_mathml(place.mathml, formula.tag)
        for (place, formula), result in zip(formulas.items(), results, strict=False)
    }


def _as_tex(formula: TexFormula, display: bool) -> str:
    r"""Write a formula as LaTeX for pandoc. Its numbers are written out, since pandoc drops a \tag."""

    def number(tag: str | None) -> str:
        return rf"\qquad\text{{({tag})}}" if tag else ""

    if formula.tags_rows:
        rows = [replace(row, tex=row.tex + number(row.tag), tag=None) for row in formula.rows]
        formula = replace(formula, rows=rows)
    tex = _paired(formula.tex)
    for pattern, replacement in _FOR_LIBREOFFICE.items():
        tex = re.sub(pattern, replacement, tex)
    tex = (tex + number(formula.tag)).replace("</", "< /")  # so that nothing can close the tag
    return f'<script type="math/tex{"; mode=display" * display}">{tex}</script>'


def _paired(tex: str) -> str:
    r"""Put \left and \right on matching brackets, since LibreOffice cannot raise a bare one to a power."""
    parts = _PIECE.findall(re.sub(r"\\[bB]igg?[lrm]?(?![a-zA-Z])", "", tex))
    opened: list[int] = []
    for index, part in enumerate(parts):
        # A pair stays within one group or cell, and a bar that is still open in brackets means "given".
        ends = "|" if part in (")", "]") else "|([" if _EDGE.match(part) else ""
        while opened and parts[opened[-1]] in ends:
            opened.pop()
        if opened and _CLOSERS[parts[opened[-1]]] == part:
            start = opened.pop()
            if part != "}":
                parts[start], parts[index] = rf"\left{parts[start]}", rf"\right{part}"
        elif part in _CLOSERS:
            opened.append(index)
    return "".join(r"\mid " if part == "|" else part for part in parts)


def _as_mathml(mathml: str, tag: str | None) -> str:
    math = ElementTree.fromstring(mathml)
    # Pandoc would give a binomial coefficient the bar of a fraction.
    for stack in math.findall(".//mfrac[@linethickness='0']"):
        parts = list(stack)
        stack.clear()
        stack.tag = "mtable"
        for part in parts:
            ElementTree.SubElement(ElementTree.SubElement(stack, "mtr"), "mtd").append(part)
    if tag:
        ElementTree.SubElement(math, "mspace", width="2em")
        ElementTree.SubElement(math, "mtext").text = f"({tag})"
    return ElementTree.tostring(math, "unicode")
