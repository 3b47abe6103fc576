"""A Python object as a record for the page, or as a plain value for a sentence."""

import base64
import datetime
import inspect
import math
import zlib
from collections.abc import Iterator, KeysView, ValuesView
from numbers import Number, Rational
from typing import Any

from reportgen.errors import ReportError
from reportgen.kernels.python.imports import is_a
from reportgen.kernels.python.printing import Printer, in_order
from reportgen.kernels.wording import say
from reportgen.numbers import Value
from reportgen.report import Figure, Html, Output, Verbatim

# Notebook representations, best first.
_METHODS = {
    "image/svg+xml": "_repr_svg_",
    "image/png": "_repr_png_",
    "image/jpeg": "_repr_jpeg_",
    "text/markdown": "_repr_markdown_",
    "text/html": "_repr_html_",
    "text/latex": "_repr_latex_",
}


def rich_record(value: Any, printer: Printer) -> Output | None:
    """The table or notebook representation of `value`, if it has one."""
    if is_a(value, "pandas", "DataFrame", "Series"):
        from reportgen.kernels.python.frames import frame_as_table

        return frame_as_table(value, printer)
    if is_a(value, "pandas.io.formats.style", "Styler"):  # its own id for the table is random
        name = zlib.crc32(value.to_html(table_uuid="").encode())
        return Html(value.to_html(table_uuid=f"{name:x}"), value.to_string())
    for media_type, content in _representations(value):
        if media_type == "text/html":
            return Html(content, printer.text(value))
        if media_type.startswith("text/"):
            return Verbatim(f"\n\n{content}\n\n")
        if isinstance(content, str):
            content = content.encode() if media_type == "image/svg+xml" else base64.b64decode(content)
        return Figure(media_type, content, getattr(value, "alt", None) or say("image"))
    return None


def _representations(value: Any) -> Iterator[tuple[str, Any]]:
    def call(method: str, **keywords: None) -> Any:
        # Asking the type keeps out classes themselves, and objects that claim to have every attribute.
        result = getattr(value, method)(**keywords) if hasattr(type(value), method) else None
        return result[0] if isinstance(result, tuple) else result  # the rest is metadata

    for media_type, method in _METHODS.items():
        if content := call(method):
            yield media_type, content
    bundle = call("_repr_mimebundle_", include=None, exclude=None) or {}
    yield from ((media_type, bundle[media_type]) for media_type in _METHODS if media_type in bundle)


def plain(value: Any, printer: Printer) -> Value:
    if is_a(value, "pandas", "DataFrame"):
        value = value.to_numpy(dtype=object)
    if is_a(value, "numpy", "ndarray") and value.shape == (1, 1):
        value = value[0, 0]
    if is_a(value, "numpy", "ndarray", "generic") and value.dtype.kind == "M":
        value = value.astype("datetime64[s]")  # finer units would become integers
    if hasattr(type(value), "tolist"):
        value = value.tolist()
    if value is None or isinstance(value, bool | int | float | str):
        return value
    if is_a(value, "pandas.api.typing", "NAType", "NaTType"):
        return math.nan
    if isinstance(value, set | frozenset):
        value = in_order(value)
    if isinstance(value, list | tuple | range | KeysView | ValuesView):
        return [plain(item, printer) for item in value]
    if isinstance(value, Number) and not isinstance(value, Rational | complex):
        return float(value)  # type: ignore[arg-type]
    if isinstance(value, datetime.datetime):
        return str(value).removesuffix(" 00:00:00")
    if inspect.isroutine(value):
        raise ReportError(f"'{value.__name__}' is a function, not a value", "Add () to call it.")
    return printer.text(value)
