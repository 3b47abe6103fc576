"""Citations and Word, with the pandoc on the PATH and with the one that the extra installs."""

import io
import json
import re
import shutil
import zipfile
from xml.etree import ElementTree

import pytest

from reportgen.render.pandoc import program

BIB = """\
@book{ash:2016, author = {Ash, Ann}, title = {Lines}, year = 2016, publisher = {Hill}}
@online{birch, author = {Birch, Bo}, title = {Curves <b>}, date = {2020-03-04}, url = {https://example.org/c}}
@article{secret, author = {MARKER, M}, title = {MARKER}, journal = {J}, year = 1999}
"""
STYLE = """\
<style xmlns="http://purl.org/net/xbiblio/csl" class="in-text" version="1.0">
<info><title>Numbers</title><id>numbers</id><updated>2020-01-01T00:00:00+00:00</updated></info>
<citation><layout prefix="{" suffix="}"><text variable="citation-number"/></layout></citation>
<bibliography><layout><text variable="citation-number" suffix=" is "/>
<text variable="title"/></layout></bibliography>
</style>
"""
HIDDEN = """
::: solution
See [@secret].
:::

::: notes
@secret
:::

[@secret]{.content-hidden} <!-- [@secret] -->

[^unused]: [@secret]

"""


@pytest.fixture
def write(project):
    project.write("sources.bib", BIB)
    project.write("numbers.csl", STYLE)
    return lambda text, keys="bibliography: sources.bib": project.write(
        "doc.qmd", f"---\n{keys}\n---\n{text}\n"
    )


@pytest.fixture(params=["on the path", "of the extra"])
def either_pandoc(request, monkeypatch):
    chosen = list(program._installed())[0 if request.param == "on the path" else -1]
    monkeypatch.setattr(program, "_installed", lambda: [chosen])


def words(project, name="build/doc.html"):
    return re.sub(r"<[^>]*>", "", project.read(name).partition("<main")[2].partition("</main>")[0])


def parts(content):
    with zipfile.ZipFile(io.BytesIO(content)) as package:
        return {name: package.read(name).decode(errors="replace") for name in package.namelist()}


def test_citations_read_as_pandoc_sets_them(project, write, either_pandoc):
    write("@ash:2016 [ch. 2] and [see @birch; -@ash:2016]. Ask @nobody [now], `@birch` or a@birch.org.")
    project.build("doc.qmd")
    text = words(project)
    assert re.search(r"Ash \(2016, ch\w*\.\s2\) and \(see Birch 2020; 2016\)", text)  # pandoc --citeproc
    assert "Ask @nobody [now], @birch or a@birch.org." in text
    assert re.search(r"References\s+Ash, Ann. 2016. Lines. Hill.\s+Birch, Bo. 2020. “Curves &lt;b&gt;", text)
    page = project.read("build/doc.html")
    assert set(re.findall('href="#(ref-[^"]*)', page)) == set(re.findall('id="(ref-[^"]*)', page)) != set()


def test_a_source_that_only_hidden_text_cites_is_in_no_students_file(project, write):
    write(HIDDEN + "Known [@birch].")
    project.build("doc.qmd", "--to", "html,md,json,script,ipynb,slides,docx")
    for name, content in project.files().items():
        text = str(parts(content)) if name.endswith("docx") else content.decode()
        assert not re.search("MARKER|secret", text), name
        assert "Birch, Bo" in text or name.endswith(("json", "py")), name


def test_a_key_lists_its_own_sources_after_the_handouts(project, write):
    write(HIDDEN + "Known [@birch].", "bibliography: sources.bib\ncsl: numbers.csl")
    project.build("doc.qmd", "--solutions")
    assert re.search(
        r"(?s)See \{2\}.*Known \{1\}.*1 is Curves.*2 is MARKER", words(project, "build-solutions/doc.html")
    )


def test_a_style_with_notes_makes_footnotes_but_none_inside_another(project, write, either_pandoc):
    write(
        "One [@birch]. Two[^n], again[^n].\n\n[^n]: In [@ash:2016].",
        "bibliography: sources.bib\ncsl: numbers.csl",
    )
    project.edit("numbers.csl", "in-text", "note")
    project.build("doc.qmd")
    assert re.findall(r'<div id="fn:(\d)"', project.read("build/doc.html")) == ["1", "2"]


SOURCE = {"id": "oak", "type": "book", "author": [{"family": "Oak"}], "issued": {"date-parts": [[2001]]}}


@pytest.mark.parametrize(
    "keys",
    ["bibliography: [sources.bib, a.json]", "bibliography: a.yaml", f"references: [{json.dumps(SOURCE)}]"],
)
def test_csl_sources(project, write, either_pandoc, keys):
    project.write("a.json", json.dumps([SOURCE]))
    project.write("a.yaml", f"references:\n- {json.dumps(SOURCE)}\n")
    write("See [@oak].", keys)
    project.build("doc.qmd")
    assert "See (Oak 2001)." in words(project)


@pytest.mark.parametrize(
    ("text", "bib", "expected"),
    [
        ("Fine.\nBut [see\n@brich].", BIB, r"(?s)doc.qmd:5.*no source 'brich'.*birch"),
        ("[@birch]", BIB + "@book{x, title = {", r"sources.bib:\d.*cannot be read"),
    ],
)
def test_mistakes_are_errors_at_their_lines(project, write, text, bib, expected):
    write(text)
    project.write("sources.bib", bib)
    assert re.search(expected, project.build("doc.qmd", status=1))


def test_the_bibliography_and_the_style_are_inputs(project, write):
    write("[@birch]", "bibliography: sources.bib\ncsl: numbers.csl")
    project.build("doc.qmd")
    for name, old, new in (("sources.bib", "Curves", "Bends"), ("numbers.csl", " is ", " was ")):
        project.edit(name, old, new)
        project.build("doc.qmd")
        assert new in words(project)


@pytest.mark.parametrize(
    "files",
    [
        {
            "course.yaml": "bibliography: sources.bib\nchapters: [index.Rmd, two.Rmd, z.Rmd]",
            "index.Rmd": "[@birch]",
            "z.Rmd": "::: {#refs}\n:::",
        },
        {
            "_quarto.yml": "project: {type: book}\nbook: {chapters: [index.Rmd, two.Rmd, z.Rmd]}\n"
            "bibliography: sources.bib",
            "index.Rmd": "# One\n\n[@birch]",
            "z.Rmd": "# Sources {-}\n\n::: {#refs}\n:::",
        },
        {
            "_bookdown.yml": "new_session: true",
            "index.Rmd": "---\nbibliography: [sources.bib, packages.bib]\n---\n# One\n\n[@birch]",
            "z.Rmd": "# References {-}",
        },
    ],
)
def test_a_courses_last_page_lists_the_sources_of_all(project, write, files):
    for name, text in {**files, "two.Rmd": f"# Two\n{HIDDEN}Nothing."}.items():
        project.write(name, text + "\n")
    project.build(course := next(iter(files)))
    assert "Birch, Bo" in words(project, "build/z.html")
    project.edit("two.Rmd", "Nothing", "@ash:2016")
    project.build(course)
    assert re.findall(r"Ash, Ann|Birch, Bo", words(project, "build/z.html")) == ["Ash, Ann", "Birch, Bo"]
    assert re.findall(r"Ash, Ann|Birch, Bo", words(project, "build/two.html")) == ["Ash, Ann"]
    assert not any(b"MARKER" in content for content in project.files().values())


def test_a_project_can_do_without_its_bibliography(project, write):
    project.write("_quarto.yml", "bibliography: absent.bib\nignore: [bibliography]\n")
    write("[@birch]", "title: T")
    project.build("doc.qmd")
    assert "[@birch]" in words(project)


def test_without_pandoc_only_citations_and_word_fail(project, write, monkeypatch):
    monkeypatch.setattr(program, "_installed", list)
    write("Nothing is cited.")
    project.build("doc.qmd", "--to", "html,slides")
    assert "install pypandoc-binary" in project.build("doc.qmd", "--to", "docx", status=1)
    write("[@birch]")
    assert re.search(r"(?s)doc.qmd:4.*install pypandoc-binary", project.build("doc.qmd", status=1))


WORD = r"""
## Fit

The mean $\bar y$, $\binom{n}{k}$ and ${\bf y} \binom{n}{2}$.[^a] <iframe src="frame.html"></iframe>

$$\underbrace{(a + b)^2}_{\mathrm{TSS}}$$ {#eq-a}

![A square](square.svg){#fig-a fig-alt="Four equal sides"}

```{python}
#| tbl-cap: Many columns
import pandas as pd
pd.DataFrame({f"column{i}": [-0.1234567] for i in range(9)})
```

::: {.exercise points=2 space=1in}
(a) Is it [MARKER]{.answer}?
:::

{{< pagebreak >}}

::: {.content-hidden when-format="docx"}
MARKER
:::

[^a]: A real note.
"""


@pytest.fixture
def word(project, write):
    project.write("square.svg", '<svg xmlns="http://www.w3.org/2000/svg" width="96" height="96"/>')
    project.write("frame.html", "MARKER")
    write(WORD, "title: A & B\npaper: a4")


def test_word_has_its_own_equations_tables_notes_and_pictures(project, word, either_pandoc):
    project.build("doc.qmd", "--to", "docx")
    found = parts(project.files()["doc.docx"])
    text = found["word/document.xml"]
    assert text.count("<m:oMath>") == 4
    assert "$" not in text
    assert not re.search(r'<m:type m:val="bar"', text)  # a binomial coefficient is no fraction
    assert "<m:groupChr>" in text
    assert text.count("<w:tbl>") == 2
    assert text.count(">-0.1234567<") == 9
    for expected in (
        'descr="Four equal sides"',
        "TableCaption",
        "ImageCaption",
        'w:type="page"',
        "Total: 2 points",
    ):
        assert expected in text
    assert 'w:w="11906"' in text  # A4
    assert "A real note" in found["word/footnotes.xml"]
    assert '"(%1)"' in found["word/numbering.xml"]
    assert [name[-4:] for name in found if "media" in name] == [".png"]
    assert "MARKER" not in str(found)


def test_word_names_the_key_on_every_page_in_the_authors_styles(project, word, either_pandoc):
    project.build("doc.qmd", "--to", "docx")
    shutil.copy("build/doc.docx", "plain.docx")
    with zipfile.ZipFile("plain.docx") as plain, zipfile.ZipFile("style.docx", "w") as style:
        for name in plain.namelist():
            style.writestr(name, plain.read(name).replace(b"Consolas", b"Own Font"))
        style.writestr("word/media/old.png", "a figure of the file that the styles come from")
    for key in ("paper: a4", "format: {html: default, docx: {reference-doc: style.docx}}"):
        project.edit("doc.qmd", "paper: a4", key)
        project.build("doc.qmd", "--to", "html,docx", "--solutions")
        found = parts(project.files("build-solutions")["doc.docx"])
        assert ("Own Font" in found["word/styles.xml"]) == ("style" in key)
        assert "old.png" not in str(found)
        assert any("Solutions key" in xml for name, xml in found.items() if "header" in name)
        for name in filter(re.compile(r".*\.(xml|rels)").fullmatch, found):
            ElementTree.fromstring(found[name])
    project.write("style.docx", "Not Word.")
    assert "names no Word file" in project.build("doc.qmd", "--to", "docx", "--solutions", status=1)
