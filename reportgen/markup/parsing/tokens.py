"""What pandoc and we add to running text, as one regular expression whose groups name the kinds."""

import re
from functools import cache

from reportgen.markup.attributes import BRACES

LIVE = r"`(?:\{ ?(?P<braced>(?i:python|r)) ?\}|r\s)\s*+(?P<code>[^`]+)`"
TAG = r"""</?[a-zA-Z][\w-]*+(?:\s++[\w:.-]++(?:\s*+=\s*+(?:"[^"]*+"|'[^']*+'|[^\s"'<>]++))?+)*+\s*+/?>"""
PRINT_ONLY = (
    r"\\(?:newpage|pagebreak|clearpage|noindent|(?:big|med|small)skip|[vh]fill|centering)\b|\{\{<\s*pagebreak\s*>\}\}"
    r"|\\(?:front|main|back)matter\b|\\index\{(?:[^{}]|\{[^{}]*\})*\}"
    r"|\\(?:maketitle|tableofcontents|tiny|small|(?:script|footnote|normal)size|[lL]arge|LARGE|[hH]uge|pause)\b"
    r"|\\(?:begin|end)\{center\}|\\[vh]space\*?\{(?:[^{}]|\{[^{}]*\})*\}"
)
STYLES = {"textbf": "strong", "emph": "em", "textit": "em", "texttt": "code", "underline": "u"}
_WITH_WORDS = "|".join([*STYLES, "textsc", "textsf", "textrm", "mbox", "footnote"])

_GROUP = r"\{(?:[^{}]|\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\})*\}"
_MATH_PIECE = rf"(?>\\(?:text\w*|mbox|tag\*?)\s*{_GROUP}|`[^`\n]+`|\\.|[^$\\])"
_IN_BRACKETS = r"\\.|`[^`]*`|\$[^$\n\[\]]*[\[\]][^$\n\[\]{]*\$(?!\d)|[^\[\]]"
_BRACKETED = rf"(?>\[(?>\[[^\[\]]*\]|{_IN_BRACKETS})*+\]|{_IN_BRACKETS})*+"
_ENVIRONMENTS = (
    "align(?:at|ed)?|equation|eqnarray|gather|multline|flalign|displaymath|array|cases|[pbv]?matrix"
)
_LABEL = r"(?i:eq|fig|tbl|sec|thm|lem|cor|prp|cnj|def|exm|exr|alg)-\w(?:[\w-]*\w)?"
# A source's key, as pandoc reads it, unless it is one of our labels.
KEY = rf"(?<![^\W_])(?<![/\\])@(?!{_LABEL})(?:\{{[^{{}}\s]+\}}|\w(?:\w|[:.#&+?~/-](?=\w))*(?<!_))"
_AFFIX = r"(?:\\[ &%#_]|[^\[\]{}@`<\\])"
_NO_LINK = r"(?![({]|\[(?!@))"
_DEFINER = r"\\(?:(?:new|renew|provide)command|DeclareMathOperator|def(?![a-zA-Z]))\*?"
# A search for the end of anything stops at the next such opening, which keeps the cost linear.
_PATTERNS = {
    "live": LIVE + "(?!`)",
    "verbatim": rf"(?P<ticks>`++)(?P<text>.+?)(?<!`)(?P=ticks)(?!`)(?P<marks>(?=\{{[.#=]){BRACES})?",
    "opaque": r"<(?P<element>script|style|pre|code)[\s>](?:(?!<(?P=element)[\s>]).)*?</(?P=element)>",
    "comment": r"<!--.*?-->|\\begin\{comment\}.*?\\end\{comment\}",
    "layout": PRINT_ONLY,
    "blank": r"\\(?:underline\{\s*\\hspace\*?\{[^{}]*\}\s*\}|(?:hrule|dot)fill\b|rule\{[^{}]*\}\{[^{}]*\})",
    "styled": rf"\\(?P<style>{_WITH_WORDS})(?P<words>{_GROUP})",
    "latex_link": rf"\\(?:url|(?P<named>href))\{{(?P<address>[^{{}}]*)\}}(?(named)(?P<link_words>{_GROUP}))",
    "display": r"\$\$(?P<dollars>(?:`[^`\n]+`|\\.|[^\\])+?)\$\$",
    "latex": r"\\\[(?P<brackets>(?:\\[^\[]|[^\\])+?)\\\]|\\\((?P<parens>(?:\\[^(]|[^\\])+?)\\\)",
    "environment": rf"\\begin\{{(?P<name>(?:{_ENVIRONMENTS})\*?)\}}"
    r"(?:(?!\\begin\{(?P=name)\}).)*?\\end\{(?P=name)\}",
    "definition": rf"{_DEFINER} *(?:\{{ *\\\w+ *\}}|\\\w+) *(?:\[[^\[\]]*\] *|#\d)*{_GROUP}",
    "inline": rf"\$(?![\s$])(?P<dollar>{_MATH_PIECE}++)(?<!\s)\$(?!\d)",
    "unclosed": r"\$\$(?!\$)|<!--.*|\\begin\{\w+\*?\}",
    "unclosed_latex": r"\\\[",
    "number": rf"\\@ref\((?P<bookdown>[\w:/.-]+)\)|\[-@(?P<unnamed>{_LABEL})\]"
    r"|\\(?P<command>eqref|ref)\{(?P<key>[^{}]+)\}",
    "switch": r"\\if(?!f\b)[a-zA-Z]++",
    "other_command": r"(?P<command_name>\\[a-zA-Z]++)\*?(?:\[[^\[\]]*\])?"
    rf"(?=\{{)(?P<arguments>(?:{_GROUP})++)?",
    "image": rf"!\[(?P<caption>{_BRACKETED})\]\(\s*(?P<target>(?:[^()\n]|\([^()\n]*\))+)\)"
    rf"(?P<size>{BRACES})?",
    "span": rf"\[(?P<sentence>{_BRACKETED})\](?P<attributes>{BRACES})",
    "dressed_link": rf"(?P<link>\[{_BRACKETED}\]\([^()]*\))(?P<dress>{BRACES})",
    "note": rf"\^\[(?P<note_text>{_BRACKETED})\](?![(^])|\[\^(?P<note_name>[^\[\]\s]+)\]",
    "reference": rf"\[@(?P<cited>{_LABEL})\]|(?<![\w/])@(?P<label>{_LABEL})",
    "citation": rf"\[(?:{_AFFIX}*+{KEY})++{_AFFIX}*+\]{_NO_LINK}"
    rf"|{KEY}(?:[ \n]\[(?!\^){_AFFIX}++\]{_NO_LINK})?",
    "mention": r"(?<![\w/])@[^\W_](?:[\w-]*[^\W_])?",
    "hiding_tag": r"<span\s(?P<span_marks>(?=[^<>]*\b(?:content-visible|(?<!-)hidden|content-hidden)\b)"
    r"[^<>]*)>(?P<span_text>(?><span\b(?:(?!<span\b).)*?</span>|(?!</?span\b).)*+)</span>",
    "tag": TAG,
    "entity": r"&#?\w+;|[\ue000\ue001\x02\x03]",  # those four mean something to `styles.py`
    "escaped": r"\\[ \n!-/:-@\[-`{-~]",
    "left": r"\]\((?:<[^<>`]*>|[^()\s`\\]*\))|<?https?://[^\s<>`\[\]\\]+|`+",
    "shortcode": r"\{\{<(?:(?!\{\{<)[^\n])*?(?:>\}\}|$|(?=\n|\{\{<))",
    "claim": r"\{\s*claim\s*=",
    "condition": r"\{\s*\.(?:content-(?:hidden|visible)|hidden)\b",
    "question": r"\{[^{}\n]{0,80}?(?:(?<![^\s{])\.answer\b|(?<![^\s{])correct\s*=)",
    "colons": r"(?<!:):{3,}+(?=[ \t]*\{|[ \t]+[.\w])|(?<![\w:]):{2,}+[ \t]*\{?\.?(?i:solution|answer)",
}


@cache
def tokens(latex_brackets: bool = True, citations: bool = False) -> re.Pattern[str]:
    r"""Compile the pattern of all tokens.

    Without `latex_brackets`, as in Quarto, `\[` and `\(` open no formula.
    """
    unwanted = ["latex", "unclosed_latex"] * (not latex_brackets) + ["citation"] * (not citations)
    kinds = (f"(?P<{kind}>{text})" for kind, text in _PATTERNS.items() if kind not in unwanted)
    return re.compile(r"(?=[`<\\$!\[\]@{:h^&\ue000\ue001\x02\x03])(?:" + "|".join(kinds) + ")", re.DOTALL)
