"""Slides, as a lecturer uses them."""

import subprocess
from pathlib import Path

import pytest

from reportgen import build

FAULTS = Path(__file__).with_name("slide_faults.js").read_text()
DECK = f"""\
---
title: Talk
format: revealjs
---
## Steps

First

. . .

Second \\pause

Half

::: incremental
- Third
- Fourth
:::

## Crowded

{"".join(f"- Point {i}, with $x^{i}$" + chr(10) for i in range(9))}
```
{"wide " * 40}
```

$${" + ".join(f"x_{{{i}}}" for i in range(40))}$$

## Sides

::: columns
::: column
Left
:::
::: column
Right
:::
:::
"""


@pytest.fixture(scope="module")
def deck(tmp_path_factory):
    folder = tmp_path_factory.mktemp("deck")
    (folder / "talk.qmd").write_text(DECK)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("REPORTGEN_CACHE", str(folder / "cache"))
        (file,) = build(folder / "talk.qmd", output=folder / "build")
    return file


def seen(page):
    words = ["First", "Second", "Half", "Third", "Fourth", "Crowded", "Left"]
    return [word for word in words if page.get_by_text(word, exact=True).is_visible()]


def test_keys_swipes_and_the_overview(browser, deck):
    with browser.new_page(has_touch=True) as page:
        page.goto(deck.as_uri())
        steps = ["First", "Second", "Half", "Third", "Fourth"]
        for expected in (steps[:1], steps[:2], steps[:3], steps[:4], steps, ["Crowded"]):
            page.keyboard.press("ArrowRight")
            assert seen(page) == expected
        page.reload()
        assert seen(page) == ["Crowded"]
        page.keyboard.press("ArrowLeft")
        assert seen(page) == steps
        for kind, x in (("touchstart", 500), ("touchend", 300)):
            touches = [{"identifier": 0, "clientX": x, "clientY": 100}]
            page.dispatch_event("body", kind, {"touches": touches, "changedTouches": touches})
        assert seen(page) == ["Crowded"]
        page.keyboard.press("o")
        assert len(seen(page)) == 7
        page.locator(".slide").last.click()
        assert seen(page) == ["Left"]
        left, right = (page.get_by_text(word).bounding_box() for word in ("Left", "Right"))
        assert left["y"] == right["y"]


def test_a_crowded_slide_fits_in_every_browser(window, deck):
    window.show(deck.read_text(encoding="utf-8"), 1300)
    assert window.evaluate(FAULTS) == []
    window.resize(1000)
    assert window.evaluate(FAULTS) == []


@pytest.mark.parametrize("scripts", [True, False])
def test_print_gives_each_slide_a_page_with_all_its_steps(browser, deck, scripts):
    with browser.new_page(java_script_enabled=scripts) as page:
        page.goto(deck.as_uri())
        assert len(seen(page)) == (0 if scripts else 7)
        pdf = page.pdf(prefer_css_page_size=True)
    text = subprocess.run(["pdftotext", "-", "-"], input=pdf, capture_output=True, check=True).stdout.decode()
    pages = text.split("\f")[:-1]
    assert [page.split()[0] for page in pages] == ["Talk", "Steps", "Crowded", "Sides"]
    assert "Fourth" in pages[1]
