"""The LaTeX tables that stargazer, xtable and kable print for a PDF, as HTML."""

import re
from html import escape

_GROUP = r"\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\}"
_TABLE = re.compile(r"(?:^%.*\n\s*)*\\begin\{(table|tabular)\}(?s:.*?)\\end\{\1\}", re.MULTILINE)
_TABULAR = re.compile(rf"\\begin\{{tabular\}}(?:\[\w\])?({_GROUP})(.*)\\end\{{tabular\}}", re.DOTALL)
_RULE = re.compile(r"\\(?:hline|(?:top|mid|bottom)rule|c(?:line|midrule)(?:\([^)]*\))?\{[^}]*\})")
_LOOKS = re.compile(
    rf"(?<!\\)%.*|\\(?:centering|addlinespace|small|footnotesize|(?:row|cell)color\{{[^}}]*\}}|label{_GROUP})"
    r"|\\(?:begin|end)\{(?:table|center)\}(?:\[[^\]]*\])?"
)
_SPANNING = re.compile(rf"\\multicolumn\{{(\d+)\}}({_GROUP})({_GROUP})")
_CAPTION = re.compile(rf"\\caption({_GROUP})")
_TAGS = {"textbf": "b", "textit": "i", "emph": "i", "texttt": "code", "textsuperscript": "sup"}
_ALIGNMENTS = {"l": "left", "c": "center", "r": "right", "p": "left"}


class _NotUnderstood(Exception):
    pass


def with_tables_as_html(markdown: str) -> str:
    """Convert LaTeX tables to HTML.

    One that holds unknown LaTeX is left as it is, and the parser refuses it.
    """

    def converted(table: re.Match[str]) -> str:
        try:
            return _table(table[0])
        except _NotUnderstood:
            return table[0]

    return _TABLE.sub(converted, markdown) if "\\begin{tabular}" in markdown else markdown


def _table(latex: str) -> str:
    label = re.search(r"\\label\{tab:(?!unnamed-chunk)([\w/-]+)\}", latex)
    latex = _LOOKS.sub("", latex)
    caption, tabular = _CAPTION.search(latex), _TABULAR.search(latex)
    if not tabular or _CAPTION.sub("", latex.replace(tabular[0], "")).strip():
        raise _NotUnderstood
    words = f"(#tab:{label[1]}) " if label else ""
    words += _words(caption[1]) if caption else ""
    rows, has_rule = [], False
    for row in re.split(r"\\\\(?:\[[^\]]*\])?", tabular[2]):
        has_rule |= bool(_RULE.search(row))
        if row := _RULE.sub("", row).strip():
            style = ' style="border-top:1px solid"' * has_rule
            rows.append(f"<tr{style}>{_cells(row, _alignments(tabular[1]))}</tr>")
            has_rule = False
    return f"<table>{f'<caption>{words}</caption>' * bool(words)}{''.join(rows)}</table>"


def _alignments(columns: str) -> list[str]:
    return [_ALIGNMENTS[letter] for letter in re.sub(_GROUP, "", columns[1:-1]) if letter in _ALIGNMENTS]


def _cells(row: str, alignments: list[str]) -> str:
    cells = ""
    for cell in re.split(r"(?<!\\)&", row):
        spanning = _SPANNING.fullmatch(cell.strip())
        count = int(spanning[1]) if spanning else 1
        alignment, *_ = [*(_alignments(spanning[2]) if spanning else alignments), "left"]
        alignments = alignments[count:]
        words = _words(spanning[3] if spanning else cell)
        cells += f'<td colspan="{count}" style="text-align:{alignment}">{words}</td>'
    return cells


def _words(latex: str) -> str:
    parts, closers = [], []
    for token in re.findall(r"\$[^$]*\$|\\[a-zA-Z]+\{?|\\?.", " ".join(latex.split())):
        if token.startswith("$") and len(token) > 1:
            parts.append(_math(token[1:-1]))
        elif token == "{" or (token.endswith("{") and token[1:-1] in _TAGS):
            tag = _TAGS.get(token[1:-1])
            parts.append(f"<{tag}>" if tag else "")
            closers.append(f"</{tag}>" if tag else "")
        elif token == "}" and closers:
            parts.append(closers.pop())
        elif token == "}" or re.match(r"\\[^%&_#${} ]", token):
            raise _NotUnderstood
        else:
            parts.append({"~": "&nbsp;", "\\$": "&#36;", "*": "&#42;"}.get(token) or escape(token[-1]))
    return "".join(parts).strip()


def _math(tex: str) -> str:
    """Convert a formula in a cell. Signs and stars, which stargazer sets as formulas, become plain text."""
    if raised := re.fullmatch(r"\^\{([*\d]*)\}", tex):
        return f"<sup>{raised[1].replace('*', '&#42;')}</sup>"
    if re.fullmatch(r"[-<>\d.]*", tex):
        return escape(tex.replace("-", "−"))
    return rf"\({escape(tex, quote=False)}\)"
