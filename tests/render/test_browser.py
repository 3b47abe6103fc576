import re
import shutil
import subprocess
import threading
from dataclasses import replace
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from axe_playwright_python.sync_playwright import Axe

from reportgen.errors import ReportError
from reportgen.render import render
from reportgen.render.html.index import site_files
from reportgen.render.site import Site, summarise
from reportgen.report import Table


@pytest.fixture(scope="module")
def folder(make, specimen, tmp_path_factory):
    """The specimen alone, and in a course of two pages."""
    folder = tmp_path_factory.mktemp("served") / "course"
    folder.mkdir()
    first = make.report(make.heading("Leverage"), "Points far from the café <b>pull</b>.", chapter=1)
    reports = {"first page": first, "second": replace(specimen, solutions=False)}
    site = Site("Regression", tuple(summarise(report, stem) for stem, report in reports.items()))
    files = site_files(site) | render(specimen, "html", "alone")
    for stem, report in reports.items():
        files |= render(report, "html", stem, site)
    for name, content in files.items():
        (folder / name).write_bytes(content)
    return folder


@pytest.fixture
def visit(browser, folder):
    pages = []

    def open_page(name, width=1300, base=None, **options):
        page = browser.new_page(viewport={"width": width, "height": 800}, **options)
        page.requested, page.faults = [], []
        page.on("request", lambda request: page.requested.append(request.url))
        page.on("pageerror", lambda error: page.faults.append(error))
        page.goto(f"{base or folder.as_uri()}/{name}.html")
        pages.append(page)
        return page

    yield open_page
    for page in pages:
        page.close()


@pytest.mark.parametrize("script", [True, False])
@pytest.mark.parametrize("name", ["alone", "second", "index"])
def test_a_page_fits_a_phone_and_asks_for_nothing(visit, name, script):
    page = visit(name, 390, java_script_enabled=script)
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    assert [url for url in page.requested if not url.startswith("data:")] == [page.url]
    assert not page.faults


@pytest.mark.parametrize(
    ("name", "width", "scheme"),
    [("alone", 1300, "light"), ("alone", 390, "dark"), ("second", 1300, "dark"), ("index", 390, "light")],
)
def test_axe_finds_no_violation(visit, name, width, scheme):
    page = visit(name, width, color_scheme=scheme)
    page.evaluate("document.querySelectorAll('details').forEach(details => details.open = true)")
    results = Axe().run(page)
    assert results.violations_count == 0, results.generate_report()


@pytest.mark.parametrize("selector", [".equation > .scroll", ".table > .scroll", "pre.output"])
def test_what_is_too_wide_scrolls_by_keyboard(visit, selector):
    page = visit("alone", 390)
    page.wait_for_selector(".scroll:not([tabindex])")
    wide = page.query_selector(f"{selector}[tabindex]")
    wide.press("ArrowRight")
    assert page.wait_for_function("element => element.scrollLeft", arg=wide).json_value() > 0


def test_numbers_align_on_the_decimal_point(browser, make):
    table = Table(
        ("estimate",), (("-36.61472",), ("-0.1307606",), ("252",), ("0.97***",), ("(0.056)",)), (True,)
    )
    page = browser.new_page()
    page.set_content(make.text("html", make.cell(table)))
    ends_of_units = page.evaluate(
        """[...document.querySelectorAll("td")].map(cell => {
            const range = new Range();
            range.setStart(cell.firstChild, 0);
            range.setEnd(cell.firstChild, cell.textContent.split(".")[0].length);
            return range.getBoundingClientRect().right;
        })"""
    )
    assert max(ends_of_units) - min(ends_of_units) < 1.5


def test_the_math_font_loads_and_stretches_brackets(visit):
    page = visit("alone")
    assert page.evaluate("document.fonts.ready.then(fonts => [...fonts].map(f => f.status))") == ["loaded"]
    bracket, matrix = (page.locator(s).first.bounding_box() for s in ("mo:has(+ mtable)", "mo + mtable"))
    assert bracket["height"] > 0.9 * matrix["height"]


@pytest.fixture
def server(folder):
    with ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder.parent)
    ) as http:
        threading.Thread(target=http.serve_forever, args=[0.01]).start()
        yield f"http://127.0.0.1:{http.server_port}/course"
        http.shutdown()


@pytest.mark.parametrize("served", [False, True])
def test_search_works_from_a_file_and_under_a_sub_path(visit, server, served):
    page = visit("second", base=server if served else None)
    page.fill("input[type=search]", "CAFE pull")
    page.click("form li a")
    page.wait_for_url("**/course/first%20page.html#leverage")
    assert page.inner_text("h1") == "Chapter 1 — Notes"


def test_the_copy_button_copies_the_code(visit, server):
    page = visit("alone", base=server, permissions=["clipboard-read", "clipboard-write"])
    page.locator(".copy").first.click()
    page.wait_for_selector("text=Copied")
    assert page.evaluate("navigator.clipboard.readText()").endswith('print("slope", 1.5, None)\n')


def test_the_pdf_is_tagged_whole_and_reproducible(chromium, specimen, monkeypatch):
    monkeypatch.setenv("REPORTGEN_BROWSER", chromium)
    pdf = render(specimen, "pdf", "a")["a.pdf"]
    assert all(
        key in pdf for key in [b"/StructTreeRoot", b"/Outlines", b"/Alt (A falling line)", b"/Alt (R^2)"]
    )
    assert b"file:" not in pdf
    assert pdf == render(specimen, "pdf", "a")["a.pdf"]
    if shutil.which("pdftotext"):
        text = subprocess.run(
            ["pdftotext", "-", "-"], input=pdf, capture_output=True, check=True
        ).stdout.decode()
        assert all(end in text for end in ["lastprinted", "lastargument", "column14", "Unfolded on paper"])
        assert re.search(r"\n1\s*\f", text)


def test_a_missing_browser_is_explained(make, monkeypatch):
    monkeypatch.setenv("REPORTGEN_BROWSER", "no-such-browser")
    with pytest.raises(ReportError, match=r"notes.md:1: REPORTGEN_BROWSER is 'no-such-browser'"):
        make.text("pdf")
