"""What Quarto, R Markdown and bookdown add to Markdown, as their manuals describe it."""

import re

import pytest

from reportgen.errors import ReportError

TABS = [
    "::: {.panel-tabset}\n## One\nfirst\n\n### Inner\n\n## Two\n$$x$$ {#eq-a}\n:::\n\nAfter @eq-a",
    "# Top {.tabset}\n\n## One\nfirst\n\n### Inner\n\n## Two\n$$x$$ {#eq-a}\n\n# {-}\n\nAfter @eq-a",
]


@pytest.fixture
def project(tmp_path):
    (tmp_path / "_quarto.yml").write_text("project: {type: default}\n")
    (tmp_path / "_variables.yml").write_text("term: '*Spring*'\nsite: {url: 'https://a.org'}\n")
    (tmp_path / "parts").mkdir()
    return tmp_path


def test_variables_and_metadata(make, project):
    text = "{{< var term >}} [{{< meta code >}}]({{< var site.url >}}) `{{{< var term >}}}`"
    built = make(f"---\ntitle: Notes for {{{{< meta code >}}}}\ncode: ST 101\n---\n{text}", "a.qmd")
    assert "# Notes for ST 101\n\n*Spring* [ST 101](https://a.org) `{{< var term >}}`" in built.text()


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("{{< var absent >}}", "has no value"),
        ("{{< lesson data >}", "never closed"),
        ("\\ifanswers\n42\n\\fi", "would hide nothing"),
        ("\\ans{One\n\nand two}", "never closed"),
        ('<aside class="notes">Say 42</aside>', "would hide nothing"),
        ("So {{< kbd a >}}", "cannot use"),
        ("\\begin{enumerate}\n\\item a\n\\end{enumerate}", "Markdown list"),
    ],
)
def test_faults_name_their_line(make, text, words):
    with pytest.raises(ReportError, match=rf"a.qmd:3: (?s:.*){words}"):
        make(f"Text\n\n{text}", "a.qmd")


def test_in_a_project_includes_start_from_the_main_document(make, project):
    files = {"parts/_a.md": "{{< include parts/_b.md >}}", "parts/_b.md": "![](/dot)", "m.tex": r"\def\a{b}"}
    for name, text in (files | {"dot.png": "png"}).items():
        (project / name).write_text(text)
    text = "{{< include parts/_a.md >}}\n\n::: hidden\n$$\n{{< include m.tex >}}\n$$\n:::\n\n$\\a$"
    assert "![dot][image-1]\n\n$b$" in make(text, "a.qmd").text()


def test_in_a_project_an_escaped_bracket_is_a_bracket(make, project):
    assert "<p>[2 points] (a)</p>" in make(r"\[2 points\] \(a\)", "a.qmd").text("html")


@pytest.mark.parametrize(
    "theorem",
    ['::: {.theorem #best name="Best line"}\n$a$\n:::', '```{theorem, best, name="Best line"}\n$a$\n```'],
)
def test_bookdowns_theorems_are_numbered(make, theorem):
    text = make(f"::: theorem\nFirst\n:::\n\n{theorem}\n\nSee \\@ref(thm:best).", "a.Rmd").text()
    assert "> **Theorem 2** (Best line)\n>\n> $a$\n\nSee [2](#thm-best)." in text


def test_knitr_decides_whether_a_theorem_is_shown(make, rscript):
    text = '```{lemma, a, name="A", echo=1 < 2}\nSHOWN\n```\n\n```{proof, echo=2 < 1}\nSECRET\n```'
    text = make(text, "a.Rmd").text()
    assert "> **Lemma 1** (A)\n>\n> SHOWN" in text
    assert not re.search("SECRET|Proof", text)


def test_a_block_can_be_a_figure(make):
    text = make("::: {#fig-a}\nPanels\n\nThe caption.\n:::\n\n@fig-a", "a.qmd").text("html")
    assert "Figure 1.</span> The caption.</figcaption>" in text
    assert 'href="#fig-a">Figure 1<' in text


def test_examples_count_on_through_the_document(make):
    text = make("(@) a\n\nText\n\n(@good) b\n\nAs (@good) shows, ask @ann.", "a.md").text()
    assert "1. a\n\nText\n\n2. b\n\nAs (2) shows, ask @ann." in text


def test_chunks_and_formulas_work_inside_any_container(make):
    inner = "$$\na\n- b\n$$\n\n```{python}\n6 * 7\n```"
    quoted, indented = ("\n".join(mark + line for line in inner.split("\n")) for mark in ("> ", "    "))
    grid = "\n".join(
        ["+" + "-" * 14 + "+", *(f"| {line:<13}|" for line in inner.split("\n")), "+" + "-" * 14 + "+"]
    )
    text = f"{quoted}\n\n(a) Item\n\n{indented}\n\nTerm[^n]\n:   So\n\n{indented}"
    text += f"\n\n{grid}\n\n[^n]: So\n\n{indented}"
    page = make(text, "a.qmd").text("html")
    assert page.count("<samp>42</samp>") == page.count("<mi>a</mi><mo>−</mo><mi>b</mi>") == 5


def test_a_title_keeps_its_signs(make):
    assert "<title>The 2*3 design_a</title>" in make("---\ntitle: The 2*3 *design_a*\n---\nA", "a.md").text(
        "html"
    )


def test_formulas_in_a_styled_table_are_set_and_prices_are_not(make):
    table = "pd.DataFrame({'$R^2$': ['$5 or $6', r'$\\nothing$']}).style"
    page = make(f"```{{python}}\n#| echo: false\nimport pandas as pd\n{table}\n```", "a.qmd").text("html")
    assert all(part in page for part in ["<msup><mi>R</mi><mn>2</mn></msup>", "$5 or $6", r"$\nothing$"])


def test_a_label_that_matplotlib_has_no_font_for_is_left_to_the_browser(make):
    built = make("```{python}\nimport matplotlib.pyplot as plt\nplt.xlabel('体重');\n```", "a.qmd")
    assert not built.outputs("Message")
    assert ">体重</text>" in built.outputs("Figure")[0].data.decode()


@pytest.mark.parametrize("text", TABS)
def test_tabs_open_by_mouse_key_and_link_and_are_all_shown_without_a_script(make, browser, text):
    html = make(text, "a.qmd").text("html")
    with browser.new_context() as context:
        page = context.new_page()
        page.set_content(html)
        first, second = page.get_by_text("first"), page.locator(".equation")
        assert page.get_by_role("tab").all_inner_texts() == ["One", "Two"]
        assert (first.is_visible(), second.is_visible()) == (True, False)
        page.get_by_role("tab", name="Two").click()
        assert (first.is_visible(), second.is_visible()) == (False, True)
        page.keyboard.press("ArrowRight")
        assert first.is_visible()
        page.evaluate("location.hash = 'eq-a'")
        second.wait_for()
    with browser.new_context(java_script_enabled=False) as context:
        page = context.new_page()
        page.set_content(html)
        assert page.get_by_text("first").is_visible()
        assert page.locator(".equation").is_visible()


def test_columns_stand_side_by_side_except_on_a_phone(make, browser):
    text = ':::: columns\n::: {.column width="25%"}\nA\n:::\n::: {.column width="75%"}\nB\n:::\n::::'
    with browser.new_context() as context:
        page = context.new_page()
        page.set_content(make(text, "a.qmd").text("html"))
        left, right = (column.bounding_box() for column in page.locator(".column").all())
        assert (left["y"], right["width"]) == pytest.approx((right["y"], 3 * left["width"]), abs=1)
        page.set_viewport_size({"width": 380, "height": 700})
        left, right = (column.bounding_box() for column in page.locator(".column").all())
        assert right["y"] > left["y"]


def test_a_heading_can_be_linked_to_by_its_name(make):
    assert "See [the fit](#the-fit) [b]." in make("# The fit\n\nSee [the fit] [b].", "a.md").text()


def test_in_a_project_a_label_may_be_used_twice_unless_it_is_cited(make, project):
    twice = "# A {#sec-a}\n\n# B {#sec-a}\n\n"
    assert make(twice, "a.qmd").text("html").count('id="sec-a"') == 1
    with pytest.raises(ReportError, match=r"a.qmd:3: .*used twice"):
        make(twice + "@sec-a", "a.qmd").text()


def test_an_image_given_by_name_is_embedded(make, tmp_path):
    (tmp_path / "dot.svg").write_text("<svg/>")
    assert 'base64,PHN2Zy8+" alt="A dot">' in make("![A dot][d]\n\n[d]: dot.svg", "a.md").text("html")


def test_latex_in_prose(make):
    built = make(
        r"\small A\footnote{So $x$.} \textsc{b} \url{https://a.org/c\_d} \href{https://a.org}{*e*} C:\dir",
        "a.qmd",
    )
    assert "A[^1] b [https://a.org/c_d](https://a.org/c_d) [*e*](https://a.org) C:\\dir" in built.text()
    assert "[^1]: So $x$." in built.text()
    assert "small" not in built.text()


def test_a_second_block_of_front_matter_is_not_text(make):
    with pytest.raises(ReportError, match=r"a.qmd:4: 'execute' stands in a second block"):
        make("Text\n\n---\nexecute: {echo: false}\n---\n", "a.qmd")
    assert "Note: this" in make("Text\n\n---\n\nNote: this\n\n---\n", "a.qmd").text()


def test_links_are_read_after_many_that_are_never_closed(make):
    text = "[a](" * 10_000 + ' [b [c]](https://a.org/d_(e)) [f](https://a.org "g (")'
    assert re.findall(r'<a href="(https://a.org.*?)"', make(text, "a.qmd").text("html")) == [
        "https://a.org/d_(e)",
        "https://a.org",
    ]


VALUES = "```{python}\n6 * 7\nprint(7 * 7)\n8 * 7; 9 * 7\n```"


@pytest.mark.parametrize(
    ("in_project", "keys", "shown"),
    [
        (True, "title: A", ["49", "63"]),
        (False, "jupyter: python3", ["49", "63"]),
        (True, "ipynb-shell-interactivity: all", ["42", "49", "63"]),
        (True, "engine: knitr", ["42", "49", "63"]),
        (False, "title: A", ["42", "49", "63"]),
    ],
)
def test_as_in_jupyter_a_chunk_shows_only_its_last_value(make, request, in_project, keys, shown):
    if in_project:
        request.getfixturevalue("project")
    built = make(f"---\n{keys}\n---\n{VALUES}", "a.qmd")
    assert re.findall(r"(?m)^\d\d$", built.text()) == shown
    assert ("print(6 * 7)" in built.text("script")) == ("42" in shown)


def test_lines_that_knitr_does_not_echo_are_not_copied(make, rscript):
    chunks = '```{r, echo=1}\na <- 1\nb <- "SECRET"\n```\n\n```{r, echo=-1}\nb <- "SECRET"\nd <- 2\n```'
    page = make(chunks, "a.Rmd").text("html")
    assert "SECRET" not in page
    assert re.search(r'(?s)<template id=":all-code">.*a &lt;- 1\s+d &lt;- 2', page)


def test_in_a_project_an_included_file_cannot_set_options_in_vain(make, project):
    (project / "_a.qmd").write_text("---\ntitle: A\nexecute: {output: false}\n---\nText")
    with pytest.raises(ReportError, match=r"a.qmd:1: 'execute' in the front matter of _a.qmd"):
        make("{{< include _a.qmd >}}", "a.qmd")
