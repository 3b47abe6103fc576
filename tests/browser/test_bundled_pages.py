"""The bundled documents, which between them use every lesson."""

import re
from pathlib import Path

import pytest
from axe_playwright_python.sync_playwright import Axe

from reportgen import build


@pytest.fixture(scope="module")
def built(root, tmp_path_factory):
    folder = tmp_path_factory.mktemp("bundled")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("REPORTGEN_CACHE", str(folder / "cache"))
        alone = [root / "specs" / name for name in ("bodyfat.yaml", "matrix-identities.yaml", "lab.qmd")]
        files = [
            *build(*alone, output=folder / "alone", to="html,slides", solutions=True),
            *build(
                root / "specs/course/course.yaml", output=folder / "course", to="html,slides", solutions=True
            ),
        ]
    return [file for file in files if file.suffix == ".html"]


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
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    for file in pages:
        requests.clear()
        page.emulate_media(color_scheme="dark" if file.parent.name == "course" else "light")
        page.goto(file.as_uri())
        assert [url for url in requests if not url.startswith("data:")] == [file.as_uri()]
        assert page.evaluate("document.documentElement.scrollWidth") <= 390, file.name
        violations = Axe().run(page).response["violations"]
        assert [(found["id"], found["nodes"][0]["html"][:200]) for found in violations] == [], file.name


def test_every_formula_is_in_its_place_wide_and_narrow(window, pages):
    for file in pages:
        # Figures take most of the time to draw, and move no formula.
        window.show(re.sub(r'src="data:image/[^"]*"', "", file.read_text(encoding="utf-8")), 1300)
        assert window.layout_faults() == [], file.name
        window.resize(390)
        assert window.layout_faults() == [], file.name
        assert window.evaluate("document.documentElement.scrollWidth") <= 390, file.name
