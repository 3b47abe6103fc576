"""Nothing that is hidden reaches a student's file. The rules are those of Quarto's "Conditional Content"."""

import re
import subprocess
import sys
from base64 import b64decode

import pytest

from reportgen import document, runner
from reportgen.errors import ReportError
from reportgen.render import render
from reportgen.render.site import summarise

FRONT = "---\nparams: {key: false}\ndraft-notes: true\ndownloads: [script, notebook]\n---\n"
CHUNK = '```{python%s}\nprint("SECRET")\n```'
MARKS = [
    ".hidden",
    ".content-hidden",
    '.content-visible when-profile="key"',
    '.content-hidden unless-profile="key"',
    '.content-visible when-meta="params.key"',
    '.content-hidden when-meta="draft-notes"',
    ".content-visible unless-meta=draft-notes",
    '.content-visible when-format="pdf"',
    '.content-hidden when-format="html"',
    '.content-visible when-format="html" when-profile="key"',
]
PLACES = {
    "block": f"::: {{MARK}}\n# SECRET\n\nSECRET^[SECRET] $SECRET$\n\n{CHUNK % ''}\n:::",
    "block in a list": "1. Question\n\n   ::: {MARK}\n   SECRET\n   :::\n2. Next",
    "block in a quotation": "> ::: {MARK}\n> SECRET\n> :::",
    "callout": '::: {.callout-tip MARK title="SECRET"}\nSECRET\n:::',
    "span": "It is [*SECRET* [a] `{python} 'SECRET'`]{MARK}.",
    "span in a heading": "# Slope [SECRET]{MARK}",
    "span in a table": "| a |\n|---|\n| [SECRET]{MARK} |\n\n: Sizes [SECRET]{MARK}",
    "code and link": "`SECRET`{MARK} [SECRET](https://a.org/SECRET){MARK}",
    "listing": "```{.python MARK}\nSECRET\n```",
    "chunk": CHUNK % " MARK",
    "section": f"## SECRET {{MARK}}\n\nSECRET\n\n### SECRET\n\n{CHUNK % ''}\n\n## Next",
    "tab": "::: panel-tabset\n## One\na\n\n## SECRET {MARK}\nSECRET\n:::",
    "definition": "See [it][a].[^b]\n\n::: {MARK}\n[a]: https://a.org/SECRET\n\n[^b]: SECRET\n:::",
    "live fences": "`{python} '''::: {MARK}'''`\nSECRET\n\n" + CHUNK % "" + "\n\n`{python} ':::'`",
    "live attributes": "::: {`{python} '''MARK'''`}\nSECRET\n:::",
    "live span": "It is `{python} '''[SECRET]{MARK}'''`.",
    "printed fences": "```{python}\n#| output: asis\nprint('''::: {MARK}''')\n```\n\nSECRET\n\n"
    "```{python}\n#| output: asis\nprint(':::')\n```",
    "printed heading": "```{python}\n#| output: asis\nprint('''# A {MARK}''')\n```\n\nSECRET\n\n# Next",
}
OTHERS = [
    "```{=html}\n<p>A</p><!-- SECRET -->\n```\n\n<svg>\n<!-- SECRET -->\n</svg>",
    "::: d-none\nSECRET\n:::",
    '<div class="d-none">\nSECRET\n</div>',
    "![A dot [SECRET]{.hidden} <!-- SECRET -->](data:image/png;base64,AAAA)",
    r"It is \ans{SECRET}, \phantom{$SECRET$} or \textcolor[rgb]{1,1,1}{a \emph{SECRET}}.",
    "---\n# SECRET\ndescription: SECRET\n---",
    "::: notes\nSECRET\n\n" + CHUNK % "" + "\n:::",
    '<aside class="notes">\nSECRET\n</aside>',
    '<div class="content-hidden">\n<div>\nSECRET\n</div>\nSECRET\n</div>',
    'It is <span class="content-hidden">*SECRET* <span>a</span> SECRET</span>.',
    '## SECRET {visibility="hidden"}\n\nSECRET\n\n## Next',
    '```{python}\n#| classes: content-hidden\nprint("SECRET")\n```',
    "<div class=\"`{python} 'hidden'`\">\nSECRET\n</div>",
    "`{python} '<!--'`\n\nSECRET\n\n" + CHUNK % "" + "\n\n`{python} '-->'`",
    "> ::: solution\n> SECRET\n> :::",
    "```{solution}\nSECRET\n```",
    "`{python} '::: solution'`\n\nSECRET\n\n`{python} ':::'`",
    "It is `{python} '<!-- SECRET -->'`.",
]


def everything(built):
    """All that a student gets but the PDF, with the page's downloads unpacked."""
    files = [built.text(format) for format in ("html", "md", "json", "script", "ipynb")]
    downloads = re.findall(r'octet-stream;base64,([^"]*)', files[0])
    assert len(downloads) == 2
    files += [b64decode(data).decode() for data in downloads]
    return "\n".join([*files, repr(summarise(built.report, "page"))])


def printed(built, tmp_path):
    (tmp_path / "page.pdf").write_bytes(render(built.report, "pdf", "page")["page.pdf"])
    return subprocess.run(["pdftotext", tmp_path / "page.pdf", "-"], capture_output=True, text=True).stdout


@pytest.mark.parametrize("place", PLACES)
def test_every_condition_hides_in_every_place(make, place):
    parts = [f"{PLACES[place].replace('MARK', mark)}\n\nSHOWN{i}." for i, mark in enumerate(MARKS)]
    built = make(FRONT + "\n\n".join(parts), "doc.qmd")
    assert "SECRET" not in everything(built)
    assert len(re.findall(r"SHOWN\d", built.text())) == len(MARKS)


@pytest.mark.parametrize("place", PLACES)
def test_a_condition_that_holds_shows_it(make, place):
    text = PLACES[place].replace("MARK", '.content-visible when-meta="params.key"')
    assert "SECRET" in make(FRONT + text, "doc.qmd", key="true").text("html")


@pytest.mark.parametrize("text", OTHERS)
def test_other_ways_to_hide(make, text):
    built = make(f"{FRONT}{text}\n\nSHOWN", "doc.qmd")
    assert "SECRET" not in everything(built)
    assert "SHOWN" in built.text()


def test_the_title_can_hide_words(make):
    built = make(FRONT.replace("---\n", "---\ntitle: Work [SECRET]{.hidden}\n", 1) + "Text", "doc.qmd")
    assert "SECRET" not in everything(built)


def test_the_pdf_is_a_format_of_its_own(make, chromium, tmp_path):
    marks = [mark for mark in MARKS if "format" not in mark] + ['.content-hidden when-format="pdf"']
    hidden = [PLACES[place].replace("MARK", mark) for place in ("block", "span") for mark in marks]
    tabs = "::: panel-tabset\n## A\nFIRST\n\n## B\nSECOND\n:::"
    shown = '[PAPER]{.content-visible when-format="pdf"}'
    text = printed(make(FRONT + "\n\n".join([*hidden, OTHERS[0], tabs, shown]), "doc.qmd"), tmp_path)
    assert re.findall("[A-Z]{5,}", text.replace("CONTENTS", "")) == ["FIRST", "SECOND", "PAPER"]


def test_a_profile_shows_its_own(make, tmp_path):
    make('[A]{.content-visible when-profile="key"} [B]{.content-hidden when-profile="key"}', "doc.qmd")
    read = document.read(tmp_path / "doc.qmd", profiles=["key"])
    assert render(document.assemble(read, runner.run(read)), "md", "a")["a.md"].split(b"\n\n")[1] == b"A"


def test_notes_are_in_the_key_and_shift_no_number(make):
    text = "::: notes\n$$a$$ {#eq-a}\n:::\n\n$$b$$ {#eq-b}"
    assert re.findall(r"tag\{(\w+)", make(text, "doc.qmd", solutions=True).text()) == ["S1", "1"]


def test_notes_may_hold_what_does_not_run_for_students(make):
    text = '::: solution\nA\n:::\n\n::: notes\n[SECRET]{claim="True"}\n:::\n\n`{python} 6 * 7`'
    assert re.search("(?s)SECRET.*42", make(text, "doc.qmd", solutions=True).text())


def test_hidden_chunks_run_and_their_macros_hold(make):
    built = make(
        "::: hidden\n$$\\def\\a{b} SECRET$$\n\n```{python}\nx = 7\n```\n:::\n\n$\\a `{python} x`$", "a.md"
    )
    assert "$b 7$" in built.text()
    assert "SECRET" not in built.text("html")
    assert all("hides is left out here" in built.text(format) for format in ("script", "ipynb"))


def test_a_hidden_lesson_leaves_no_result_and_no_hole_in_the_script(make):
    front = "---\ndata: mtcars.csv\nmodels: {shown: mpg ~ wt, SECRET: mpg ~ hp}\n---\n"
    lesson = "{{< lesson least-squares model=%s >}}"
    built = make(f"{front}::: content-hidden\n{lesson % 'SECRET'}\n:::\n\n{lesson % 'shown'}", "doc.qmd")
    assert not any("SECRET" in built.text(format) for format in ("html", "json", "script"))
    subprocess.run(
        [sys.executable, "-"], input=built.text("script").encode(), check=True, capture_output=True
    )


def test_code_cannot_hide_a_lesson_but_can_hide_a_result(make):
    text = (
        "---\ndata: mtcars.csv\nmodels: {m: mpg ~ wt}\n---\n`{python} '::: hidden'`\n\n%s\n\n`{python} ':::'`"
    )
    assert '"models": {}' in make(text % "`{python} models['m'].coef['wt']`", "doc.qmd").text("json")
    with pytest.raises(ReportError, match=r"doc.qmd:7: a lesson cannot be kept off"):
        make(text % "{{< lesson summary >}}", "doc.qmd")


def test_a_parameter_that_only_hidden_code_names_is_in_no_script(make):
    front = FRONT.replace("key: false", "answer: SECRET, size: 3")
    text = "::: hidden\n```{python}\nparams['answer']\n```\n:::\n\n```{python}\nparams['size']\n```"
    assert "SECRET" not in everything(make(front + text, "doc.qmd"))


def test_what_only_another_format_shows_may_hold_what_a_page_cannot(make):
    built = make('Text\n\n::: {.content-visible when-format="pdf"}\n![](absent.pdf)\n:::', "doc.qmd")
    assert "Text" in built.text("html")
    with pytest.raises(ReportError, match=r"doc.qmd:4: .*absent.pdf"):
        built.text("pdf")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('::: {.content-visible when-profle="key"}\nA\n:::', "Did you mean 'when-profile'"),
        ('::: {when-profile="key"}\nA\n:::', "hides nothing"),
        ("[A]{.content-hiden}", "hides nothing"),
        ("[A\n\nB]{.content-hidden}", "hide nothing"),
        ("**A**{.content-hidden}", "hide nothing"),
        ('A <span class="content-hidden">B', "hide nothing"),
        ("[A]{.`{python} 'content-hidden'`}", "cannot write these attributes"),
        ("`{python} '['`A`{python} ']{.content-hidden}'`", "hide nothing"),
        ("# A `{python} '{.content-hidden}'`", "hide nothing"),
        ("`{python} '::: hidden'`\n\nA", "never closed"),
        ("A\n\n`{python} ':::'`", "close no block"),
        ("`{python} '<!--'` A", "never closed"),
    ],
)
def test_a_mark_that_would_hide_nothing_is_an_error(make, text, words):
    with pytest.raises(ReportError, match=rf"doc.qmd:\d: (?s:.*){words}"):
        make(text, "doc.qmd").text()


def test_xaringans_notes_and_excluded_slides(make):
    slides = [
        "class: center\n\n# SHOWN1\n\n???\nSECRET",
        "class: inverse\n# SHOWN2",
        "exclude: true\n\n# SECRET\n???\nSECRET",
        "SHOWN3\n--\n```\n???\nSHOWN4\n```\n???\n- SECRET",
    ]
    front = FRONT.replace("---", "---\noutput: xaringan::moon_reader", 1)
    built = make(front + "\n---\n".join(slides), "doc.Rmd")
    assert "SECRET" not in everything(built)
    assert "class:" not in built.text()
    assert set(re.findall(r"SHOWN(\d)", built.text())) == set("1234")
