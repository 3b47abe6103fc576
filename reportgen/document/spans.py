"""Lifts math, live values, claims, references and images out of Markdown, by pandoc's rules."""

import mimetypes
import re
from bisect import bisect_left
from collections.abc import Callable
from pathlib import Path
from urllib.parse import unquote

from reportgen.document.attributes import BRACES, parse_attributes
from reportgen.document.files import Files, beside
from reportgen.document.steps import Claim, DraftFigure, DraftInline, DraftMath, Live
from reportgen.errors import Faults, Location, ReportError
from reportgen.report import Figure, Markup, Reference, Text

_IN_PARAGRAPH = r"(?!\n[ \t]*\n)"
_LIVE = r"`(?:\{(?P<braced>python|r)\}|r)\s+(?P<code>[^`]+)`"
_GROUP = r"\{(?:[^{}]|\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\})*\}"
_MATH_PIECE = rf"(?>\\(?:text\w*|mbox|tag\*?)\s*{_GROUP}|`[^`\n]+`|\\.|{_IN_PARAGRAPH}[^$\\])"
_BRACKETED = rf"(?>\\.|`[^`\n]*`|\[[^\[\]]*\]|\$[^$\n\[\]]*[\[\]][^$\n\[\]{{]*\$|{_IN_PARAGRAPH}[^\[\]])*+"
_ENVIRONMENTS = "align|alignat|aligned|equation|eqnarray|gather|multline|flalign|displaymath"
_KINDS = "eq|fig|tbl|sec|thm|lem|cor|prp|def|exm|exr"
_LABEL = rf"(?i:{_KINDS})-\w(?:[\w-]*\w)?"
_PATTERNS = {
    "live": _LIVE + "(?!`)",
    "verbatim": rf"(?P<ticks>`++)(?:{_IN_PARAGRAPH}.)+?(?<!`)(?P=ticks)(?!`)|`+",
    "comment": r"<!--.*?-->|\\(?:newpage|pagebreak|clearpage|noindent)\b|\{\{<\s*pagebreak\s*>\}\}",
    "display": r"\$\$(?P<dollars>(?:`[^`\n]+`|\\.|[^\\])+?)\$\$|\\\[(?P<brackets>(?:\\.|[^\\])+?)\\\]",
    "environment": rf"\\begin\{{(?P<name>(?:{_ENVIRONMENTS})\*?)\}}.*?\\end\{{(?P=name)\}}",
    "definition": rf"\\(?:(?:re)?newcommand|DeclareMathOperator|def)\*?"
    rf"(?:\{{\\\w+\}}|\\\w+)(?:\[\w*\]|#\d)*{_GROUP}",
    "inline": rf"\$(?![\s$])(?P<dollar>{_MATH_PIECE}++)(?<!\s)\$(?!\d)"
    rf"|\\\((?P<parens>(?:\\.|{_IN_PARAGRAPH}[^\\])+?)\\\)",
    "unclosed": r"\$\$(?!\$)|\\\[|\\begin\{\w+\*?\}",
    "escaped": r"\\[$@%&]",
    "image": rf"!\[(?P<caption>{_BRACKETED})\]\(\s*(?P<target>(?:[^()\n]|\([^()\n]*\))+)\)"
    rf"(?P<size>{BRACES})?",
    "tag": r"<img\s(?P<tag_attributes>[^<>]*?)/?>",
    "span": rf"\[(?P<sentence>{_BRACKETED})\](?P<attributes>{BRACES})",
    "reference": rf"\[@(?P<cited>{_LABEL})\]|(?<![\w/])@(?P<label>{_LABEL})",
    "address": r"\]\([^()\s]*\)|<?https?://[^\s<>`]+|\\.",
    "shortcode": r"\{\{<.*?>\}\}",
    "stray": r"""\{\s*claim\s*=|:::+[ \t]*\{?[ \t]*\.?(?i:solution)"""
    r"""|<\w+\s[^<>]*class=["']?[^<>"']*\bsolution\b""",
}
_TOKEN = re.compile(
    r"(?=[`<\\$!\[\]@{:h])(?:" + "|".join(f"(?P<{kind}>{text})" for kind, text in _PATTERNS.items()) + ")",
    re.DOTALL,
)
_EQUATION_LABEL = re.compile(r"\s*\{\s*#(eq-[\w-]+)\s*\}")


def _as_typed(tex: str) -> str:
    return tex


class SpanReader:
    """Reads running text of the file `path`, beside which its images lie."""

    def __init__(self, path: Path, files: Files, faults: Faults, respell: Callable[[str], str] = _as_typed):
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
            case "comment":
                return ()
            case "display" | "environment":
                return (self._math(token["dollars"] or token["brackets"] or token[0], True, where, label),)
            case "inline" | "definition":
                return (self._math(token["dollar"] or token["parens"] or token[0], False, where, None),)
            case "escaped":
                return (Text(token[0][1]),)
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
            case "stray" if "claim" in token[0]:
                fix = (
                    """Write [The sentence.]{claim="condition"}, with 'single quotes' inside the condition."""
                )
                raise ReportError("this claim is tied to no sentence", fix)
            case "stray":
                raise stray_solution()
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
        if "claim" in attributes.values:
            return (Claim(attributes.values["claim"], " ".join(sentence.split()), where), *inner)
        if names_a_solution(attributes.words):
            raise stray_solution()
        if misspelt := [
            key for key in attributes.values if sorted(key.lower().rstrip("s")) == sorted("claim")
        ]:
            raise ReportError(f"unknown attribute '{misspelt[0]}'", "Did you mean 'claim'?")
        return (Markup("["), *inner, Markup(f"]{braces}"))

    def _image(self, target: str, caption: str, braces: str, where: Location) -> DraftInline | None:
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


def names_a_solution(classes: list[str]) -> bool:
    return any(re.fullmatch(r"(callout-)?(solutions?|sol|soln|answers?)", name.lower()) for name in classes)


def stray_solution() -> ReportError:
    fix = "Put `::: solution` on a line of its own before it, and `:::` after it."
    return ReportError("a solution marked in this way would be shown to students", fix)


def _live(match: re.Match[str], where: Location, in_math: bool) -> Live:
    return Live("python" if match["braced"] == "python" else "r", match["code"].strip(), in_math, where)
