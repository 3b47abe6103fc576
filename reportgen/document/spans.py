"""Lifts math, live values, claims, references and images out of Markdown, by pandoc's rules."""

import mimetypes
import re
from bisect import bisect_left
from collections.abc import Callable
from difflib import get_close_matches
from pathlib import Path
from urllib.parse import unquote

from reportgen.document.attributes import BRACES, Attributes, parse_attributes
from reportgen.document.files import Files, beside
from reportgen.document.solutions import refuse_marks, stray_solution
from reportgen.document.steps import Claim, DraftFigure, DraftInline, DraftMath, Live
from reportgen.errors import Faults, Location, ReportError
from reportgen.report import Figure, Markup, Reference, Text

_IN_PARAGRAPH = r"(?!\n[ \t]*\n)"
_LIVE = r"`(?:\{ ?(?P<braced>(?i:python|r)) ?\}|r\s)\s*+(?P<code>[^`]+)`"
_GROUP = r"\{(?:[^{}]|\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\})*\}"
_MATH_PIECE = rf"(?>\\(?:text\w*|mbox|tag\*?)\s*{_GROUP}|`[^`\n]+`|\\.|{_IN_PARAGRAPH}[^$\\])"
_BRACKETED = rf"(?>\\.|`[^`\n]*`|\[[^\[\]]*\]|\$[^$\n\[\]]*[\[\]][^$\n\[\]{{]*\$|{_IN_PARAGRAPH}[^\[\]])*+"
_ENVIRONMENTS = "align|alignat|aligned|equation|eqnarray|gather|multline|flalign|displaymath"
_KINDS = "eq|fig|tbl|sec|thm|lem|cor|prp|def|exm|exr"
_LABEL = rf"(?i:{_KINDS})-\w(?:[\w-]*\w)?"
DEFINER = r"\\(?:(?:new|renew|provide)command|DeclareMathOperator|def(?![a-zA-Z]))\*?"
_STYLES = {"textbf": "strong", "emph": "em", "textit": "em", "texttt": "code", "underline": "u"}
# A search for the end of anything stops at the next such opening, which keeps the cost linear.
_PATTERNS = {
    "live": _LIVE + "(?!`)",
    "verbatim": rf"(?P<ticks>`++)(?:{_IN_PARAGRAPH}.)+?(?<!`)(?P=ticks)(?!`)|`+",
    "opaque": r"<(?P<element>script|style|pre|code)[\s>](?:(?!<(?P=element)[\s>]).)*?</(?P=element)>",
    "comment": r"<!--.*?-->|\\(?:newpage|pagebreak|clearpage|noindent)\b|\{\{<\s*pagebreak\s*>\}\}"
    r"|\\(?:begin|end)\{center\}|\\[vh]space\*?\{[^{}]*\}|(?<=`)\{\.\w+\}",
    "styled": rf"\\(?P<style>{'|'.join(_STYLES)})(?P<words>{_GROUP})",
    "display": r"\$\$(?P<dollars>(?:`[^`\n]+`|\\.|[^\\])+?)\$\$|\\\[(?P<brackets>(?:\\[^\[]|[^\\])+?)\\\]",
    "environment": rf"\\begin\{{(?P<name>(?:{_ENVIRONMENTS})\*?)\}}"
    r"(?:(?!\\begin\{(?P=name)\}).)*?\\end\{(?P=name)\}",
    "definition": rf"{DEFINER} *(?:\{{ *\\\w+ *\}}|\\\w+) *(?:\[[^\[\]]*\] *|#\d)*{_GROUP}",
    "inline": rf"\$(?![\s$])(?P<dollar>{_MATH_PIECE}++)(?<!\s)\$(?!\d)"
    rf"|\\\((?P<parens>(?:\\[^(]|{_IN_PARAGRAPH}[^\\])+?)\\\)",
    "unclosed": r"\$\$(?!\$)|\\\[|\\begin\{\w+\*?\}",
    "number": rf"\\@ref\((?P<bookdown>[\w:/-]+)\)|\[-@(?P<unnamed>{_LABEL})\]",
    "escaped": r"\\[$@%&]",
    "image": rf"!\[(?P<caption>{_BRACKETED})\]\(\s*(?P<target>(?:[^()\n]|\([^()\n]*\))+)\)"
    rf"(?P<size>{BRACES})?",
    "tag": r"<img\s(?P<tag_attributes>[^<>]*?)/?>",
    "span": rf"\[(?P<sentence>{_BRACKETED})\](?P<attributes>{BRACES})",
    "reference": rf"\[@(?P<cited>{_LABEL})\]|(?<![\w/])@(?P<label>{_LABEL})",
    "address": r"\]\([^()\s]*\)|<?https?://[^\s<>`]+|\\.",
    "shortcode": r"\{\{<(?:(?!\{\{<).)*?>\}\}",
    "claim": r"\{\s*claim\s*=",
    "colons": r"(?<!:):{3,}+(?=[ \t]*\{|[ \t]+[.\w])|(?<![\w:]):{2,}+[ \t]*\{?\.?(?i:solution|answer)",
    "html": r"<(?=\w++\s(?P<html_attributes>[^<>]*+)>)",
}
_TOKEN = re.compile(
    r"(?=[`<\\$!\[\]@{:h])(?:" + "|".join(f"(?P<{kind}>{text})" for kind, text in _PATTERNS.items()) + ")",
    re.DOTALL,
)
_HOW_TO_CLAIM = """Write [The sentence.]{claim="condition"}, with 'single quotes' inside the condition."""
_EQUATION_LABEL = re.compile(r"\s*\{\s*#(eq-[\w-]+)\s*\}")


class SpanReader:
    """Reads running text of the file `path`, beside which its images lie."""

    def __init__(self, path: Path, files: Files, faults: Faults, respell: Callable[[str], str] = str):
        self.path = path
        self.files = files
        self.faults = faults
        self.respell = respell

    def read(self, text: str, start: Location) -> DraftInline:
        newlines = [match.start() for match in re.finditer("\n", text)]
        spans: list[DraftInline] = []
        done = position = 0
        while token := _TOKEN.search(text, position):
            position = token.end()
            where = start.below(bisect_left(newlines, token.start()))
            label = None
            if token.lastgroup in ("display", "environment") and (
                found := _EQUATION_LABEL.match(text, position)
            ):
                label, position = found[1], found.end()
            with self.faults.at(where):
                lifted = self._lift(token, where, label)
                if lifted is not None:
                    spans += [(Markup(text[done : token.start()]),), lifted]
                    done = position
        spans.append((Markup(text[done:]),))
        return tuple(span for group in spans for span in group if span != Markup(""))

    def _lift(self, token: re.Match[str], where: Location, label: str | None) -> DraftInline | None:
        """What stands for the token, or None if it stays Markdown."""
        match token.lastgroup:
            case "live":
                return (_live(token, where, in_math=False),)
            case "verbatim" if (engine := re.match(r"`\{(\w+)\} ", token[0])) and _near(engine[1], "python"):
                raise ReportError(f"cannot run {engine[1]} code", "Did you mean `{python} …`?")
            case "comment":
                return ()
            case "display" | "environment":
                return (self._math(token["dollars"] or token["brackets"] or token[0], True, where, label),)
            case "inline" | "definition":
                return (self._math(token["dollar"] or token["parens"] or token[0], False, where, None),)
            case "escaped":
                return (Text(token[0][1]),)
            case "number":
                label = token["bookdown"] or token["unnamed"]
                return (Markup(f"\\{'eqref' if label.startswith('eq:') else 'ref'}{{{label}}}"),)
            case "styled":
                tag = _STYLES[token["style"]]
                return (Markup(f"<{tag}>"), *self.read(token["words"][1:-1], where), Markup(f"</{tag}>"))
            case "reference":
                name = token["cited"] or token["label"]
                return (Reference(name[0].lower() + name[1:], where),)
            case "image":
                target = re.sub(r"""\s+["'].*["']\s*$""", "", token["target"]).strip(" <>")
                return self._image(target, token["caption"], token["size"] or "", where)
            case "tag":
                source = parse_attributes(token["tag_attributes"]).values.get("src", "")
                return self._image(source, "", token["tag_attributes"], where)
            case "span":
                return self._span(token["sentence"], token["attributes"], where)
            case "unclosed":
                fix = "Close it. A LaTeX environment other than align and its kin goes between $$ and $$."
                raise ReportError(f"{token[0]} opens no formula that can be read", fix)
            case "shortcode":
                fix = "The shortcodes are `lesson` and `include`, each on a line of its own."
                raise ReportError(f"cannot use {token[0]} here", fix)
            case "claim":
                raise ReportError("this claim is tied to no sentence", _HOW_TO_CLAIM)
            case "colons":
                fix = "Write `::: name` on a line of its own, with three colons and outside any quotation."
                raise ReportError(
                    "a block cannot open like this, so it would be shown to students as text", fix
                )
            case "html":
                refuse_marks(token["html_attributes"])
        return None

    def _math(self, tex: str, display: bool, where: Location, label: str | None) -> DraftMath:
        parts: list[str | Live] = []
        done = 0
        for live in re.finditer(_LIVE, tex):
            line = where.below(tex.count("\n", 0, live.start()))
            parts += [self.respell(tex[done : live.start()]), _live(live, line, in_math=True)]
            done = live.end()
        return DraftMath((*parts, self.respell(tex[done:])), display, where, label)

    def _span(self, sentence: str, braces: str, where: Location) -> DraftInline:
        attributes = parse_attributes(braces)
        inner = self.read(sentence, where)
        refuse_marks(braces.partition("claim")[0])
        if "claim" in attributes.values:
            return (Claim(attributes.values["claim"], " ".join(sentence.split()), where), *inner)
        refuse_claims(attributes)
        return (Markup("["), *inner, Markup(f"]{braces}"))

    def _image(self, target: str, caption: str, braces: str, where: Location) -> DraftInline | None:
        refuse_marks(braces)
        if re.match(r"https?://|data:", target):
            return None
        path = beside(self.path, unquote(target))
        media_type = mimetypes.guess_type(path.name)[0] or ""
        if not media_type.startswith("image/"):
            raise ReportError(f"a page cannot show '{target}' as an image", "Save it as PNG, JPEG or SVG.")
        attributes = parse_attributes(braces)
        alt = attributes.values.get("fig-alt") or attributes.values.get("alt") or caption or path.stem
        width = css_length(attributes.values.get("width"))
        figure = Figure(media_type, self.files.content(path), alt, label=attributes.label, width=width)
        return (DraftFigure(figure, self.read(caption, where)),)


def css_length(width: str | None) -> str | None:
    length = re.fullmatch(r"(\d+(?:\.\d+)?)\s*(%|px|in|cm|mm|pt|em)?", width or "")
    return f"{length[1]}{length[2] or 'px'}" if length else None


def refuse_claims(attributes: Attributes) -> None:
    """A claim that is misspelt, or on anything but a sentence, would never be tested."""
    for name in attributes.values:
        if _near(name, "claim"):
            raise ReportError(f"'{name}' here makes no claim that can be tested", _HOW_TO_CLAIM)


def _near(word: str, ours: str) -> bool:
    return bool(get_close_matches(word.lower(), [ours], cutoff=0.8))


def _live(match: re.Match[str], where: Location, in_math: bool) -> Live:
    if re.search(r"<!--|begin\{comment", match["code"]):  # under knitr, that hides the text after it
        raise stray_solution()
    return Live(
        "python" if (match["braced"] or "").lower() == "python" else "r",
        match["code"].strip(),
        in_math,
        where,
    )
