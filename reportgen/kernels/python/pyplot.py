"""Sets pyplot up for chunks: it uses our style, opens no windows, and sends figures to the page."""

import ast
import logging
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import islice
from typing import Any

import matplotlib as mpl
from cycler import cycler
from matplotlib._pylab_helpers import Gcf
from matplotlib.artist import Artist
from matplotlib.figure import Figure

from reportgen import report
from reportgen.kernels.python.imports import is_a, replaced
from reportgen.kernels.python.lettering import SERIF
from reportgen.kernels.python.pictures import picture
from reportgen.kernels.python.streams import Streams

# Modules whose classes are drawn, though they are not Artists.
_HOMES_OF_PLOT_PARTS = {
    "matplotlib.colorbar",
    "matplotlib.container",
    "matplotlib.streamplot",
    "seaborn.axisgrid",
    "seaborn.matrix",
}
_INK = "#1c1e21"  # the page's
STYLE: Any = {
    # Okabe and Ito's colours, which stay distinct under the common kinds of colour blindness.
    "axes.prop_cycle": cycler(
        color=["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#555555", "#b8a800"]
    ),
    "axes.edgecolor": _INK,
    "axes.labelcolor": _INK,
    "axes.linewidth": 0.6,
    "axes.axisbelow": True,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlesize": "medium",
    "figure.figsize": (6.4, 3.8),
    "figure.max_open_warning": 0,
    "figure.subplot.left": 0.115,
    "figure.subplot.right": 0.975,
    "figure.subplot.bottom": 0.145,
    "figure.subplot.top": 0.92,
    "font.family": [SERIF, "DejaVu Sans"],
    "font.size": 12,
    "mathtext.fontset": "stix",
    "grid.color": "#e2e2e2",
    "legend.fontsize": 11,
    "legend.frameon": False,
    "lines.markersize": 5,
    "text.color": _INK,
    "xtick.major.width": 0.6,
    "ytick.major.width": 0.6,
    "xtick.color": _INK,
    "xtick.labelsize": 11,
    "ytick.color": _INK,
    "ytick.labelsize": 11,
}


@contextmanager
def our_style() -> Iterator[None]:
    """Our style over matplotlib's defaults, so that a user's own matplotlibrc changes no page."""
    with mpl.rc_context():
        mpl.rcdefaults()
        mpl.rcParams.update(STYLE)
        yield


def draw_sample() -> None:
    import matplotlib.pyplot  # noqa: F401
    from matplotlib.backends.backend_agg import FigureCanvasAgg

    with our_style():
        figure = Figure()
        FigureCanvasAgg(figure)
        for ax in figure.subplots(1, 2):
            ax.scatter([0, 1], [0, 1])
            ax.plot([0, 1], [0, 1], label=r"$\hat\beta_1 = t^2$")
            ax.legend()
        picture(figure)


class Plots:
    def __init__(self, streams: Streams, cleanup: ExitStack) -> None:
        self._streams = streams
        self._cleanup = cleanup
        self._shown: dict[Figure, report.Figure] = {}  # on the page, but still open
        cleanup.enter_context(our_style())
        cleanup.enter_context(replaced(Gcf, "figs", type(Gcf.figs)()))  # a caller's figures are not ours
        cleanup.enter_context(replaced(Figure, "show", lambda figure, warn=True: self.show(figure)))
        # Its notes on building a font cache would come in one build and not in the next.
        fonts = logging.getLogger("matplotlib.font_manager")
        cleanup.callback(fonts.setLevel, fonts.level)
        fonts.setLevel(logging.ERROR)

    def take_over(self, plt: Any) -> None:
        if backend := mpl.get_backend(auto_select=False):
            self._cleanup.callback(mpl.use, backend)
        self._cleanup.enter_context(replaced(plt, "show", lambda *_, **__: self.show_open()))
        mpl.rcParams["backend"] = "agg"
        if backend:
            plt.switch_backend("agg")

    def resize(self, width: float | None, height: float | None, undo: ExitStack) -> None:
        usual = mpl.rcParams["figure.figsize"]
        undo.callback(mpl.rc, "figure", figsize=usual)
        mpl.rcParams["figure.figsize"] = (width or usual[0], height or usual[1])

    def show(self, figure: Figure) -> None:
        self._shown[figure] = picture(figure)
        figure.stale = False
        self._streams.add(self._shown[figure])

    def show_open(self) -> None:
        """Show and close pyplot's figures. One that was shown and then added to appears once, complete."""
        figures = self.open_figures()
        Gcf.destroy_all()
        for figure in figures:
            if figure in self._shown:
                self._streams.transcript.withdraw(self._shown[figure])
            self.show(figure)
        self._shown.clear()

    def open_figures(self) -> list[Figure]:
        """List the open figures that hold something which the page does not show yet."""
        figures = [Gcf.figs[number].canvas.figure for number in sorted(Gcf.figs)]
        return [f for f in figures if len(f.get_children()) > 1 and (f.stale or f not in self._shown)]

    def discard(self) -> None:
        Gcf.destroy_all()

    def is_by_product(self, value: object, node: ast.expr, namespace: dict[str, Any]) -> bool:
        """Whether `value` is only what a drawing command happens to return."""
        if _holds_artists(value):
            return True
        if not isinstance(value, tuple | list):
            return False
        match node:  # such as the limits from plt.xlim(0, 1), but not those from plt.xlim()
            case ast.Call(func=ast.Attribute(value=owner, attr=name)) if node.args or node.keywords:
                if name.startswith("get") or any(isinstance(part, ast.Call) for part in ast.walk(owner)):
                    return False
                with suppress(LookupError, AttributeError):  # the call may have removed its own owner
                    target = eval(ast.unparse(owner), namespace)
                    return isinstance(target, Artist) or target is sys.modules.get("matplotlib.pyplot")
        return False


def _holds_artists(value: Any, depth: int = 0) -> bool:
    home = type(value).__module__
    if isinstance(value, Artist) or home in _HOMES_OF_PLOT_PARTS:
        return True
    if isinstance(value, dict):
        value = list(value.values())
    elif is_a(value, "numpy", "ndarray") or is_a(value, "pandas", "Series"):
        value = list(islice(value, 5)) if value.dtype == object and value.ndim else []
    return (
        depth < 3 and isinstance(value, list | tuple) and any(_holds_artists(v, depth + 1) for v in value[:5])
    )
