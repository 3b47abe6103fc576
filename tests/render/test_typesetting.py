"""How the page sets numbers, a lesson's parts and the contents."""

import random
import re
from decimal import Decimal

import pytest

from reportgen.kernels.columns import aligned, evened
from reportgen.markup.nodes import PartEdge
from reportgen.render import render
from reportgen.render.site import Site, summarise
from reportgen.report import Table


def test_only_numbers_get_a_true_minus_and_only_on_the_page(make):
    cells = ("-1.5", "2e-07", "(-0.3)", "-Inf", "2024-01-05", "1-2", "a-b", "-")
    table = make.cell(Table(("x",), tuple((cell,) for cell in cells), (False,)))
    assert re.findall(r"<td>(.*?)</td>", make.body(table)) == ["−1.5", "2e−07", "(−0.3)", "−Inf", *cells[4:]]
    assert "<td>−2.5</td>" in make.body("| x |\n|---|\n| -2.5 |")
    assert all("−" not in make.text(format, table) for format in ("md", "ipynb"))


@pytest.mark.parametrize(
    ("column", "cells"),
    [
        ([-36.614719, -0.13076061, 0.5], ["-36.61472", "-0.13076", "0.50000"]),
        ([12345.678, 0.51234567], ["12345.68", "0.5123457"]),  # 0.51 would say too little
        ([1.5, 2e-9], ["1.5", "2e-09"]),
    ],
)
def test_a_column_has_the_same_decimals_where_it_can(column, cells):
    assert evened(column, 7) == cells


def test_an_evened_number_is_rounded_once_and_gains_no_digit():
    draw = random.Random(1)
    for _ in range(500):
        column = [draw.gauss(0, 1) * 10 ** draw.randint(-2, 4) for _ in range(3)]
        for x, cell, printed in zip(column, evened(column, 7), aligned(column, 7), strict=True):
            assert Decimal(cell) == Decimal(x).quantize(Decimal(cell))
            assert cell == printed or 3 <= len(Decimal(cell).as_tuple().digits) <= 7


def test_parts_of_one_kind_are_set_off_together_and_the_authors_text_is_not(make):
    part = [PartEdge("conclusion"), "So.", PartEdge()]
    blocks = [PartEdge("plot"), PartEdge(), *part, *part, "Mine."]
    body = make.body(*blocks, lang="de")
    assert '<div data-part="conclusion" data-name="Fazit"><p>So.</p><p>So.</p></div><p>Mine.</p>' in body
    assert "plot" not in body
    assert "notes.ipynb" in make.text("html", *blocks, downloads=("notebook",))


def test_a_long_line_of_code_wraps_with_an_indent_but_not_on_a_phone(browser, make):
    source = f'if x:\n    text = """a\n    {"word " * 30}end"""'
    with browser.new_page() as page:
        page.set_content(make.text("html", make.cell(source)))
        assert page.text_content("pre") == source
        overflows = "pre => pre.scrollWidth > pre.clientWidth"
        assert not page.locator("pre").evaluate(overflows)
        starts = page.locator(".long .s").evaluate("span => [...span.getClientRects()].map(line => line.x)")
        assert starts[0] < starts[-1] < starts[0] + 100
        page.set_viewport_size({"width": 390, "height": 700})
        assert page.locator("pre").evaluate(overflows)


def test_a_sign_between_words_keeps_its_spaces(browser, make):
    with browser.new_page() as page:
        page.set_content(make.text("html", r"$$\frac{\text{estimate} - \text{null}}{2}$$"))
        before, sign = (page.locator(name).first.bounding_box() for name in ("mtext", "mo"))
        assert sign["x"] - before["x"] - before["width"] > 2


@pytest.mark.parametrize("in_course", [False, True])
def test_the_contents_stay_in_view_beside_the_text(browser, make, in_course):
    report = make.report(make.heading("One"), "Words.\n\n" * 80, make.heading("Two"))
    site = Site("Course", (summarise(report, "a"),)) if in_course else None
    with browser.new_page() as page:
        page.set_content(render(report, "html", "a", site)["a.html"].decode())
        for width in (1216, 1900):
            page.set_viewport_size({"width": width, "height": 700})
            page.evaluate("scrollTo(0, 1500)")
            contents, text = (page.locator(name).last.bounding_box() for name in (".contents ul", "h2"))
            assert contents["y"] > 0
            assert text["x"] + text["width"] < contents["x"] <= width - contents["width"]
