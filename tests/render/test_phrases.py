"""Fixed words follow the document's language."""

import re
import tomllib
from dataclasses import replace

import pytest

from reportgen import build
from reportgen.phrases import languages
from reportgen.publish.output.recognition import Origin, recognised_in
from reportgen.render import render
from reportgen.render.html.index import site_files
from reportgen.render.site import Site, summarise
from reportgen.resources import TEMPLATES


def catalogue(language):
    return tomllib.loads((TEMPLATES / "phrases" / f"{language}.toml").read_text("utf-8"))


@pytest.mark.parametrize("language", languages())
def test_each_language_has_every_phrase_with_the_same_blanks_and_no_markup(language):
    def blanks(phrases):
        return {key: sorted(re.findall(r"\{\w*\}", words)) for key, words in phrases.items()}

    assert blanks(catalogue(language)) == blanks(catalogue("en"))
    assert not re.search(r'[<>&"*_]', "".join(catalogue(language).values()))


@pytest.mark.parametrize("format", ["html", "md", "ipynb", "script", "slides", "moodle"])
def test_no_english_phrase_is_left_in_a_spanish_file(make, specimen, format):
    points = make.blocks(["::: {.exercise points=2}\n[3]{.answer} ![](https://example.org/a.png)\n:::"])
    report = replace(specimen, lang="es-MX", variant="2", blocks=specimen.blocks + points)
    site = Site("Curso", (summarise(report, "a"),))
    files = render(report, format, "a", site) | site_files(site, make.report(lang="es"))
    del files["search-index.js"]
    text = re.sub(r"(?s)<style>.*?</style>|\n *//[^\n]*", "", b"".join(files.values()).decode())
    english, spanish = catalogue("en"), catalogue("es")
    typed = {"Exercises", "Notes", "Image"}  # by the specimen's author
    words = {words.partition("{")[0].strip() for key, words in english.items() if words != spanish[key]}
    assert not [
        w for w in words - typed if w[:1].isupper() and re.search(rf"(?<![\w.]){re.escape(w)}(?!\w)", text)
    ]
    assert "Ejercicio C.2" in text


def test_a_language_that_we_lack_gets_english(make):
    assert "Figure 1" in make.body(make.figure("A line."), lang="fi")


@pytest.mark.parametrize("name", ["notes.qmd", "notes.md"])
def test_crossref_titles_override_the_language(tmp_path, name):
    (tmp_path / name).write_text(
        "---\nlang: de\ntoc-title: Themen\n"
        "crossref: {tbl-title: '<Tafel> {x}', tbl-prefix: Taf., exr-title: Übung, eq-prefix: ''}\n---\n\n"
        "# A {#sec-a}\n\n@tbl-a, @exr-a, @eq-a, @sec-a ![](https://example.org/a.png)\n\n"
        "# B\n\n$$x$$ {#eq-a}\n\n"
        "| a |\n|---|\n| 1 |\n\n: Werte {#tbl-a}\n\n::: {#exr-a}\nLos.\n:::\n",
        "utf-8",
    )
    build(tmp_path / name, output=tmp_path / "out")
    page = (tmp_path / "out/notes.html").read_text("utf-8")
    assert re.findall(r'class="reference"[^>]*>([^<]*)', page) == ["Taf. 1", "Übung 1", "1", "Abschnitt 1"]
    assert all(words in page for words in ["&lt;Tafel&gt; {x} 1.", ">Themen<", ">Bild<"])


def test_words_added_to_the_output_follow_the_language(tmp_path):
    code = "import matplotlib.pyplot as plt\nplt.gca().set(xlabel='a', ylabel='b');\nprint('x\\n' * 1500)"
    (tmp_path / "a.qmd").write_text(f"---\nlang: de\n---\n```{{python}}\n{code}\n```\n", "utf-8")
    (page,) = build(tmp_path / "a.qmd", output=tmp_path / "out")
    assert re.search(r"\[… 1\u00a0\d+ Zeilen ausgelassen …\]", page.read_text("utf-8"))
    assert 'alt="Grafik von b gegen a"' in page.read_text("utf-8")


def test_a_key_is_recognised_in_any_language(make, tmp_path):
    report = make.report("Texte", lang="fr", solutions=True, variant="7", versions={"reportgen": "1"})
    for format in ("html", "md"):
        for name, content in render(report, format, "exam-7").items():
            (tmp_path / name).write_bytes(content)
    key = Origin("exam", "variants", True)
    assert recognised_in(tmp_path) == {"exam-7.html": key, "exam-7.md": key}
