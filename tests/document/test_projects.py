"""Front matter and projects written for Quarto and R Markdown. Precedence is as Quarto 1.9 gives it."""

import pytest

from reportgen import document
from reportgen.document.gathering import ReadOptions
from reportgen.document.reader import read_collecting
from reportgen.errors import Faults, ReportError


@pytest.fixture
def write(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def writing(files):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text)
        return tmp_path

    return writing


def page(keys="", body="Text."):
    return f"---\n{keys}\n---\n{body}\n"


def outline(path, *profiles):
    return [(page.name, page.prefix, page.part) for page in document.read_course(path, profiles).pages]


@pytest.mark.parametrize(
    "keys",
    [
        "echo: false",
        "format: {html: {echo: false}}",
        "format: {html: {execute: {echo: false}}}",
        "format: {pdf: {echo: false}}",
        "format: {pdf: default, html: {echo: false}}",
        "format: [{html: {echo: false}}]",
        "format: revealjs",
        "execute: {echo: true}\nformat: {html: {echo: false}}",
        "output: {html_document: {echo: no}}",
    ],
)
def test_code_is_hidden_wherever_the_front_matter_says_so(read, keys):
    assert read(page(keys), "a.qmd").settings.execute.echo is False


def test_output_is_a_chunk_option_where_it_names_no_format(read):
    assert read(page("output: false"), "a.qmd").settings.execute.output is False


def test_a_pdf_follows_its_own_format(write):
    path = write({"a.qmd": page("format: {html: default, pdf: {execute: {echo: false}}}")}) / "a.qmd"

    def echo(*formats):
        return read_collecting(Faults(), path, ReadOptions(formats=formats), None).settings.execute.echo

    assert (echo("html", "json"), echo("pdf", "json")) == (True, False)
    with pytest.raises(ReportError, match=r"a\.qmd:2: the formats 'html' and 'pdf' differ in 'echo'"):
        echo("html", "pdf")


def test_a_custom_format_brings_its_extension(write, read, fault):
    assert "no extension" in fault(page("format: exam-html"), "a.qmd")
    extension = "contributes:\n  formats:\n    common: {echo: false}\n    html:\n      filters: [hide.lua]"
    write({"_extensions/us/exam/_extension.yml": extension})
    assert "_extension.yml:5: the filter 'hide.lua'" in fault(page("format: exam-html"), "a.qmd")
    assert not read(page("format: exam-html\nignore: filters"), "a.qmd").settings.execute.echo


@pytest.mark.parametrize(
    ("keys", "name"),
    [
        ("filters: [hide.lua]", "filters"),
        ("filters: [quarto, {path: hide.lua, at: pre-ast}]", "hide.lua"),
        ("format: {html: {filters: [hide.lua]}}", "filters"),
        ("format: {html: {template: own.html}}", "template"),
        ("output: {html_document: {pandoc_args: [--lua-filter=hide.lua]}}", "pandoc_args"),
        ("output: {exams::handout: {answers: false}}", "answers"),
        ("server: shiny", "server"),
        ("exectue: {echo: false}", "exectue"),
        ("ehco: false", "ehco"),
        ("Title: A", "Title"),
        ("hypotesis: x = 0", "hypotesis"),
        ("hypothesis: x = 0", "hypothesis"),
    ],
)
def test_what_may_change_content_is_refused_unless_ignored(read, fault, keys, name):
    message = fault(page(keys), "a.qmd")
    assert message.startswith("a.qmd:2: ") and name in message
    read(page(f"{keys}\nignore: [{name}]"), "a.qmd")


def test_other_keys_are_metadata_only_in_their_files(read, fault):
    keys = "term: Spring\nsection: 002\nshow-answers: false"
    keys += "\nlocation: Hall\nlate: no\ntitle2: B\nlanguage: {toc-title: Inhalt}"
    metadata = read(page(keys), "a.qmd").context.metadata
    assert (metadata["term"], metadata["section"], metadata["show-answers"]) == ("Spring", "002", False)
    assert "unknown key 'term'" in fault(page("term: Spring"), "a.md")


def test_layers_from_the_project_down_to_the_document(write):
    root = write(
        {
            "_quarto.yml": "metadata-files: [more.yml]\na: top\nb: top\nc: top\nd: top\n"
            "format: {html: {echo: false, css: top.css}}\nknitr: {opts_chunk: {eval: false}}",
            "more.yml": "a: more",
            "top.css": "p { color: red }",
            "_variables.yml": "room: {name: Hall}",
            "week/_metadata.yml": "c: week\nd: week\nexecute: {warning: false}",
            "week/a.qmd": page("d: own\nknitr: {opts_chunk: {message: false}}"),
        }
    )
    doc = document.read(root / "week/a.qmd")
    assert [doc.context.metadata[key] for key in "abcd"] == ["more", "top", "week", "own"]
    assert (doc.context.project, doc.context.variables) == (root, {"room": {"name": "Hall"}})
    assert (doc.settings.execute.echo, doc.settings.execute.warning) == (False, False)
    assert set(doc.settings.knitr.opts_chunk) == {"eval", "message"}
    assert "red" in doc.css


def test_a_fault_is_at_its_line_in_the_file_that_holds_it(write):
    root = write({"_quarto.yml": "toc: true", "_quarto-x.yml": "\n\nexecute:\n  echo: maybe", "a.qmd": "A"})
    with pytest.raises(ReportError, match=r"^_quarto-x\.yml:4: 'echo' should be true or false"):
        document.read(root / "a.qmd", profiles=["x"])


@pytest.mark.parametrize(
    ("asked", "active", "winner"),
    [([], {"d", "g1"}, "d"), (["x", "d"], {"x", "d", "g1"}, "x"), (["g2"], {"g2"}, "top")],
)
def test_profiles(write, asked, active, winner):
    config = "p: top\nprofile: {default: d, group: [[g1, g2]]}"
    root = write({"_quarto.yml": config, "_quarto-d.yml": "p: d", "_quarto-x.yml": "p: x", "a.qmd": "A"})
    context = document.read(root / "a.qmd", profiles=asked).context
    assert (context.profiles, context.metadata["p"]) == (active, winner)


def test_definitions_come_from_every_include(write):
    script = r'<script>MathJax = {tex: {macros: {E: "\\mathbb{E}", b: ["{\\bf #1}", 1]}}}</script>'
    root = write(
        {
            "_quarto.yml": "format: {html: {include-in-header: [{file: mathjax.html}]}}",
            "mathjax.html": script,
            "defs.md": r"$$\newcommand{\V}{\mathrm{Var}}$$",
            "week/a.qmd": page("include-before-body: ../defs.md\nmacros: '\\def\\own{1}'"),
        }
    )
    tex = document.read(root / "week/a.qmd").macros
    for definition in (r"{\E}{\mathbb{E}}", r"{\b}[1]{{\bf #1}}", r"{\V}{\mathrm{Var}}", r"\def\own"):
        assert definition in tex


def test_a_book_numbers_its_chapters_by_their_headings(write):
    root = write(
        {
            "_quarto.yml": "project: {type: book}\nbook:\n  chapters:\n  - index.qmd\n"
            "  - {part: lines.qmd, chapters: [a/one.qmd, b/one.qmd, draft.qmd]}\n  appendices: [z.qmd]",
            "_quarto-more.yml": "book: {chapters: [extra.qmd]}",
            "index.qmd": "# Preface {.unnumbered}",
            "lines.qmd": "# Lines",
            "a/one.qmd": "```r\n# A comment {-}\n```\n\n# One",
            "b/one.qmd": page("title: Two"),
            "draft.qmd": page("draft: true", "# Draft"),
            "extra.qmd": "# Extra",
            "z.qmd": "# Tables",
        }
    )
    pages = [("index", "", ""), ("lines", "", "Lines"), ("a/one", "1", "Lines"), ("b/one", "2", "Lines")]
    assert outline(root / "_quarto.yml") == [*pages, ("z", "A", "")]
    assert outline(root / "_quarto.yml", "more") == [*pages, ("extra", "3", ""), ("z", "A", "")]


def test_a_website_lists_its_navigation_and_builds_what_it_renders(write):
    sidebar = "[{href: b.qmd, text: Bee}, {section: Labs, contents: 'labs/*'}, {href: 'https://example.org'}]"
    names = [
        "a.qmd",
        "b.qmd",
        "_part.qmd",
        "keys/k.qmd",
        "_old/o.qmd",
        "build/a.md",
        "README.md",
        "wip/w.qmd",
    ]
    root = write(
        dict.fromkeys(names, "Text.")
        | {
            "_quarto.yml": f"project: {{render: ['!keys/']}}\nwebsite: {{sidebar: {{contents: {sidebar}}}}}",
            "labs/x.qmd": page("order: 2"),
            "labs/y.qmd": page("order: 1"),
            "wip/_metadata.yml": "draft: true",
        }
    )
    assert [
        (p.name, p.part, p.text, p.in_sidebar) for p in document.read_course(root / "_quarto.yml").pages
    ] == [
        ("b", "", "Bee", True),
        ("labs/y", "Labs", "", True),
        ("labs/x", "Labs", "", True),
        ("a", "", "", False),
    ]


def test_a_bookdown_book(write):
    root = write(
        {
            "_bookdown.yml": "book_filename: notes",
            "_output.yml": "bookdown::gitbook:\n  code_folding: hide\n  includes: {before_body: defs.html}",
            "defs.html": r"\(\newcommand{\R}{\mathbb R}\)",
            "index.Rmd": page("title: Notes\nsite: bookdown::bookdown_site\nparams: {n: 3}", "# Preface {-}"),
            "01-a.Rmd": "# (PART) Lines {-}\n\n# First\n\nText.\n\n# (PART\\*) Curves {-}",
            "02-b.Rmd": "# Second {#second}",
            "03-divider.Rmd": "# (APPENDIX) More {-}",
            "04-c.Rmd": "# Tables",
            "_hidden.Rmd": "# No",
            "notes.Rmd": "# Left over",
        }
    )
    pages = [("index", "", ""), ("01-a", "1", "Lines"), ("02-b", "2", "Curves"), ("04-c", "A", "")]
    assert outline(root / "_bookdown.yml") == pages
    doc = document.read(root / "01-a.Rmd")
    assert (doc.settings.title, doc.settings.params, doc.settings.code_fold) == ("First", {"n": 3}, True)
    assert "mathbb" in doc.macros


def test_a_course_file_has_parts(write):
    root = write({"course.yaml": "chapters:\n- a.md\n- part: Lines\n  chapters: [x/b.md, y/b.md, y/c.md]"})
    assert outline(root / "course.yaml") == [
        ("a", "1", ""),
        ("x/b", "2", "Lines"),
        ("y/b", "3", "Lines"),
        ("c", "4", "Lines"),
    ]
    write({"course.yaml": "chapters:\n- a.md\n- part: Lines\n  chapter: [b.md]"})
    with pytest.raises(ReportError, match=r"course\.yaml:3: this is neither"):
        document.read_course(root / "course.yaml")


def test_a_sites_title_may_hold_a_variable(write):
    config = "website: {title: '{{< var code >}} notes'}"
    root = write({"_quarto.yml": config, "_variables.yml": "code: S101", "a.qmd": "A"})
    assert document.read_course(root / "_quarto.yml").title == "S101 notes"


@pytest.mark.parametrize(
    ("body", "title"),
    [
        ("```{r}\n1\n```\n\n# Lines\n\nText.", "Lines"),
        ("Text.\n\n# Lines", None),
        ("# Lines\n\n# Curves", None),
        ("# Answers {.content-hidden}", None),
        ("::: solution\n# Answers\n:::", None),
    ],
)
def test_a_page_takes_its_title_only_from_a_heading_that_opens_it(write, body, title):
    assert document.read(write({"_quarto.yml": "", "a.qmd": body}) / "a.qmd").settings.title == title
