"""A matplotlib figure as a small SVG that is the same on every run."""

import io
import re
import warnings
from contextlib import ExitStack
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.backends.backend_svg import RendererSVG
from matplotlib.collections import Collection, QuadMesh
from matplotlib.figure import Figure
from matplotlib.font_manager import findfont, get_font
from matplotlib.layout_engine import PlaceHolderLayoutEngine, TightLayoutEngine
from matplotlib.lines import AxLine, Line2D
from matplotlib.text import Text
from matplotlib.transforms import Bbox

from reportgen import report
from reportgen.kernels.kernel import RASTER_DPI, describe_plot
from reportgen.kernels.python.imports import replaced
from reportgen.kernels.svg import compact

MOST_MARKS = 1_500  # a figure with more has its data drawn as pixels; text and axes stay sharp
VERTICES_PER_MARK = 8  # take about as many bytes as one marker
SERIF = "STIXGeneral"  # comes with matplotlib, so text is measured alike on every computer
# As `--serif` in page.css. The reader's browser sets a figure's words in the first of these that it has.
_PAGE_FONTS = (
    f"Charter,'Bitstream Charter','Sitka Text',Cambria,'Noto Serif','Liberation Serif',Georgia,{SERIF},serif"
)
_SAVING: Any = {
    "svg.hashsalt": "reportgen",
    "svg.fonttype": "path",  # the reader may lack a font that the author chose, and mathtext needs its own
    "svg.image_inline": True,
    "figure.autolayout": False,
    "figure.constrained_layout.use": False,
}
_DRAW_TEXT: Any = RendererSVG.draw_text
_NO_METADATA = dict.fromkeys(["Creator", "Date", "Format", "Type"])


def picture(figure: Figure) -> report.Figure:
    """The figure at its own size, widened wherever a label would otherwise be cut off."""
    file = io.StringIO()
    with ExitStack() as undo:
        undo.enter_context(mpl.rc_context(_SAVING))
        undo.enter_context(replaced(figure, "dpi", 72))
        _rasterize_if_heavy(figure, undo)
        _lay_out(figure)
        # Given a layout engine, or "tight" for the box, savefig would draw everything twice.
        undo.callback(figure.set_layout_engine, figure.get_layout_engine())
        figure.set_layout_engine(None)
        drawn = figure.get_tightbbox(RendererSVG(1, 1, io.StringIO()))  # type: ignore[no-untyped-call]
        box = Bbox.union([figure.bbox_inches, drawn.padded(0.03)])
        if _lacks_glyphs(figure):
            undo.enter_context(mpl.rc_context({"svg.fonttype": "none"}))  # so the browser finds a font
        undo.enter_context(replaced(RendererSVG, "draw_text", _draw_text))
        figure.savefig(file, format="svg", dpi=RASTER_DPI, bbox_inches=box, metadata=_NO_METADATA)
    svg = file.getvalue().replace(f"'{SERIF}', 'DejaVu Sans'", _PAGE_FONTS)
    return report.Figure("image/svg+xml", compact(svg), _alt(figure))


def _draw_text(
    renderer: RendererSVG,
    gc: Any,
    x: float,
    y: float,
    s: str,
    prop: Any,
    angle: float,
    ismath: Any = False,
    mtext: Any = None,
) -> None:
    """Words in our font stay text, which is smaller than outlines and can take the page's type."""
    as_text = not ismath and prop.get_family()[0] == SERIF
    usual = mpl.rcParams["svg.fonttype"]
    mpl.rcParams["svg.fonttype"] = "none" if as_text else usual
    _DRAW_TEXT(renderer, gc, x, y, s, prop, angle, ismath, mtext)
    mpl.rcParams["svg.fonttype"] = usual


def _lacks_glyphs(figure: Figure) -> bool:
    for text in figure.findobj(Text):
        if not text.get_text().isascii():
            font = get_font(findfont(text.get_fontproperties()))
            if not all(font.get_char_index(ord(sign)) for sign in text.get_text() if sign.isprintable()):
                return True
    return False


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
