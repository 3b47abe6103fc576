"""The bundled documents, which between them use every lesson, in Chromium at a phone's width."""

import pytest
from axe_playwright_python.sync_playwright import Axe

from reportgen import build


@pytest.mark.parametrize(
    ("documents", "scheme"),
    [(["bodyfat.yaml", "matrix-identities.yaml", "lab.qmd"], "light"), (["course/course.yaml"], "dark")],
)
def test_pages_fit_a_phone_ask_for_nothing_and_are_accessible(browser, root, tmp_path, documents, scheme):
    files = build(*(root / "specs" / name for name in documents), output=tmp_path, solutions=True)
    page = browser.new_page(viewport={"width": 390, "height": 800}, color_scheme=scheme)
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    for file in (file for file in files if file.suffix == ".html"):
        requests.clear()
        page.goto(file.as_uri())
        assert [url for url in requests if not url.startswith("data:")] == [file.as_uri()]
        assert page.evaluate("document.documentElement.scrollWidth") <= 390, file.name
        violations = Axe().run(page).response["violations"]
        assert [(found["id"], found["nodes"][0]["html"][:200]) for found in violations] == [], file.name
