"""Footnotes and reference links. A definition reaches the output only through something that cites it."""

import re
from collections import ChainMap

from reportgen.errors import Location
from reportgen.render.pieces import BareReference, Footnote, Piece, Pieces

CODE_SPAN = r"(?<!`)(?P<ticks>`+)(?!`).+?(?<!`)(?P=ticks)(?!`)"
_BRACKETED = r"(?:[^\[\]]|\[[^\[\]]*\])*"
_LIFTED = re.compile(
    rf"{CODE_SPAN}|\\(?P<command>eqref|ref)\{{(?P<label>[^{{}}]+)\}}|\\.|(?P<target>\]\([^()]*\))\{{[^{{}}]*\}}"
)
_CITATION = re.compile(
    rf"{CODE_SPAN}|\\.|\^\[(?P<inline>{_BRACKETED})\]|\[\^(?P<footnote>[^\]\s]+)\]"
    rf"|\[(?P<text>{_BRACKETED})\](?:\[(?P<link>(?!\^)[^\[\]]*)\]|(?![({{]))",
    re.S,
)


class Notes:
    def __init__(self, pieces: Pieces, outer: "Notes | None" = None) -> None:
        """The definitions of `outer` hold too, where these have none of the name."""
        self.pieces = pieces
        self.footnotes: ChainMap[str, str] = outer.footnotes.new_child() if outer else ChainMap()
        self.links: ChainMap[str, str] = outer.links.new_child() if outer else ChainMap()

    def define_footnote(self, name: str, markdown: str, where: Location) -> None:
        self.footnotes.maps[0].setdefault(name, self.pieces.hole(Piece(Footnote(), where, body=markdown)))

    def define_link(self, name: str, address: str, title: str) -> None:
        quoted = f' "{title.strip()[1:-1]}"' if title else ""
        self.links.maps[0].setdefault(_key(name), address + quoted)

    def lift(self, line: str, where: Location) -> str:
        """Take LaTeX's references, pandoc's escaped spaces and the attributes of links out of a line."""

        def lifted(match: re.Match[str]) -> str:
            if match["label"]:
                reference = BareReference(match["label"], match["command"] == "eqref")
                return self.pieces.hole(Piece(reference, where))
            return match["target"] or ("&nbsp;" if match[0] == "\\ " else match[0])

        return _LIFTED.sub(lifted, line) if "\\" in line or "){" in line else line

    def cite(self, markdown: str, where: Location) -> str:
        """Put footnotes in holes and write out reference links, once every definition is known."""

        def cited(match: re.Match[str]) -> str:
            if match["inline"]:
                return self.pieces.hole(Piece(Footnote(), where, body=match["inline"]))
            if match["footnote"]:
                return self.footnotes.get(match["footnote"], match[0])
            if match["text"] is None:
                return match[0]
            text = self.cite(match["text"], where)
            if address := self.links.get(_key(match["link"] or match["text"])):
                return f"[{text}]({address})"
            return f"[{text}]" + match[0][len(match["text"]) + 2 :]

        if "[" not in markdown:
            return markdown
        return "\n\n".join(_CITATION.sub(cited, paragraph) for paragraph in markdown.split("\n\n"))


def _key(name: str) -> str:
    return " ".join(name.casefold().split())
