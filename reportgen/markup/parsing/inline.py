"""Parses running text into nodes. Math, live values, spans and images are read here, by pandoc's rules."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import replace
from html import escape, unescape

from reportgen.errors import Location, ReportError
from reportgen.markup.attributes import Attributes, css_length, parse_attributes
from reportgen.markup.conditions import CONDITIONS, check_conditions, may_hide
from reportgen.markup.linking import image_link_text
from reportgen.markup.nodes import (
    Citation,
    Footnote,
    FootnoteMark,
    InlineCode,
    LineBreak,
    Link,
    Math,
    Mention,
    Paragraph,
    Raw,
    Reference,
    Span,
    Styled,
    Text,
)
from reportgen.markup.parsing.source import TextSource
from reportgen.markup.parsing.styles import styled
from reportgen.markup.parsing.tokens import KEY, LIVE, STYLES, tokens
from reportgen.markup.questions import Blank, layout_command, question_span
from reportgen.markup.solutions import HOW_TO_CLAIM, is_near, refuse_claims, refuse_marks
from reportgen.markup.steps import Claim, Live, LiveMath
from reportgen.phrases import Phrases
from reportgen.report import Inline, Node

_EQUATION_LABEL = re.compile(r"\s*\{\s*#(eq-[\w-]+)\s*\}")
_LISTS = ("enumerate", "itemize", "description")


def read_inline(text: str, start: Location, source: TextSource) -> Inline:
    if not text:  # as most captions are; a worker then need not compile the pattern of tokens
        return ()
    return _InlineReader(source, source.context.cites).read(source.expanded(text), start)


def read_attributes(braces: str, of_span: bool = False) -> Attributes:
    """Parse and check the attributes of anything but a `:::` block. They cannot mark a solution."""
    attributes = parse_attributes(braces)
    check_conditions(attributes)
    if not (may_hide(attributes) or (of_span and "answer" in map(str.lower, attributes.words))):
        refuse_marks(re.split("claim|correct", braces)[0])
    if "correct" in attributes.values and not of_span:
        raise _stray_question()
    if "points" in attributes.values and not of_span:
        raise ReportError(
            "points cannot stand here", "Write `::: {.exercise points=3}`, or [A part.]{points=3}."
        )
    if "`" in braces and re.search(LIVE, braces):
        raise ReportError("code cannot write these attributes", "It can write those of a `:::` block.")
    return attributes


def with_live_values(text: str, where: Location, in_math: bool = False) -> Iterator[str | Live]:
    done = 0
    for live in re.finditer(LIVE, text):
        yield text[done : live.start()]
        yield _live(live, where.below(text.count("\n", 0, live.start())), in_math)
        done = live.end()
    yield text[done:]


def without_html_comments(html: str) -> str:
    """Remove comments outside scripts and styles. Their line breaks stay, so later line numbers hold."""
    pattern = r"(?is)(<(?:script|style|textarea)\b.*?(?:</(?:script|style|textarea)>|\Z))|<!--.*?(?:-->|\Z)"
    return re.sub(pattern, lambda found: found[1] or "\n" * found[0].count("\n"), html)


def formulas_in(html: str, where: Location) -> Inline:
    """Split HTML into raw pieces and the formulas in its text. Return () if it has no formula."""
    nodes: list[Node] = []
    for part in re.split(r"(?is)(<(?:script|style|pre|code|svg|math)\b.*?</\w+>|<[^<>]*>)", html):
        done = 0
        for token in () if part.startswith("<") else tokens().finditer(part):
            if tex := token["dollar"] or token["dollars"] or token["parens"]:
                tex = tex.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")
                nodes += [Raw(part[done : token.start()]), Math(tex, False, where, otherwise=token[0])]
                done = token.end()
        nodes.append(Raw(part[done:]))
    return tuple(nodes) if any(isinstance(node, Math) for node in nodes) else ()


class _InlineReader:
    def __init__(self, source: TextSource, cites: bool) -> None:
        self.source = source
        self.tokens = tokens(source.context.latex_brackets, cites)

    def read(self, text: str, start: Location) -> Inline:
        newlines = [match.start() for match in re.finditer("\n", text)]
        parts: list[str | Inline] = []
        done = position = 0
        while token := self.tokens.search(text, position):
            position = token.end()
            where = start.below(bisect_left(newlines, token.start()))
            label = None
            if token.lastgroup in ("display", "latex", "environment") and (
                found := _EQUATION_LABEL.match(text, position)
            ):
                label, position = found[1], found.end()
            with self.source.faults.at(where):
                if (nodes := self._nodes(token, where, label)) is not None:
                    parts += [text[done : token.start()], nodes]
                    done = position
        return styled([*parts, text[done:]])

    def _nodes(self, token: re.Match[str], where: Location, label: str | None) -> Inline | None:
        """What the token stands for, or None if it is left to Python-Markdown."""
        match token.lastgroup:
            case "live":
                return (_live(token, where, in_math=False),)
            case "verbatim":
                return _code(token)
            case "opaque" | "tag":
                return self._html(without_html_comments(token[0]), where)
            case "escaped":
                spaces = {"\n": LineBreak(), " ": Text("\xa0", "&nbsp;")}
                return (spaces.get(token[0][1]) or Text(token[0][1], token[0]),)
            case "entity":
                return (Text(unescape(token[0]), token[0]),)
            case "comment":
                return ()
            case "layout":
                return layout_command(token[0])
            case "blank":
                return (Blank(),)
            case "display" | "environment":
                return (self._math(token["dollars"] or token[0], True, where, label),)
            case "latex":
                return (self._math(token["brackets"] or token["parens"], not token["parens"], where, label),)
            case "inline" | "definition":
                return (self._math(token["dollar"] or token[0], False, where, None),)
            case "number":
                name = token["bookdown"] or token["unnamed"] or token["key"]
                is_equation = token["command"] == "eqref" or (token["bookdown"] or "").startswith("eq:")
                return (Reference(name, where, "eqref" if is_equation else "ref"),)
            case "reference":
                name = token["cited"] or token["label"]
                return (Reference(name[0].lower() + name[1:], where),)
            case "citation":
                keys = tuple(key[1:].strip("{}") for key in re.findall(KEY, token[0]))
                words = _InlineReader(self.source, cites=False).read(token[0], where)
                return (Citation(words, " ".join(token[0].split()), keys, where),)
            case "mention":
                return (Mention(token[0][1:]),)
            case "styled":
                words = self.read(token["words"][1:-1], where)
                if token["style"] == "footnote":
                    return (Footnote((Paragraph(words, where),), where),)
                return (Styled(words, STYLES[token["style"]]),) if token["style"] in STYLES else words
            case "latex_link":
                address = (Text(re.sub(r"\\(?=\W|_)", "", token["address"])),)
                return (
                    Link(self.read(token["link_words"][1:-1], where) if token["named"] else address, address),
                )
            case "other_command" if token["arguments"]:  # pandoc drops these too, and one may hold an answer
                self.source.passed_over.add(token["command_name"])
                return ()
            case "note" if token["note_name"]:
                return (FootnoteMark(token["note_name"]),)
            case "note":
                return (Footnote((Paragraph(self.read(token["note_text"], where), where),), where),)
            case "image":
                target = re.sub(r"""\s+["'].*["']\s*$""", "", token["target"]).strip(" <>")
                return self._image(target, token["caption"], read_attributes(token["size"] or ""), where)
            case "span":
                return self._span(
                    token["sentence"], read_attributes(token["attributes"], of_span=True), where
                )
            case "hiding_tag":
                return self._span(token["span_text"], read_attributes(token["span_marks"]), where)
            case "dressed_link":
                return _hiding(self.read(token["link"], where), read_attributes(token["dress"]))
            case "left":
                return None
        raise _refusal(token)

    def _math(self, tex: str, display: bool, where: Location, label: str | None) -> Node:
        respell, tex = self.source.respell, self.source.expanded(tex, includes=True)
        if re.search(r"\]\{[^{}]*\.answer\b", tex):
            fix = "End the formula before it: $t =$ [2.5]{.answer}."
            raise ReportError("an answer inside a formula would be shown to students", fix)
        if not re.search(LIVE, tex):
            return Math(respell(tex), display, where, label)
        parts = with_live_values(tex, where, in_math=True)
        return LiveMath(
            tuple(Text(respell(p)) if isinstance(p, str) else p for p in parts), display, where, label
        )

    def _span(self, sentence: str, attributes: Attributes, where: Location) -> Inline:
        inner = self.read(sentence, where)
        if condition := attributes.values.pop("claim", None):
            language = attributes.values.pop("language", "python").lower()
            if language not in ("python", "r"):
                raise ReportError(
                    f"a claim cannot be in '{language}'", "Write language=python or language=r."
                )
            claim = Claim(condition, " ".join(sentence.split()), where, "r" if language == "r" else "python")
            question = question_span(inner, attributes, where)
            return _hiding((claim, question) if question else (claim, *inner), _conditions_of(attributes))
        refuse_claims(attributes)
        if question := question_span(inner, attributes, where):
            return _hiding((question,), _conditions_of(attributes))
        return (Span(inner, attributes),)

    def _html(self, html: str, where: Location) -> Inline:
        opening = html.partition(">")[0]
        refuse_marks(opening)
        if re.search(
            r"""class\s*=\s*["']?(?:[^"'>]*\s)?(?:content-hidden|content-visible)\b""", opening
        ) or re.match(r"<aside\s.*\bnotes\b", opening):
            fix = "Write [text]{.content-hidden}, or put the tag and its closing tag on lines of their own."
            raise ReportError("this tag would hide nothing", fix)
        if re.match(r"<img\s", html, re.IGNORECASE):
            attributes = parse_attributes(html[4:-1].removesuffix("/"))
            return self._image(attributes.values.get("src", ""), "", attributes, where)
        return tuple(Raw(part) if isinstance(part, str) else part for part in with_live_values(html, where))

    def _image(self, name: str, caption: str, attributes: Attributes, where: Location) -> Inline:
        values, words = attributes.values, self.read(caption, where)
        alt = values.get("fig-alt") or values.get("alt")
        if re.match(r"(?:https?:)?//", name):  # the page makes no request, so it is offered as a link
            words = words or ((Text(alt),) if alt else ())
            say = Phrases(str(self.source.context.metadata.get("lang", "en")))
            return _hiding((Link(image_link_text(words, say), (Text(name),)),), attributes)
        if name.startswith("data:"):
            style = f' style="width:{width}"' if (width := css_length(values.get("width"))) else ""
            alt = alt or "".join(
                node.text for node in words if isinstance(node, Text)
            )  # spans are left out, since one may be hidden
            return _hiding((Raw(f'<img src="{escape(name)}" alt="{escape(alt)}"{style}>'),), attributes)
        figure = self.source.image(name)
        figure = replace(figure, caption=words, label=attributes.label, width=css_length(values.get("width")))
        return _hiding((replace(figure, alt=alt or ("" if words else figure.alt)),), attributes)


def _hiding(nodes: Inline, attributes: Attributes) -> Inline:
    """Wrap the nodes in a span if these attributes may hide them."""
    return (Span(nodes, replace(attributes, label=None)),) if may_hide(attributes) else nodes


def _conditions_of(attributes: Attributes) -> Attributes:
    """Keep only the attributes that can hide. A writer would copy an answer's other ones into the page."""
    values = {key: value for key, value in attributes.values.items() if key in (*CONDITIONS, "visibility")}
    words = [word for word in attributes.words if word.lower() not in ("answer", "correct")]
    return Attributes(attributes.label, words, values)


def _stray_question() -> ReportError:
    fix = 'Put the words in brackets, within one paragraph: [2.5]{.answer} or [Yes]{correct="x > 0"}.'
    return ReportError("these attributes belong to no span, so students would see the answer", fix)


def _code(token: re.Match[str]) -> Inline:
    text, marks = token["text"].replace("\u2060", "").replace("\n", " ").strip(" "), token["marks"] or ""
    if (engine := re.match(r"`\{(\w+)\} ", token[0])) and is_near(engine[1], "python"):
        raise ReportError(f"cannot run {engine[1]} code", "Did you mean `{python} …`?")
    if marks.startswith("{="):
        return (Raw(text),) if marks == "{=html}" else ()
    return _hiding((InlineCode(text),), read_attributes(marks))


def _live(match: re.Match[str], where: Location, in_math: bool) -> Live:
    language = (match["braced"] or "r").lower()
    return Live("python" if language == "python" else "r", match["code"].strip(), in_math, where)


def _refusal(token: re.Match[str]) -> ReportError:
    text = token[0]
    match token.lastgroup:
        case "shortcode" if not text.endswith(">}}"):
            return ReportError(f"the shortcode {text} is never closed", "End it with >}}.")
        case "shortcode" if name := re.match(r"\{\{<\s*(var|meta)\s+(.*?)\s*>", text):
            home = "_variables.yml" if name[1] == "var" else "the front matter"
            return ReportError(f"{text} has no value", f"Set '{name[2]}' in {home}.")
        case "shortcode":
            fix = "The shortcodes are `var` and `meta` and, on a line of its own, `lesson` or `include`."
            return ReportError(f"cannot use {text} here", fix)
        case "other_command":
            return ReportError(f"{text}{{ is never closed", "End it with } in the same paragraph.")
        case "switch":
            return ReportError(f"{text} would hide nothing", "Use a `::: solution` or `::: hidden` block.")
        case "claim":
            return ReportError("this claim is tied to no sentence", HOW_TO_CLAIM)
        case "condition":
            fix = "Write [text]{.content-hidden} within one paragraph, or use a `:::` block."
            return ReportError("these attributes belong to nothing, so they hide nothing", fix)
        case "question":
            return _stray_question()
        case "colons":
            fix = "Write `::: name` on a line of its own, with three colons."
            return ReportError("a block cannot open like this, so it would be shown to students as text", fix)
    if text.startswith("<!--"):
        return ReportError("this comment is never closed", "End it with -->.")
    if text[7:-1] in _LISTS:
        return ReportError(f"cannot show {text}", "Write a Markdown list: start each item with `1.` or `-`.")
    if text[7:].startswith(("tabular", "table")):
        return ReportError(f"cannot show {text}", "Write a Markdown table, with | between its cells.")
    fix = "Close it. A LaTeX environment other than align and its kin goes between $$ and $$."
    return ReportError(f"{text} opens no formula that can be read", fix)
