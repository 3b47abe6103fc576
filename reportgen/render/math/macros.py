"""LaTeX definitions. We expand them ourselves, so that Markdown and notebooks need no preamble."""

import re
from contextlib import suppress
from dataclasses import dataclass

from reportgen.errors import ReportError
from reportgen.render.math.tex import COMMAND, argument, join, line_breaks, optional

MOST_EXPANSIONS = 5_000
LONGEST_EXPANSION = 200_000

DEFINER = re.compile(
    r"\\(?:(?:new|renew|provide)command|DeclareRobustCommand|DeclareMathOperator|DeclarePairedDelimiter"
    r"|[gex]?def|let)(?![a-zA-Z])"
)
_COMMENT = re.compile(r"(\\.)|%.*\n?[ \t]*")
_PARAMETER = re.compile(r"(?<![\\#])#([1-9])")
_PARAMETER_TEXT = re.compile(r"[^{]*")
_WANTS_ONE_TOKEN = re.compile(
    r"(?:(?<!\\)[_^]|\\(?:(?:wide)?(?:hat|tilde)|bar|vec|sqrt|(?:over|under)line))\s*\Z"
)
# Stands for the backslash of a command that \let has saved from being redefined.
_FROZEN = "\ue002"


@dataclass(frozen=True)
class Macro:
    body: str | None  # None if it is defined in a way that we cannot follow
    arity: int = 0
    default: str | None = None  # of the first argument, which makes that one optional
    starred: bool = False  # whether a star after the name is swallowed


# Commands that lecturers use and the converter lacks or sets badly, in terms of others.
_STAND_INS = {
    r"\pmb": Macro(r"\boldsymbol"),
    r"\bm": Macro(r"\boldsymbol"),
    r"\mathds": Macro(r"\mathbb"),
    r"\mathbbm": Macro(r"\mathbb"),
    r"\substack": Macro(r"\begin{subarray}{c}#1\end{subarray}", 1),
    r"\nicefrac": Macro("{}^{#1}/_{#2}", 2),
    r"\sfrac": Macro("{}^{#1}/_{#2}", 2),
    r"\textsuperscript": Macro(r"^{\text{#1}}", 1),
    r"\intertext": Macro(r"\text{#1}\notag\\", 1),
    r"\vspace": Macro("", 1, starred=True),
    r"\textcolor": Macro(r"{\color{#1}#2}", 2),
    r"\colon": Macro(r"{:}\;"),
    r"\require": Macro("", 1),
    r"\cancelto": Macro(r"\overset{#1}{\cancel{#2}}", 2),
    r"\bbox": Macro(r"\boxed{#2}", 2, default=""),
    r"\colorbox": Macro(r"\boxed{\text{#2}}", 2),
    r"\rule": Macro(r"\underline{\hspace{#2}}", 3, default=""),
    r"\underaccent": Macro(r"\underset{#1{}}{#2}", 2),
    r"\pmatrix": Macro(r"\begin{pmatrix}#1\end{pmatrix}", 1),
    r"\eqalign": Macro(r"\begin{aligned}#1\end{aligned}", 1),
    **dict.fromkeys([r"\dotsb", r"\dotsm", r"\dotsi"], Macro(r"\cdots")),
    r"\qed": Macro(r"\quad\square"),
    r"\textdegree": Macro("°"),
    r"\hdashline": Macro(r"\hline"),
    r"\cr": Macro(r"\\"),
    r"\newline": Macro(r"\\"),
    r"\hfill": Macro(r"\quad"),
    r"\strut": Macro(r"\mathstrut"),
    r"\LaTeX": Macro(r"\text{LaTeX}"),
    **dict.fromkeys([r"\hdots", r"\dotsc", r"\dotso"], Macro(r"\ldots")),
    **dict.fromkeys([r"\mbox", r"\hbox", r"\textnormal"], Macro(r"\text")),
    **dict.fromkeys([r"\ensuremath", r"\mathnormal", r"\smash", r"\mathclap"], Macro("{#1}", 1)),
    **{
        f"\\{name}": Macro("")
        for name in [
            *("tiny", "scriptsize", "footnotesize", "small", "normalsize", "large", "Large", "LARGE"),
            *("huge", "Huge", "allowbreak", "nobreak", "xspace", "protect", "relax", "qedhere"),
            *("displaybreak", "noindent", "centering"),
        ]
    },
}


class Macros:
    """The definitions in force at some point of a document."""

    def __init__(self) -> None:
        self.known = dict(_STAND_INS)

    def copy(self) -> "Macros":
        other = Macros()
        other.known = dict(self.known)
        return other

    def read(self, preamble: str) -> None:
        """Learn the definitions of a .tex file, and pass over all else in it."""
        preamble = _COMMENT.sub(lambda match: match[1] or "", preamble)
        position = 0
        while match := DEFINER.search(preamble, position):
            position = match.end()
            with suppress(ReportError):  # a broken definition matters only to a formula that uses it
                position = self._define(match[0], preamble, position)

    def expand(self, tex: str) -> str:
        """`tex` without definitions or macros, each part still on its line."""
        position, expansions = 0, 0
        while match := COMMAND.search(tex, position):
            name = match[0]
            if DEFINER.fullmatch(name):
                text, end = "", self._define(name, tex, match.end())
            elif name in self.known:
                text, end = self._call(name, tex, match.end())
            else:
                position = match.end()
                continue
            expansions += 1
            if expansions > MOST_EXPANSIONS or len(tex) > LONGEST_EXPANSION:
                raise ReportError(f"the macro {name} never stops expanding", "Is it defined by itself?")
            position = match.start()
            if not COMMAND.fullmatch(text) and _WANTS_ONE_TOKEN.search(tex, max(position - 20, 0), position):
                text = f"{{{text}}}"
            tex = join(tex[:position], text.replace("\n", " "), line_breaks(tex[position:end]), tex[end:])
        return tex.replace(_FROZEN, "\\")

    def _call(self, name: str, tex: str, position: int) -> tuple[str, int]:
        macro = self.known[name]
        if macro.body is None:
            raise ReportError(
                f"the definition of {name} cannot be used here",
                rf"Define it as \newcommand{{{name}}}[n]{{…}}, with balanced braces.",
            )
        position += macro.starred and tex.startswith("*", position)
        arguments = []
        if macro.default is not None:
            given, position = optional(tex, position)
            arguments.append(macro.default if given is None else given)
        while len(arguments) < macro.arity:
            given, position = argument(tex, position)
            arguments.append(given)
        parts = _PARAMETER.split(macro.body)
        if any(int(digit) > len(arguments) for digit in parts[1::2]):
            raise ReportError(f"the definition of {name} uses more arguments than it declares")
        parts[1::2] = [arguments[int(digit) - 1] for digit in parts[1::2]]
        return join(*parts), position

    def _define(self, definer: str, tex: str, position: int) -> int:
        """Learn the definition that follows `definer`, and return where it ends."""
        star = "*" * tex.startswith("*", position)
        name, position = argument(tex, position + len(star))
        name = name.strip()
        if not COMMAND.fullmatch(name) or tex.startswith("@", position):
            raise ReportError(f"{definer} must be followed by the name of a command")
        earlier = self.known.get(name)
        self.known[name] = Macro(None)
        if definer == r"\let":
            other, position = argument(tex, position)
            if other == "=":
                other, position = argument(tex, position)
            macro = self.known.get(other, Macro(other.replace("\\", _FROZEN)))
        elif definer.endswith("def"):
            parameters = _PARAMETER_TEXT.match(tex, position)[0]  # type: ignore[index]
            body, position = argument(tex, position + len(parameters))
            plain = not _PARAMETER.sub("", parameters).strip()
            macro = Macro(body if plain else None, parameters.count("#"))
        elif definer == r"\DeclareMathOperator":
            body, position = argument(tex, position)
            macro = Macro(rf"\operatorname{star}{{{body}}}")
        elif definer == r"\DeclarePairedDelimiter":
            left, position = argument(tex, position)
            right, position = argument(tex, position)
            macro = Macro(rf"\left{left} #1 \right{right}", 1, starred=True)
        else:
            arity, position = optional(tex, position)
            default, position = optional(tex, position)
            body, position = argument(tex, position)
            arity = (arity or "0").strip()
            macro = Macro(body, int(arity), default) if arity.isdecimal() else Macro(None)
        self.known[name] = earlier if earlier and definer == r"\providecommand" else macro
        return position
