"""Markdown as pandoc reads it. The expected structures are those of pandoc 2.17."""

import random
import re
from contextlib import suppress

import pytest

from reportgen.errors import ReportError
from reportgen.markup.nodes import Paragraph, Text
from reportgen.render import render
from reportgen.report import Code, Printed


def outline(html):
    """The list structure and the words, without paragraphs or attributes."""
    return re.sub(r"</?(?!ul|ol|li|blockquote)\w+[^>]*>|(?<=[lq]) [^<>]*(?=>)", "", html)


@pytest.mark.parametrize("indent", ["  ", "   ", "    ", "\t"])
def test_lists_nest_by_any_indentation(make, indent):
    body = make.body(f"- a\n{indent}- b\n{indent * 2}- c\n{indent}- d\n- e")
    assert body == "<ul><li>a<ul><li>b<ul><li>c</li></ul></li><li>d</li></ul></li><li>e</li></ul>"


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("1. a\n\n   more\n2. b", "<ol><li>amore</li><li>b</li></ol>"),
        ("1. a\n\n   - b\n2. c", "<ol><li>a<ul><li>b</li></ul></li><li>c</li></ol>"),
        ("1. a\n   - b\n\n   more\n\nafter", "<ol><li>a<ul><li>b</li></ul>more</li></ol>after"),
        ("1. a\n\n   more\n   - b", "<ol><li>amore<ul><li>b</li></ul></li></ol>"),
        ("- a\nlazy\n- b", "<ul><li>alazy</li><li>b</li></ul>"),
        ("  - a\n  - b", "<ul><li>a</li><li>b</li></ul>"),
        ("- a\n\n1. b", "<ul><li>a</li></ul><ol><li>b</li></ol>"),
        ("It was in\n1985. Then", "It was in1985. Then"),
        ("R. A. Fisher", "R. A. Fisher"),
        ("> - a\n>   - b", "<blockquote><ul><li>a<ul><li>b</li></ul></li></ul></blockquote>"),
        ("1. a\n\n   ```\n   - x\n   ```\n2. b", "<ol><li>a- x</li><li>b</li></ol>"),
    ],
)
def test_list_structure(make, typed, expected):
    assert outline(make.body(typed)) == expected


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("(a) x\n(b) y", '<ol type="a" style="list-style-type: enclosed-lower-alpha">'),
        ("c. x\nd. y", 'start="3"'),
        ("i. x\nii. y", '<ol type="i">'),
        ("A.  x\nB.  y", '<ol type="A">'),
        ("Steps:\n- a", "<p>Steps:</p><ul>"),
        ("H~2~O, x^2^, ~~no~~, y ~ x ~ z", "H<sub>2</sub>O, x<sup>2</sup>, <del>no</del>, y ~ x ~ z"),
        ('"a" -- it\'s --- ...', "“a” – it’s — …"),
        ("[a *b*]{.smallcaps}", '<span class="smallcaps">a <em>b</em></span>'),
        ("<https://a.org/x_y_z>", '<a href="https://a.org/x_y_z">'),
        ("[a](https://a.org){target=_blank}.", '<a href="https://a.org">a</a>.'),
        ("[a][B] [b]\n\n[b]: https://a.org 'T'", '<a href="https://a.org" title="T">a</a> <a href'),
        ("![A map][m]\n\n[m]: https://a.org/m.png", '<a href="https://a.org/m.png">Image: A map</a>'),
        ("![A dot](data:image/png;base64,AAAA)", '<img src="data:image/png;base64,AAAA" alt="A dot">'),
        ("a \\begin{comment}\nb\n\nc\\end{comment} d", "<p>a  d</p>"),
        ("<details>\n\n    a *b*\n\n</details>", "<code>a *b*</code>"),
        ("![A map](https://a.org/m.png)", '<a href="https://a.org/m.png">Image: A map</a>'),
        ('<img src="https://a.org/m.png">', '<a href="https://a.org/m.png">Image</a>'),
        ("a\\\nb\\ c", "a<br>b\xa0c"),
        ("`[^a] ^[b] \\ref{c}`", "<code>[^a] ^[b] \\ref{c}</code>"),
        ("<div>\n*a*\n</div>", "<div><p><em>a</em></p></div>"),
        ("<style>\na > b { c: d }\n</style>", "<style>a > b { c: d }</style>"),
        ("Text\n\n    a *b* <c>", "<code>a *b* &lt;c&gt;</code>"),
        ("```r\nif (x) 1\n```", '<span class="k">if</span>'),
        ("- ```\n  *a*\n  ```", "<code>*a*</code>"),
        ("Term\n:   Meaning", "<dt>Term</dt><dd>Meaning</dd>"),
        ("#1 is &#42;a&#42; R&D", "<p>#1 is *a* R&amp;D</p>"),
        ("| a |\n|---|\n| set {1, 2} |", "<td>set {1, 2}</td>"),
    ],
)
def test_syntax(make, typed, expected):
    assert expected in make.body(typed)


@pytest.mark.parametrize(
    "table",
    [
        "| a | b |\n|---|--:|\n| $|x|$ | 1 |",
        "a | b\n--- | ---:\n$|x|$ | 1",
        "a          b\n------  ----\n$|x|$      1",
        "------------\na          b\n------  ----\n$|x|$      1\n\n------------",
        "+-------+---+\n| a     | b |\n+=======+==:+\n| $|x|$ | 1 |\n+-------+---+",
    ],
)
@pytest.mark.parametrize("placing", ["{}\n\n: Sizes {{#tbl-s}}", "Table: Sizes {{#tbl-s}}\n\n{}"])
def test_tables_of_each_style_with_a_caption_on_either_side(make, table, placing):
    body = make.body(placing.format(table), "See @tbl-s.")
    cells = [re.sub("<[^>]*>", "", cell) for cell in re.findall("<t[hd](?: [^>]*)?>(.*?)</t[hd]>", body)]
    assert cells == ["a", "b", "|x|", "1"]
    assert "Table 1.</span> Sizes</figcaption>" in body
    assert body.endswith('<p>See <a class="reference" href="#tbl-s">Table 1</a>.</p>')


def test_footnotes_are_numbered_as_cited_across_blocks(make):
    body = make.body(
        "[^b]: Second $x$.\n\n    More.\n\n[^a]: First.",
        make.box("callout-note", "One[^a] two[^b]"),
        "three^[Inline [with] brackets.] again[^a]",
    )
    assert re.findall(r'doc-noteref">(\d)', body) == ["1", "2", "3", "1"]
    assert re.search(r"First.*Second .*<math>.*<p>More.*Inline \[with\] brackets", body)


@pytest.mark.parametrize("format", ["html", "md", "json", "script", "ipynb"])
def test_uncited_definitions_reach_no_format(make, format):
    text = "Text\n\n[^a]: SECRET[^b] $\\bad$\nSECRET\n\n    SECRET\n[^b]: SECRET\n\n[key]: https://SECRET.org"
    text += "\n[other]:\n  https://SECRET.org"
    assert render(make.report(text), format, "notes") == render(make.report("Text"), format, "notes")


def test_text_stays_text(make):
    odd = Text("<b> *R&D* $10-$20 \ue0000\ue001")
    body = make.body(Paragraph((odd,), make.where), make.cell("a < b", Printed("<i>")), "\ue0000\ue001")
    assert "<p>&lt;b&gt; *R&amp;D* $10-$20 \ue0000\ue001</p>" in body
    assert "a &lt; b" in body
    assert "<samp>&lt;i&gt;</samp>" in body
    assert body.endswith("<p>\ue0000\ue001</p>")


def test_code_without_output_between_is_one_listing(make):
    hidden = Code("python", "hidden", "hidden", shown=False)
    body = make.body(make.cell("a", hidden, "b", Printed("out"), "c"))
    assert re.findall("<code>(.*?)</code>", body) == ["ab", "c"]


def test_any_jumble_of_syntax_is_rendered_or_refused(make):
    generator = random.Random(4)
    parts = [
        *(
            "\n",
            "\n",
            "\n\n",
            "  ",
            "    ",
            "- ",
            "1. ",
            "a) ",
            "> ",
            ": ",
            "```",
            "`",
            "|",
            "---",
            "--- ---",
        ),
        *(
            "+--+",
            "|-|-|",
            "[^a]",
            "[^a]: ",
            "^[",
            "[",
            "]",
            "[a]: b",
            "(",
            ")",
            "{",
            "}",
            "*",
            "<div>",
            "<pre>",
        ),
        *("word", "$x$", "$$", "\\", "\\\\", "%", "&", "#1", "\\def\\a", "\\a", "\\text", "\\tag", "\\label"),
    ]
    rendered = 0
    for _ in range(300):
        text = "".join(generator.choices(parts, k=25))
        with suppress(ReportError):
            for format in ("html", "md", "ipynb"):
                assert not re.search("[\ue000-\ue003\x02\x03]", make.text(format, text)), text
            rendered += 1
    assert rendered > 150
