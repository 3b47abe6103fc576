"""Turns LaTeX as lecturers type it into plain LaTeX that any renderer reads, in rows that can be numbered."""

import re
from dataclasses import dataclass

from reportgen.errors import ReportError
from reportgen.render.math.macros import Macros
from reportgen.render.math.tex import argument, join, line_breaks, split, tokens

# Environments that number their rows, each with the one that sets the same rows inside a formula.
_DISPLAYS = {
    "align": "aligned",
    "alignat": "aligned",
    "flalign": "aligned",
    "eqnarray": "aligned",
    "gather": "gathered",
    "multline": "gathered",
    "equation": "",
    "displaymath": "",
}
_INNER = {**_DISPLAYS, "split": "aligned", "alignedat": "aligned", "smallmatrix": "matrix"}
_WHOLE = re.compile(rf"(\s*)\\begin\s*\{{({'|'.join(_DISPLAYS)})(\*?)\}}(.*)\\end\s*\{{\2\3\}}\s*", re.S)
_ENVIRONMENT = re.compile(r"\\(begin|end)\s*\{(\w+)\*?\}(?:(?<=matrix\*\})\[[lcr]\]|(?<=ed\})\[[tbc]\])?")
_BRACED = r"(?:[^{}]|\{[^{}]*\})*"
_RESPELLINGS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        (r"(\\begin\{align(?:ed)?at\*?\})\{\d+\}", r"\1"),
        (r"(\\(?:left|[bB]igg?l?)\s*)<", r"\1\\langle "),
        (r"(\\(?:right|[bB]igg?r?)\s*)>", r"\1\\rangle "),
        (r"(\\begin\{array\})(\s*)\\\\", r"\1{c}\2"),
        (r"\\hline(\s*)\\hline", r"\\hline\1"),
        (r"\\text\{\\boldmath\s*\$([^$]*)\$\}", r"\\boldsymbol{\1}"),
        (rf"\{{\\boldmath(?![a-zA-Z])({_BRACED})\}}", r"{\\boldsymbol{\1}}"),
        (rf"\\operatorname\*?\{{((?=[^{{}}]*(?:[_^]|\\[a-zA-Z])){_BRACED})\}}", r"\\mathop{\\mathrm{\1}}"),
        (rf"\\mathop(\{{{_BRACED}\}})\s*\\limits\s*_(\{{{_BRACED}\}}|\\[a-zA-Z]+|\w)", r"\\underset{\2}\1"),
    ]
]
_ARRAY = re.compile(r"(\\begin\{array\})\s*(?:\[[tbc]\])?\s*\{((?:[^{}]|\{[^{}]*\})*)\}")
_ESCAPE = re.compile(r"\\\\\*?(?:\[\s*-?[\d.]+\s*[a-z]{2}\s*\])?|\\hspace\*|\\.|\\\Z", re.S)
_PERCENT = re.compile(r"\\.|%([^\n]*)", re.S)
_MARK = re.compile(r"\\(label|tag\*?|notag|nonumber)(?![a-zA-Z])|\(\\#(eq:[\w:/.-]+)\)")
_TEXT = re.compile(r"\\(?:text(?:rm|bf|it|sf|tt|sc)?|emph)\s*(?=\{)")
_TEXT_SWITCH = re.compile(r"\s*\\(bf|it|rm|sf|tt)(?![a-zA-Z])\s*")
_MATH_IN_TEXT = re.compile(r"\\\((.*?)\\\)|\\underline\{([^{}]*)\}|\\.|\$((?:\\.|[^$\\])*)\$|[_&#^]", re.S)
_TAG_SYMBOLS = {r"\ast": "∗", r"\star": "⋆", r"\dagger": "†", r"\ddagger": "‡", r"\prime": "′"}


@dataclass
class TexRow:
    tex: str
    labels: list[str]
    tag: str | None  # what stands in the margin, once known
    counted: bool  # whether it takes the next number if it has no tag


@dataclass(frozen=True)
class TexFormula:
    rows: list[TexRow]
    environment: str  # "aligned", "gathered", or "" for a single row

    @property
    def tags_rows(self) -> bool:
        """Whether its tags belong to single rows, not to the whole."""
        return len(self.rows) > 1 and any(row.tag for row in self.rows)

    @property
    def tex(self) -> str:
        """The source, with the tags of single rows but without a tag of the whole."""
        if not self.tags_rows:
            return _set(self.environment, [row.tex for row in self.rows])
        rows = [row.tex + (rf"\tag{{{row.tag}}}" if row.tag else "") for row in self.rows]
        return _set("align*" if self.environment == "aligned" else "gather*", rows)

    @property
    def labels(self) -> list[str]:
        return [label for row in self.rows for label in row.labels]

    @property
    def tag(self) -> str | None:
        return None if self.tags_rows else self.rows[0].tag


def read_tex_formula(tex: str, label: str | None, macros: Macros) -> TexFormula:
    """Read a formula.

    Its rows are numbered as LaTeX numbers them; with a `label`, the whole takes one number.
    """
    tex = _ESCAPE.sub(_plain_escape, _without_comments(tex))
    tex = macros.expand(tex)
    for pattern, replacement in _RESPELLINGS:
        tex = pattern.sub(replacement, tex)
    tex = _ARRAY.sub(_plain_columns, _plain_text(tex))
    name, counted = "", False
    if (whole := _WHOLE.fullmatch(tex)) and all(depth >= 0 for _, depth in tokens(whole[4])):
        name, tex = whole[2], whole[1] + whole[4]
        counted = not whole[3] and name != "displaymath"
    rows = split(_ENVIRONMENT.sub(_inner_environment, tex), r"\\")
    while len(rows) > 1 and not rows[-1].strip():
        rows.pop()
    if name == "eqnarray":
        rows = ["&".join(cells[:2]) + " ".join(["", *cells[2:]]) for cells in (split(r, "&") for r in rows)]
    aligned = (len(rows) > 1 or _DISPLAYS.get(name)) and any(len(split(row, "&")) > 1 for row in rows)
    environment = "aligned" if aligned else "gathered" if len(rows) > 1 else ""
    if len(rows) > 1 and _DISPLAYS.get(name) == "aligned":
        environment = "aligned"
    by_row = _DISPLAYS.get(name) and name != "multline" and not label
    if len(rows) > 1 and (by_row or sum(r"\tag" in row for row in rows) > 1):
        parsed = [_row(row, counted) for row in rows]
    else:
        parsed, environment = [_row(_set(environment, rows), counted)], ""
    if label:
        parsed[0].labels.append(label)
        parsed[0].counted = True
    return TexFormula(parsed, environment)


def _set(environment: str, rows: list[str]) -> str:
    body = r"\\ ".join(rows).replace("\\\\ \n", "\\\\\n")
    return rf"\begin{{{environment}}}{body}\end{{{environment}}}" if environment else body


def _row(tex: str, counted: bool) -> TexRow:
    labels, tag = [], None
    while mark := _MARK.search(tex):
        end = mark.end()
        if mark[2]:
            labels.append(mark[2])
        elif mark[1] == "label":
            text, end = argument(tex, end)
            labels.append(text.strip())
        elif mark[1].startswith("tag"):
            text, end = argument(tex, end)
            tag = _tag_text(text)
        else:
            counted = False
        tex = join(tex[: mark.start()], line_breaks(tex[mark.start() : end]), tex[end:])
    return TexRow(tex, labels, tag, counted or bool(labels))


def _tag_text(tex: str) -> str:
    text = re.sub(r"\\(?:text|math)[a-z]*|[${}^]", "", tex)
    text = re.sub(r"\\[a-zA-Z]+", lambda command: _TAG_SYMBOLS.get(command[0], command[0]), text)
    if "\\" in text:
        raise ReportError(rf"cannot set \tag{{{tex}}}", f"A tag holds text, or {', '.join(_TAG_SYMBOLS)}.")
    return text.strip()


def _without_comments(tex: str) -> str:
    """Remove comments.

    A `%` opens one only if it is set off in a formula of several lines, so `95% CI` is kept.
    """

    def settle(match: re.Match[str]) -> str:
        if match[1] is None:
            return match[0]
        before = tex[: match.start()].rpartition("\n")[2]
        set_off = before[-1:] in " \t\\" or (not match[1].strip() and before[-1] not in "0123456789)")
        if "\n" in tex and set_off and match[1].count("}") <= match[1].count("{"):
            return ""
        return r"\%" + _without_comments(match[1])

    return _PERCENT.sub(settle, tex) if "%" in tex else tex


def _plain_escape(match: re.Match[str]) -> str:
    if match[0].startswith(r"\\"):
        return r"\\"
    return {"\\\n": "\\ \n", "\\": "", r"\hspace*": r"\hspace"}.get(match[0], match[0])


def _inner_environment(match: re.Match[str]) -> str:
    name = _INNER.get(match[2], match[2])
    if not name:
        return "{" if match[1] == "begin" else "}"
    return rf"\{match[1]}{{{name}}}"


def _plain_columns(match: re.Match[str]) -> str:
    columns = re.sub(r"\*\{(\d\d?)\}\{([^{}]*)\}", lambda m: m[2] * int(m[1]), match[2])
    columns = re.sub(r"@\{[^{}]*\}", "", columns).replace(":", "|")
    return f"{match[1]}{{{re.sub(r'p[{].*?[}]', 'l', columns) or 'c'}}}"


def _plain_text(tex: str) -> str:
    """Move math out of each `\\text{…}`, and escape the signs in it that only math gives a meaning."""
    done, position = [], 0
    while match := _TEXT.search(tex, position):
        body, end = argument(tex, match.end())
        command = match[0].strip()
        if switch := _TEXT_SWITCH.match(body):
            command, body = rf"\text{switch[1]}", body[switch.end() :]
        done += [tex[position : match.start()], _text_run(command, body)]
        position = end
    return "".join([*done, tex[position:]])


def _text_run(command: str, body: str) -> str:
    def settle(match: re.Match[str]) -> str:
        if match[2] is not None:
            return rf"}}\underline{{{_text_run(command, match[2])}}}{command}{{"
        if (math := match[1] or match[3]) is not None:
            if any(depth for token, depth in tokens(body) if token.start() == match.start()):
                raise ReportError("math inside nested text commands cannot be set", "Move it outside them.")
            return f"}}{{{_plain_text(math)}}}{command}{{"
        return {"^": r"\textasciicircum{}"}.get(match[0], "\\" + match[0][-1])

    run = f"{command}{{{_MATH_IN_TEXT.sub(settle, body)}}}"
    return run if run.count(command + "{") == 1 else "{" + run.replace(command + "{}", "") + "}"
