"""The bundled documents, which between them use every lesson."""

import re
from pathlib import Path

import pytest
from axe_playwright_python.sync_playwright import Axe

# Contrast takes four fifths of axe's time, and every page has the same styles. These have each kind of block.
CONTRAST = {"alone/bodyfat.html", "alone/lab.html", "key/lines.html", "key/index.html"}


@pytest.fixture
def built(bundled):
    return sorted([*bundled.glob("alone/*.html"), *bundled.glob("key/*.html")])


@pytest.fixture
def pages(built):
    return [file for file in built if not file.stem.endswith("-slides")]


def test_no_slide_overflows_or_shrinks_past_reading(browser, built):
    decks = [file for file in built if file.stem.endswith("-slides")]
    assert len(decks) > 10
    widths = [960, 1280]
    with browser.new_page() as page:
        for file in decks:
            page.goto(file.as_uri())
            widths.reverse()  # which saves laying each deck out once more
            for width in widths:
                page.set_viewport_size({"width": width, "height": 720})
                assert page.evaluate(Path(__file__).with_name("slide_faults.js").read_text()) == [], file.name


def test_pages_fit_a_phone_ask_for_nothing_and_are_accessible(browser, pages):
    page = browser.new_page(viewport={"width": 390, "height": 800})
    requests, axe = [], Axe().axe_script
    page.on("request", lambda request: requests.append(request.url))
    for file in pages:
        requests.clear()
        page.emulate_media(color_scheme="dark" if file.parent.name == "key" else "light")
        page.goto(file.as_uri())
        assert [url for url in requests if not url.startswith("data:")] == [file.as_uri()]
        assert page.evaluate("document.documentElement.scrollWidth") <= 390, file.name
        rules = {"color-contrast": {"enabled": f"{file.parent.name}/{file.name}" in CONTRAST}}
        page.evaluate(axe)
        violations = page.evaluate(
            "rules => axe.run({rules, selectors: false}).then(found => found.violations)", rules
        )
        assert [(found["id"], found["nodes"][0]["html"][:200]) for found in violations] == [], file.name


def test_every_formula_is_in_its_place_wide_and_narrow(window, pages):
    for file in pages:
        # Figures take most of the time to draw, and move no formula.
        window.show(re.sub(r'src="data:image/[^"]*"', "", file.read_text(encoding="utf-8")), 1300)
        assert window.layout_faults() == [], file.name
        window.resize(390)
        assert window.layout_faults() == [], file.name
        assert window.evaluate("document.documentElement.scrollWidth") <= 390, file.name


def test_a_search_of_the_course_puts_the_section_that_teaches_it_first(browser, bundled):
    sections = {
        "Cook’s distance": "diagnostics.html#occupations-that-move-the-fit",
        "Breusch-Pagan": "errors.html#sec-sandwich",
        "R-squared": "lines.html#how-well-it-fits",
        "Box-Cox": "transformations.html#box",
        "t-test": "uncertainty.html#sec-t-test",
        "F test": "uncertainty.html#sec-f-test",
        "χ²": "first-course.html#tables-of-counts",
        "heteroscedasticity": "errors.html#heteroskedasticity",
        "dummy variable": "factors.html#sec-coding",
    }
    with browser.new_page() as page:
        page.goto((bundled / "site/index.html").as_uri())
        for query, section in sections.items():
            page.fill("input[type=search]", query)
            assert page.locator("form li a").first.get_attribute("href").startswith(section), query
