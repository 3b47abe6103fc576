"""How the words of a matplotlib figure are measured, and written into its SVG."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

import matplotlib as mpl
from matplotlib.backends.backend_svg import RendererSVG
from matplotlib.font_manager import FontProperties, findfont, get_font
from matplotlib.text import Text
from matplotlib.textpath import text_to_path

from reportgen.kernels.python.imports import replaced

SERIF = "STIXGeneral"  # comes with matplotlib, so text is measured alike on every computer
# As `--serif` in page.css. The reader's browser sets a figure's words in the first of these that it has.
_PAGE_FONTS = (
    f"Charter,'Bitstream Charter','Sitka Text',Cambria,'Noto Serif','Liberation Serif',Georgia,{SERIF},serif"
)
_DRAW_TEXT: Any = RendererSVG.draw_text
_MEASURE: Any = RendererSVG.get_text_width_height_descent


@contextmanager
def lettering() -> Iterator[None]:
    """Keep words in our font as SVG text, which is smaller than outlines and can take the page's type."""
    with (
        replaced(RendererSVG, "draw_text", _draw_text),
        replaced(RendererSVG, "get_text_width_height_descent", _measure),
    ):
        yield


def in_page_fonts(svg: str) -> str:
    return svg.replace(f"'{SERIF}', 'DejaVu Sans'", _PAGE_FONTS)


@contextmanager
def texts_drawn() -> Iterator[list[Text]]:
    """Yields a list that gathers each text as it is drawn. A figure holds many more that never are."""
    texts, draw = [], Text.draw

    def draw_and_note(text: Text, renderer: RendererSVG) -> None:
        if text.get_visible() and text.get_text() and text.get_in_layout():
            texts.append(text)
        draw(text, renderer)

    with replaced(Text, "draw", draw_and_note):
        yield texts


def _is_in_our_font(properties: FontProperties, ismath: Any) -> bool:
    return not ismath and properties.get_family()[0] == SERIF


def _draw_text(
    renderer: RendererSVG,
    gc: Any,
    x: float,
    y: float,
    s: str,
    prop: FontProperties,
    angle: float,
    ismath: Any = False,
    mtext: Any = None,
) -> None:
    """Draw words as text if they are in our font, or have a sign that the browser must find a font for."""
    usual = mpl.rcParams["svg.fonttype"]
    if _is_in_our_font(prop, ismath) or _lacks_glyphs(s, prop):
        mpl.rcParams["svg.fonttype"] = "none"
    _DRAW_TEXT(renderer, gc, x, y, s, prop, angle, ismath, mtext)
    mpl.rcParams["svg.fonttype"] = usual


def _lacks_glyphs(words: str, properties: FontProperties) -> bool:
    signs = [sign for sign in words if sign.isprintable() and not sign.isascii()]
    return any(not get_font(findfont(properties)).get_char_index(ord(sign)) for sign in signs)


def _measure(renderer: RendererSVG, s: str, prop: FontProperties, ismath: Any) -> Any:
    if _is_in_our_font(prop, ismath):
        return _size_in_our_font(s, prop.copy())
    return _MEASURE(renderer, s, prop, ismath)


@lru_cache(4096)
def _size_in_our_font(words: str, properties: FontProperties) -> tuple[float, float, float]:
    """Measure words once, where matplotlib would measure each tick's label again for each figure."""
    return text_to_path.get_text_width_height_descent(words, properties, False)
