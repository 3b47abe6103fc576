"""A course's search and the page's folds, as a reader uses them."""

import pytest

from reportgen.markup.nodes import PartEdge
from reportgen.render import render
from reportgen.render.html.index import site_files
from reportgen.render.site import Site, summarise

SECTIONS = {
    "Tests at the start": "The test, then the next test, and that test too. " * 3 + "Here $t$ is time.",
    "Mention": "We could use a $t$ test.",
    "The $t$ test": "It compares an estimate with its standard error.",
    "Influence": "Filler words. " * 20 + "Cook's distance measures it.",
    "Variance": "The Breusch--Pagan statistic.",
    "Scale": "We standardize under heteroskedasticity.",
    "Fit": "The share explained is $R^2$.",
    "Powers": r"Box--Cox chooses $\lambda$, with `X %*% b`.",
    **{f"Part {number}": "Common." for number in range(25)},
}


@pytest.fixture
def page(browser, make, tmp_path):
    blocks = [block for heading, text in SECTIONS.items() for block in (make.heading(heading), text)]
    for heading, text in {"Does weight matter?": "Compare.", "Does age?": "An F-test, an F-test."}.items():
        blocks += [make.heading(heading), PartEdge("theory", "f-test"), text, PartEdge()]
    reports = {"one": make.report("Start."), "two": make.report(*blocks)}
    site = Site("Course", tuple(summarise(report, stem) for stem, report in reports.items()))
    for name, content in (site_files(site) | render(reports["one"], "html", "one", site)).items():
        (tmp_path / name).write_bytes(content)
    (tmp_path / "two.html").write_text("Two")
    with browser.new_page() as page:
        page.goto((tmp_path / "one.html").as_uri())
        yield page


def found(page, query):
    page.fill("input[type=search]", query)
    page.wait_for_selector("[role=status]:text-matches('results', 'i')")
    return [heading.partition(" ")[2] for heading in page.locator("form li b").all_inner_texts()]


def test_punctuation_and_symbols_make_no_difference(page):
    spellings = {
        "Influence": ["Cook’s distance", "cook's distance", "cooks distance", "Cook distance"],
        "Scale": ["standardise", "heteroscedasticity"],
        "Variance": ["Breusch-Pagan", "breusch pagan"],
        "Fit": ["R-squared", "R²", "R^2", "r square"],
        "Powers": ["Box-Cox", "boxcox", "lambda", "%*%"],
    }
    for heading, queries in spellings.items():
        for query in queries:
            assert found(page, query) == [heading], query
    assert found(page, "(absent") == []
    found(page, "cooks distance")
    assert page.locator("form mark").all_inner_texts() == ["Cook’s", "distance"]


def test_headings_come_first_then_phrases_and_nothing_is_left_out(page):
    assert found(page, "t-test") == ["The t test", "Mention", "Tests at the start"]
    assert found(page, "F-test") == ["Does weight matter?", "Does age?"]  # where the lesson is first taught
    assert len(found(page, "common")) == 25


def test_back_keeps_the_query(page):
    found(page, "Box-Cox")
    page.click("form li a")
    page.wait_for_url("**/two.html#powers")
    page.go_back()
    page.wait_for_selector("form li")
    assert page.input_value("input[type=search]") == "Box-Cox"


def test_loading_is_announced_and_a_failed_load_is_tried_again(page, tmp_path):
    index = (tmp_path / "search-index.js").rename(tmp_path / "away")
    said = page.evaluate(
        """() => {
            Object.assign(document.querySelector("input"), {value: "box"}).oninput();
            return document.querySelector("[role=status]").textContent;
        }"""
    )
    assert said == "Loading…"
    page.wait_for_selector("text=could not load search-index.js")
    index.rename(tmp_path / "search-index.js")
    assert found(page, "Box-Cox") == ["Powers"]


def test_a_reload_keeps_folds_open_though_another_is_added_above(browser, make, tmp_path):
    file = tmp_path / "notes.html"
    blocks = [make.heading("Fit"), make.cell("first", fold="closed"), make.cell("second", fold="closed")]
    file.write_text(make.text("html", *blocks), "utf-8")
    with browser.new_page() as page:
        page.goto(file.as_uri())
        page.locator("summary").last.click()
        file.write_text(make.text("html", make.cell("new", fold="closed"), *blocks), "utf-8")
        for _ in range(2):
            page.reload()
            assert page.locator("details[open] code").all_inner_texts() == ["second"]
