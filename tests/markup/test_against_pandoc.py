"""Documents composed at random from pandoc's constructs have the structure that pandoc reads in them."""

import json
import random
import shutil
import subprocess
from pathlib import Path
from textwrap import indent

import pytest

from reportgen.document.parser import Parser
from reportgen.errors import Location
from reportgen.markup import nodes as n
from reportgen.markup.linking import linked
from reportgen.phrases import Phrases

WORDS = [
    *("slope", "fit", "a_b", "R&D", "x < y", "$5", "p. 45", "*it*", "**very so**", "**Q1. **", "`a|b`"),
    *("$x^2$", "$a|b$", "H~2~O", "x^2^", "~~no~~", "[site](https://a.org/x_y)", "[odd]", "[so]{.mark}"),
    *(r"\*", "^[An *aside*.]", "<!-- not this -->", "$$y = 1$$"),
]
MARKERS = {
    "-": ["-", "-", "-"],
    "*": ["*", "*", "*"],
    "1": ["1.", "2.", "3."],
    "9": ["9)", "10)", "11)"],
    "a": ["(a)", "(b)", "(c)"],
    "h": ["h.", "i.", "j."],
    "A": ["A)", "B)", "C)"],
    "i": ["i.", "ii.", "iii."],
    "iv": ["(iv)", "(v)", "(vi)"],
    "@": ["(@)", "(@)", "(@)"],
}
STYLES = {"Decimal": "1", "LowerAlpha": "a", "UpperAlpha": "A", "LowerRoman": "i", "Example": "@"}
TAGS = {"Emph": "em", "Strong": "strong", "Strikeout": "del", "Subscript": "sub", "Superscript": "sup"}


class Composer:
    def __init__(self, seed):
        self.draw = random.Random(seed)

    def words(self):
        return " ".join(["So", *self.draw.sample(WORDS, self.draw.randint(0, 3)), "on"])

    def blocks(self, depth, most=3):
        leaves = [self.paragraph, self.heading, self.fence, self.formula, self.table, self.lines, self.code]
        kinds = leaves + [self.items, self.items, self.quotation, self.box, self.definitions] * bool(depth)
        return "\n\n".join(self.draw.choice(kinds)(depth - 1) for _ in range(self.draw.randint(1, most)))

    def paragraph(self, _):
        return f"{self.words()}\n{self.words()}"

    def heading(self, _):
        return self.draw.choice(["## {}", "{}\n====", "#### {}"]).format(self.words())

    def fence(self, _):
        return "```r\n- a\n\n  > $b$\n```"

    def code(self, _):
        return "Output:\n\n        Estimate\n    x   *1*"

    def formula(self, _):
        return "$$\na\n= b\n$$"

    def lines(self, _):
        return f"| {self.words()}\n| {self.words()}"

    def quotation(self, depth):
        return indent(self.blocks(depth), "> ", lambda _: True)

    def box(self, depth):
        return f"::: aside\n{self.blocks(depth)}\n\n:::"

    def definitions(self, depth):
        return f"A term\n\n:   {self.words()}\n\n{indent(self.blocks(depth, 1), '    ')}"

    def items(self, depth):
        items, tight = [], self.draw.random() < 0.4
        for marker in self.draw.choice(list(MARKERS.values()))[: self.draw.randint(1, 3)]:
            marker = marker.ljust(3) if marker == "(@)" or self.draw.random() < 0.3 else marker
            rest = self.draw.choice(["", "\n- in\n- it"]) if tight else f"\n\n{self.blocks(depth, 2)}"
            items.append(f"{marker} {self.words()}{indent(rest, ' ' * (len(marker) + 1))}")
        return ("\n" if tight else "\n\n").join(items)

    def table(self, _):
        cells = self.draw.choices(["a", r"$\beta_1$", "*b* c", "12.5", "`x`"], k=6)
        rows = [cells[:2], cells[2:4], cells[4:]]
        head, one, two = (f"{a:<12}  {b:>12}" for a, b in rows)
        piped = [f"| {a:<12} | {b:<12} |" for a, b in rows]
        dashes, border = f"{'-' * 12}  {'-' * 12}", f"+{'-' * 14}+{'-' * 14}+"
        styles = [
            [piped[0], "|:--|--:|", *piped[1:]],
            [head, dashes, one, two],
            [dashes, head, one, two, dashes],
            ["-" * 26, head, dashes, one, "more", "", two, "-" * 26],
            [border, piped[0], border.replace("-", "="), piped[1], border, piped[2], border],
        ]
        # A caption alone could belong to the table before this one.
        return "Data:\n\n" + "\n".join(self.draw.choice(styles)) + self.draw.choice(["", "\n\n: A *caption*"])


def theirs(node):
    """Pandoc's JSON as text that shows the structure."""
    if isinstance(node, list):
        return "".join(map(theirs, node))
    kind, c = node["t"], node.get("c")
    match kind:
        case "Str":
            return c
        case "Space" | "SoftBreak" | "RawInline":
            return " "
        case "Code" | "CodeBlock":
            return f"<code {c[1]!r}>"
        case "Math":
            return f"<math {c[0]['t'] == 'DisplayMath'} {c[1]}>"
        case "Link":
            return f"<a {c[2][0]} {theirs(c[1])}>"
        case "Span" | "Div":
            return f"<{c[0][1][0]} {theirs(c[1])}>"
        case "Header":
            return f"<h{c[0]} {theirs(c[2])}>"
        case "LineBlock":
            return f"<lines {'<br>'.join(map(theirs, c))}>"
        case "BulletList" | "OrderedList":
            style = "-" if kind == "BulletList" else STYLES[c[0][1]["t"]]
            items = "".join(f"<item {theirs(item)}>" for item in (c if style == "-" else c[1]))
            return f"<list {style} {1 if style in '-@' else c[0][0]} {items}>"
        case "DefinitionList":
            terms = (f"<term {theirs(t)}>" + "".join(f"<item {theirs(d)}>" for d in ds) for t, ds in c)
            return f"<definitions {''.join(terms)}>"
        case "Table":
            rows = ("".join(f"<item {theirs(cell[4])}>" for cell in row[1]) for row in c[3][1] + c[4][0][3])
            caption = theirs(c[1][1][0]["c"]) if c[1][1] else ""
            return f"<table {len(c[3][1])} {caption} {''.join(f'<row {row}>' for row in rows)}>"
    names = TAGS | {"Para": "p", "Plain": "p", "BlockQuote": "quotation", "Note": "footnote"}
    return f"<{names[kind]} {theirs(c)}>"


def ours(nodes):
    return "".join(map(our_node, nodes))


def our_node(node):
    match node:
        case n.Text():
            return node.text
        case n.LineBreak():
            return "<br>"
        case n.InlineCode():
            return f"<code {node.text!r}>"
        case n.Listing():
            return f"<code {node.source!r}>"
        case n.Math():
            return f"<math {node.display} {node.tex}>"
        case n.Link():
            name = f"a {ours(node.address)}"
        case n.Span() | n.Box():
            name = node.attributes.words[0]
        case n.Heading():
            name = f"h{node.level}"
        case n.ItemList():
            name = f"list {node.style} {node.start}"
        case n.TypedTable():
            name = f"table {node.head} {ours(node.caption)}"
        case n.Styled():
            name = node.tag
        case _:
            names = {n.Paragraph: "p", n.LineBlock: "lines", n.DefinitionList: "definitions"}
            name = names.get(type(node), type(node).__name__.lower())
    return f"<{name} {ours(node.children)}>"


@pytest.mark.parametrize("seed", range(40))
def test_the_structure_is_pandocs(seed):
    pandoc = shutil.which("pandoc") or pytest.skip("pandoc is not installed")
    text = Composer(seed).blocks(depth=3, most=8) + "\n"
    command = [pandoc, "--from", "markdown-smart", "--to", "json"]
    read = subprocess.run(command, input=text.encode(), capture_output=True, check=True)
    parser = Parser(Path("doc.md"))
    tree = linked(parser.blocks(text, Location("doc.md")), Phrases())
    parser.faults.raise_any()
    assert ours(tree).split() == theirs(json.loads(read.stdout)["blocks"]).split(), text
