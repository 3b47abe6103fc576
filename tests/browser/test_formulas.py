"""Each kind of formula in each browser. Accents are judged by their ink, since a box can be empty."""

import io
import shutil
import subprocess

import numpy as np
import pytest
from PIL import Image

from reportgen.render import render

TERMS = " + ".join(rf"0.{i}23\,\text{{Size{i}}}" for i in range(1, 8))
SUM = rf"$$\widehat{{\text{{fat}}}} = {TERMS}$$"
KINDS = rf"""
{SUM}

In a line of text, $y = {TERMS}$, and so on.

$$t = \frac{{\hat\beta_j - 0}}{{\hat\sigma\sqrt{{v_j}}}} = \frac{{-0.14800}}{{0.020810}} = -7.11,
\qquad p = 2\Pr(T > |t|)$$ {{#eq-t}}

$$\begin{{aligned}} a &= b + c \\ \text{{total}} &= d \end{{aligned}}$$

$$b = \begin{{bmatrix}} n & \sum x_i \\ \sum x_i & \sum x_i^2 \end{{bmatrix}}^{{-1}}
\begin{{pmatrix}} 29.599854756 \\ -0.0412151199 \end{{pmatrix}} = (X^\top X)^{{-1}} X^\top y$$

$$\begin{{pmatrix}} {" & ".join(["1234.5678"] * 7)} \end{{pmatrix}}$$
"""
EM = 40


@pytest.fixture
def show(window, make):
    def build_and_show(text, width=1300, style=""):
        page = make(f"---\ntitle: Formulas\n---\n\n{text}", "page.md").text("html")
        window.show(page.replace("</head>", f"<style>{style}</style></head>"), width)

    return build_and_show


def boxes(window, selector):
    return window.evaluate(
        f"[...document.querySelectorAll('{selector}')].map(found => found.getBoundingClientRect().toJSON())"
    )


@pytest.fixture
def drawn(window, show):
    """The ink of each of these formulas, set large."""

    def draw(*formulas):
        show("\n\n".join(f"$${tex}$$" for tex in formulas), style=f"math {{ font-size: {EM}px }}")
        ink = window.ink()
        frames = [{side: round(at) for side, at in box.items()} for box in boxes(window, ".equation")]
        assert frames[-1]["bottom"] < len(ink)
        return [ink[box["top"] : box["bottom"], box["left"] : box["right"]] for box in frames]

    return draw


def runs(flags):
    """The start and end of each run of true flags."""
    return np.flatnonzero(np.diff(np.r_[False, flags, False])).reshape(-1, 2)


def two_marks(ink):
    """The upper and the lower mark, each as (top, bottom, left, right)."""
    bands = runs(ink.any(axis=1))
    assert len(bands) == 2, "the accent is missing, or touches its letters"
    return [(top, end, *np.flatnonzero(ink[top:end].any(axis=0))[[0, -1]]) for top, end in bands]


def test_a_hat_or_bar_sits_close_over_its_letter(drawn):
    formulas = [r"\hat y", r"\hat\beta", r"\bar x", r"\bar X", r"\tilde\sigma", r"\widehat{x}"]
    for tex, ink in zip(formulas, drawn(*formulas), strict=True):
        (_, bottom, left, right), (top, _, start, end) = two_marks(ink)
        assert top - bottom < 0.2 * EM, tex
        assert abs((left + right) - (start + end)) / 2 < 0.2 * EM, tex


@pytest.mark.parametrize("command", ["widehat", "widetilde", "overline", "underline"])
def test_a_long_accent_spans_its_words(drawn, command):
    for ink in drawn(
        *(rf"\{command}{{\text{{{text}}}}}" for text in ["mass", "bodyfat", "log(mean volume)"])
    ):
        accent, words = two_marks(ink)[:: -1 if command == "underline" else 1]
        assert 0.85 < (accent[3] - accent[2]) / (words[3] - words[2]) < 1.25
        assert abs(sum(accent[2:]) - sum(words[2:])) / 2 < 0.2 * EM
        assert (accent[1] - accent[0] > 0.15 * EM) == command.startswith("wide"), "a hat is not a bar"


def test_a_power_leaves_its_bracket_level_with_the_other(drawn):
    (ink,) = drawn(r"\bigl[\,x\,\bigr]^{\ 2}")
    opening, _, closing, _ = (runs(ink[:, a:b].any(axis=1)) for a, b in runs(ink.any(axis=0)))
    assert np.abs(opening - closing).max() <= 1


def test_a_box_and_a_stroke_are_drawn(drawn):
    plain, boxed, struck = (ink.sum() for ink in drawn("n", r"\boxed{n}", r"\cancel{n}"))
    assert boxed > 1.5 * plain
    assert struck > 1.05 * plain


@pytest.mark.parametrize("width", [390, 1300])
def test_each_kind_is_centred_whole_and_broken_only_where_it_must_be(window, show, width):
    show(KINDS, width)
    assert window.layout_faults() == []
    assert window.evaluate("document.documentElement.scrollWidth") <= width


def test_a_sum_wraps_on_a_phone_keeps_its_symbols_and_is_whole_again_when_there_is_room(window, show):
    show(SUM, 1300, "math { font-size: 14px }")
    read = "document.querySelector('math').outerHTML"
    whole = window.evaluate(read)
    text = window.evaluate("document.querySelector('math').textContent")
    window.resize(390)
    assert 2 <= len({round(box["bottom"]) for box in boxes(window, "mn")}) <= 3
    assert all(0 < box["left"] < box["right"] < 390 for box in boxes(window, "mn, mtext"))
    assert window.evaluate("document.querySelector('math').textContent") == text
    window.resize(1300)
    assert window.evaluate(read) == whole


def test_rows_align_and_keep_their_numbers_at_the_right(window, show):
    show(r"$$\begin{align} a &= b + c + d \\ xyz &= e \end{align}$$" + "\n\n$$f$$ {#eq-f}", 390)
    first, second = boxes(window, "mtd > mo:first-child")
    assert abs(first["left"] - second["left"]) < 1
    numbers = boxes(window, "mtext, .tag")
    assert len(numbers) == 3
    for number, row in zip(numbers, [first, second, boxes(window, "mi")[-1]], strict=True):
        assert 320 < number["right"] < 390
        assert number["top"] < (row["top"] + row["bottom"]) / 2 < number["bottom"]


def test_brackets_span_a_matrix_and_a_fraction_is_stacked(window, show):
    show(r"$$\begin{bmatrix} 1 \\ 2 \\ 3 \end{bmatrix} \frac{a}{bcd}$$")
    (matrix,), (above, below) = boxes(window, "mtable"), boxes(window, "mfrac > *")
    assert [box["height"] > 0.85 * matrix["height"] for box in boxes(window, "mo")] == [True, True]
    assert above["bottom"] <= below["top"]
    assert abs(above["left"] + above["right"] - below["left"] - below["right"]) < 4


def test_a_long_hat_is_whole_on_paper(make, chromium, monkeypatch):
    monkeypatch.setenv("REPORTGEN_BROWSER", chromium)
    pdftoppm = shutil.which("pdftoppm") or pytest.skip("poppler is not installed")
    report = make(r"$$\widehat{\text{mean volume}}$$", "page.md").report
    pdf = render(report, "pdf", "page")["page.pdf"]
    png = subprocess.run([pdftoppm, "-png", "-r", "200", "-"], input=pdf, capture_output=True, check=True)
    ink = np.asarray(Image.open(io.BytesIO(png.stdout)).convert("L")) < 190
    middle = ink.shape[1] // 2
    # Of all on the page, only the formula's two marks are centred and of middling width.
    spans = [np.flatnonzero(ink[top:end].any(axis=0))[[0, -1]] for top, end in runs(ink.any(axis=1))]
    hat, words = (right - left for left, right in spans if middle - 200 < left < middle - 50 < middle < right)
    assert 0.85 < hat / words < 1.25
