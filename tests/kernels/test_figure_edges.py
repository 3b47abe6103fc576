"""A figure's edges move out to whatever is drawn beyond them. matplotlib's own tight box is the reference."""

import re
from xml.etree import ElementTree

import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from reportgen.kernels.python.pictures import picture
from reportgen.kernels.python.pyplot import our_style

LONG = "a label that is far too long for the margin"
DRAWINGS = {
    "fits": lambda ax: None,
    "tick labels": lambda ax: ax.set_yticks([0, 1], [LONG, "b"]),
    "turned labels": lambda ax: ax.set_xticks([0, 1], [LONG, "b"], rotation=60),
    "title": lambda ax: ax.set_title(f"{LONG}\n{LONG}\n{LONG}"),
    "legend": lambda ax: ax.legend([LONG], loc="upper left", bbox_to_anchor=(1, 1)),
    "arrow": lambda ax: ax.annotate("there", (1, 1), (1.5, 1.3), arrowprops={}),
    "unclipped line": lambda ax: ax.plot([0, 2], [0, 0.5], transform=ax.transAxes, clip_on=False),
    "clipped text": lambda ax: ax.text(5, 5, LONG, clip_on=True),
    "inset": lambda ax: ax.inset_axes((1.1, 0, 0.3, 1)).set_title(LONG),
    "second axis": lambda ax: ax.secondary_yaxis("right").set_yticks([0, 1], [LONG, "b"]),
    "table": lambda ax: ax.table([[1], [2], [3], [4], [5], [6]], rowLabels=[LONG] * 6),
    "figure text": lambda ax: ax.figure.text(0.9, -0.2, LONG),
}


@pytest.mark.parametrize("name", DRAWINGS)
def test_nothing_is_cut_off_and_no_room_is_wasted(name):
    with our_style():
        figure = Figure(figsize=(5, 4))
        canvas, ax = FigureCanvasAgg(figure), figure.add_axes((0.15, 0.15, 0.8, 0.75))
        ax.plot([0, 1], [0, 1])
        DRAWINGS[name](ax)
        svg = ElementTree.fromstring(picture(figure).data)
        box = figure.get_tightbbox(canvas.get_renderer())
    inches = max(box.x1, 5) - min(box.x0, 0), max(box.y1, 4) - min(box.y0, 0)
    size = [float(points) / 72 for points in svg.get("viewBox").split()[2:]]
    assert size == pytest.approx(inches, abs=0.15)
    assert (size == [5, 4]) == (name in ("fits", "clipped text"))


def test_a_border_stays_on_the_edges():
    figure = Figure(figsize=(5, 4), edgecolor="red", linewidth=2)
    figure.add_subplot().set_yticks([0], [LONG])
    svg = ElementTree.fromstring(picture(figure).data)
    [border] = [path.get("d") for path in svg.iter() if "#ff0000" in path.get("style", "")]
    left, bottom, right, _ = map(float, re.findall(r"-?[\d.]+", border)[:4])
    assert [left, 0, right, bottom] == pytest.approx(list(map(float, svg.get("viewBox").split())), abs=0.1)
