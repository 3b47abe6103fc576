"""R's figures look the same in fewer bytes. The reference is the SVG as Cairo wrote it, drawn by resvg."""

import io
import re

import numpy as np
import pytest
import resvg_py
from PIL import Image

from reportgen.kernels.r.cairo import shortened
from reportgen.kernels.svg import compact

PLOTS = {
    "letters": 'plot(1:3, main = "Quick jumps, 8% of B", ylab = expression(hat(beta)[1]))',
    "open points": "plot(mpg ~ wt, mtcars)",
    "points that overlap": "plot(rep(1:9, 1:9), rep(1:9, 1:9), pch = 19, col = adjustcolor(1, 0.2))",
    "mixed points": "plot(1:60, pch = 21, bg = rep(2:4, each = 10), cex = rep(1:3 / 2, each = 20))",
}


def pixels(svg):
    png = resvg_py.svg_to_bytes(svg_string=svg, dpi=96, background="white")
    return np.asarray(Image.open(io.BytesIO(bytes(png))).convert("RGB"), int)


def as_cairo_1_18_writes_it(svg):
    def attributes(style):
        return re.sub(r"([-a-z]+):([^;]*);", r' \1="\2"', style[1])

    svg = svg.replace('<symbol overflow="visible"', "<g").replace("</symbol>", "</g>")
    return re.sub(r' style="([^"]*)"', attributes, svg.replace(' style="stroke:none;"', ""))


@pytest.mark.parametrize("respelled", [str, as_cairo_1_18_writes_it])
@pytest.mark.parametrize("name", PLOTS)
def test_a_figure_keeps_its_look_in_far_fewer_bytes(r, folder, name, respelled):
    r.run(f'svg("whole.svg", 7, 5, family = "serif"); {PLOTS[name]}; invisible(dev.off())')
    whole = respelled((folder / "whole.svg").read_text())
    small = compact(shortened(whole)).decode()
    before, after = pixels(whole), pixels(small)
    assert before.min() < 50
    assert np.abs(before - after).max() < 100  # rounding shades an edge, and does no more
    assert (255 - after).sum() == pytest.approx((255 - before).sum(), rel=0.03)
    assert len(small) < 0.3 * len(whole)
