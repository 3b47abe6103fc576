"""A matplotlib figure as a small SVG that is the same on every run."""

import io
import re
import warnings
from collections.abc import Iterable
from contextlib import ExitStack
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.artist import Artist
from matplotlib.backends.backend_svg import RendererSVG
from matplotlib.collections import Collection, QuadMesh
from matplotlib.figure import Figure
from matplotlib.layout_engine import PlaceHolderLayoutEngine, TightLayoutEngine
from matplotlib.lines import AxLine, Line2D
from matplotlib.spines import Spine
from matplotlib.text import Text
from matplotlib.transforms import Bbox

from reportgen import report
from reportgen.kernels.kernel import RASTER_DPI, describe_plot
from reportgen.kernels.python.imports import replaced
from reportgen.kernels.python.lettering import in_page_fonts, lettering, texts_drawn
from reportgen.kernels.python.ticks import thin_ticks
from reportgen.kernels.svg import compact

MOST_MARKS = 1_500  # a figure with more has its data drawn as pixels; text and axes stay sharp
VERTICES_PER_MARK = 8  # take about as many bytes as one marker
_MARGIN = 0.03  # inches between a label and the edge
_BLEED = 5  # the background reaches this many figures beyond each edge, so as to lie behind any label
_SAVING: Any = {
    "savefig.bbox": None,
    "svg.hashsalt": "reportgen",
    "svg.fonttype": "path",  # the reader may lack a font that the author chose, and mathtext needs its own
    "svg.image_inline": True,
    "figure.autolayout": False,
    "figure.constrained_layout.use": False,
}
_NO_METADATA = dict.fromkeys(["Creator", "Date", "Format", "Type"])


def picture(figure: Figure) -> report.Figure:
    """The figure at its own size, widened wherever a label would otherwise be cut off."""
    with ExitStack() as undo:
        undo.enter_context(mpl.rc_context(_SAVING))
        undo.enter_context(replaced(figure, "dpi", 72))
        _rasterize_if_heavy(figure, undo)
        thin_ticks(figure, undo)
        _lay_out(figure)
        # Given a layout engine, or "tight" for the box, savefig would draw everything twice.
        undo.callback(figure.set_layout_engine, figure.get_layout_engine())
        figure.set_layout_engine(None)
        undo.enter_context(lettering())
        svg = _whole(figure)
    return report.Figure("image/svg+xml", compact(in_page_fonts(svg)), _alt(figure))


def _whole(figure: Figure) -> str:
    """Draw the figure, then move the SVG's edges out to fit it. Measuring first would take twice as long."""
    measurer = RendererSVG(1, 1, io.StringIO())  # type: ignore[no-untyped-call]
    usual = figure.patch.get_bbox().bounds
    figure.patch.set_bounds(-_BLEED, -_BLEED, 1 + 2 * _BLEED, 1 + 2 * _BLEED)
    with texts_drawn() as texts:
        svg = _saved(figure, None)
    figure.patch.set_bounds(usual)

    def extent(artists: Iterable[Artist]) -> Bbox:
        boxes = [box for artist in artists if (box := artist.get_tightbbox(measurer)) is not None]
        return Bbox.union([*(ax.bbox for ax in figure.axes), *boxes] or [figure.bbox.shrunk(0.5, 0.5)])

    marks = extent(
        artist
        for artist in figure.get_default_bbox_extra_artists()
        if not isinstance(artist, Spine) and type(artist) is not Text and artist not in figure.axes
    )
    is_plain = not (
        figure.patch.get_linewidth() or any(each.get_rasterized() for each in [figure, *figure.axes])
    )
    if is_plain and figure.bbox.contains(*marks.min) and figure.bbox.contains(*marks.max):
        return _framed(svg, figure, Bbox.union([marks, extent(texts)]).padded(_MARGIN * figure.dpi))
    # Matplotlib writes every word, but leaves out lines, points and pixels that are off the figure.
    return _saved(figure, Bbox.union([figure.bbox_inches, figure.get_tightbbox(measurer).padded(_MARGIN)]))


def _saved(figure: Figure, inches: Bbox | None) -> str:
    file = io.StringIO()
    figure.savefig(file, format="svg", dpi=RASTER_DPI, bbox_inches=inches, metadata=_NO_METADATA)
    return file.getvalue()


def _framed(svg: str, figure: Figure, points: Bbox) -> str:
    """The SVG with its edges moved out to take in this box. Its y runs downwards."""
    box = Bbox.union([figure.bbox, points])
    left, top, width, height = (round(x, 2) for x in (box.x0, figure.bbox.y1 - box.y1, *box.size))
    edges = f'width="{width:g}pt" height="{height:g}pt" viewBox="{left:g} {top:g} {width:g} {height:g}"'
    return re.sub(r'width="[^"]*" height="[^"]*" viewBox="[^"]*"', edges, svg, count=1)


def _lay_out(figure: Figure) -> None:
    """Keep panels' labels apart, unless the author has placed the panels."""
    engine = figure.get_layout_engine()
    margins = ("left", "right", "bottom", "top", "wspace", "hspace")
    rc: Any = mpl.rcParams
    is_untouched = all(getattr(figure.subplotpars, name) == rc[f"figure.subplot.{name}"] for name in margins)
    if engine and not isinstance(engine, PlaceHolderLayoutEngine):
        engine.execute(figure)
    elif (
        is_untouched
        and (len(figure.axes) > 1 or figure.texts)
        and all(ax.get_subplotspec() for ax in figure.axes)
    ):
        with warnings.catch_warnings(action="ignore"):  # the author did not ask for it
            TightLayoutEngine(pad=0.5, h_pad=1.0, w_pad=1.0).execute(figure)


def _rasterize_if_heavy(figure: Figure, undo: ExitStack) -> None:
    artists = [artist for ax in figure.axes for artist in (*ax.collections, *ax.lines, *ax.patches)]
    if sum(map(_marks, artists)) > MOST_MARKS:
        for artist in artists:
            if isinstance(artist, AxLine):  # which cannot be rasterized, and would warn
                continue
            undo.callback(artist.set_rasterized, artist.get_rasterized())
            artist.set_rasterized(True)


def _marks(artist: Any) -> float:
    if isinstance(artist, QuadMesh):
        return np.size(artist.get_coordinates()) / 2
    if isinstance(artist, Collection):
        vertices = sum(len(path) for path in artist.get_paths())
        return max(len(artist.get_offsets()), len(artist.get_paths()), vertices / VERTICES_PER_MARK)  # type: ignore[arg-type]
    points = len(artist.get_path())
    has_markers = isinstance(artist, Line2D) and artist.get_marker() not in ("None", "none", "", " ")
    return points if has_markers else max(1, points / VERTICES_PER_MARK)


def _alt(figure: Figure) -> str:
    panels = [ax for ax in figure.axes if ax.get_label() != "<colorbar>"]
    titles = [ax.get_title(side) for ax in panels for side in ("left", "center", "right")]
    labels = [
        (
            _spoken(ax.get_xlabel() or figure.get_supxlabel()),
            _spoken(ax.get_ylabel() or figure.get_supylabel()),
        )
        for ax in panels
    ]
    return describe_plot([_spoken(title) for title in (figure.get_suptitle(), *titles)], labels)


def _spoken(label: str) -> str:
    """A label without the punctuation of mathtext."""
    words = re.sub(r"(?<!\\)\$(.+?)(?<!\\)\$", lambda math: re.sub(r"[\\{}]", " ", math[1]), label)
    return words.replace(r"\$", "$").strip()
