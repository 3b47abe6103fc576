"""How many digits numbers get: ours by default, but print options that the author sets are obeyed."""

import math
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import fields, is_dataclass
from itertools import islice
from typing import Any

from reportgen.kernels.columns import aligned, evened, significant
from reportgen.kernels.python.imports import is_a, replaced
from reportgen.kernels.wording import say
from reportgen.numbers import number

WIDTH = 88
MOST_ITEMS = 1_000
_PANDAS_PRECISION = 6  # its default: any other value is the author's choice
_TABLE_OPTIONS = ("display.max_columns", None, "display.width", WIDTH)


class Printer:
    def __init__(self, digits: int, cleanup: ExitStack) -> None:
        self.digits = digits
        self._usual_digits = digits
        self._cleanup = cleanup
        self._chunk: ExitStack | None = None  # while a chunk has digits of its own
        self._pandas_digits = {
            "display.float_format": self._pandas_float,
            "display.precision": _PANDAS_PRECISION,
        }

    def set_up_numpy(self, np: Any) -> None:
        # Version 1.25 was the last to print a number in a list without `np.float64(…)` around it.
        self._cleanup.enter_context(np.printoptions(precision=self._usual_digits, legacy="1.25"))
        if self._chunk:
            self._chunk.enter_context(np.printoptions(precision=self.digits, suppress=False))

    def set_up_pandas(self, pd: Any) -> None:
        self._cleanup.enter_context(pd.option_context(self._pandas_digits | {"display.max_rows": 60}))
        self._cleanup.enter_context(pd.option_context(*_TABLE_OPTIONS))
        if self._chunk:
            self._chunk.enter_context(pd.option_context(self._pandas_digits))

    def script_lines(self) -> dict[str, str]:
        """The same settings for a script, by library."""
        options = ", ".join(map(repr, _TABLE_OPTIONS)).replace("'", '"')
        return {
            "numpy": f'np.set_printoptions(precision={self.digits}, legacy="1.25")',
            "pandas": f'pd.set_option("display.float_format", "{{:.{self.digits}g}}".format)\n'
            f"pd.set_option({options})",
        }

    @contextmanager
    def using(self, digits: int | None) -> Iterator[None]:
        """Print with `digits` inside the block, whatever options the author has set. None changes nothing."""
        with ExitStack() as undo:
            if digits is not None:
                undo.enter_context(replaced(self, "digits", digits))
                undo.enter_context(replaced(self, "_chunk", undo))
                if np := sys.modules.get("numpy"):
                    undo.enter_context(np.printoptions(precision=digits, suppress=False))
                if pd := sys.modules.get("pandas"):
                    undo.enter_context(pd.option_context(self._pandas_digits))
            yield

    def column(self, numbers: Sequence[float], even: bool = False) -> list[str]:
        """A table's column of floats. A format that the author has chosen is never made `even`."""
        option = sys.modules["pandas"].get_option
        write = option("display.float_format") or self._pandas_float
        if write == self._pandas_float and option("display.precision") == _PANDAS_PRECISION:
            return (evened if even else aligned)(numbers, self.digits)
        return [write(x) if math.isfinite(x) else number(x) for x in numbers]

    def text(self, value: object) -> str:
        """What `print` would show, with floats rounded and long collections wrapped."""
        if isinstance(value, str):
            return value
        if is_a(value, "numpy", "ndarray"):
            return self._array(value, " ", "")
        # An address would differ from one build to the next.
        return re.sub(r" at 0x[0-9a-fA-F]+(?=>)", "", self._nested(value, 0))

    def _pandas_float(self, x: float) -> str:
        decimals = sys.modules["pandas"].get_option("display.precision")
        return f"{x:.{self.digits}g}" if decimals == _PANDAS_PRECISION else f"{x:.{decimals}f}"

    def _nested(self, value: Any, depth: int) -> str:
        if isinstance(value, float) or is_a(value, "numpy", "floating"):
            return significant(float(value), self.digits) if math.isfinite(value) else str(value)
        if isinstance(value, complex):
            return f"({value:.{self.digits}g})"
        if is_a(value, "numpy", "ndarray"):
            return f"array({self._array(value, ', ', ' ' * (depth + len('array(')))})"
        if depth > 8:  # also ends a list that holds itself
            return "…"

        def inner(item: object) -> str:
            return self._nested(item, depth + 1)

        if isinstance(value, tuple) and hasattr(value, "_fields"):  # scipy's test results have extra ones
            names = (*value._fields, *getattr(value, "_extra_fields", ()))
            items = [f"{name}={inner(getattr(value, name))}" for name in names]
            return _laid_out(f"{type(value).__name__}(", items, ")", depth)
        if _has_generated_repr(value):
            items = [f"{f.name}={inner(getattr(value, f.name))}" for f in fields(value) if f.repr]
            return _laid_out(f"{type(value).__name__}(", items, ")", depth)
        if type(value) not in (list, tuple, set, dict) or not value:
            return repr(value) if depth else str(value)
        if isinstance(value, dict):
            items = [f"{inner(key)}: {inner(item)}" for key, item in islice(value.items(), MOST_ITEMS)]
        else:  # a set's own order differs from one process to the next
            items = list(map(inner, islice(in_order(value) if isinstance(value, set) else value, MOST_ITEMS)))
        if len(value) > MOST_ITEMS:
            items.append(f"… {say('more-items', count=len(value) - MOST_ITEMS)}")
        opening, closing = "[]" if isinstance(value, list) else "()" if isinstance(value, tuple) else "{}"
        return _laid_out(opening, items, ",)" if closing == ")" and len(items) == 1 else closing, depth)

    def _array(self, array: Any, separator: str, prefix: str) -> str:
        np = sys.modules["numpy"]
        options = np.get_printoptions()
        is_ours = options["precision"] == self.digits and not options["suppress"] and not options["formatter"]
        if type(array) is not np.ndarray:
            return str(array)
        if array.dtype.kind != "f" or not is_ours:
            return np.array2string(array, separator=separator, prefix=prefix)
        # numpy counts decimals, not significant digits. A first pass learns which entries it will show.
        shown: list[float] = []

        def note(x: float) -> str:
            shown.append(float(x))
            return "0"

        np.array2string(array, formatter={"float_kind": note})
        cells = [
            c if math.isfinite(x) else str(x) for c, x in zip(aligned(shown, self.digits), shown, strict=True)
        ]
        width = max(map(len, cells), default=0)
        padded = (cell.rjust(width) for cell in cells)
        formatter = {"float_kind": lambda _: next(padded)}
        return np.array2string(array, WIDTH, separator=separator, prefix=prefix, formatter=formatter)


def _has_generated_repr(value: object) -> bool:
    """Whether `value` is a dataclass with no way of its own to be printed."""
    kind: Any = type(value)
    return is_dataclass(kind) and hasattr(kind.__repr__, "__wrapped__") and kind.__str__ is object.__str__


def in_order(items: set[Any] | frozenset[Any]) -> list[Any]:
    return sorted(items, key=lambda item: (0, item) if isinstance(item, int | float) else (1, str(item)))


def _laid_out(opening: str, items: list[str], closing: str, depth: int) -> str:
    """Join items on one line if they fit.

    If not, a list's short items fill lines, and others get one each.
    """
    line = f"{opening}{', '.join(items)}{closing}"
    if len(line) + depth <= WIDTH and "\n" not in line:
        return line
    rows = items[:1]
    for item in items[1:]:
        if opening in "[(" and "\n" not in rows[-1] + item and len(rows[-1] + item) + depth + 4 <= WIDTH:
            rows[-1] += f", {item}"
        else:
            rows.append(item)
    return opening + f",\n{' ' * (depth + len(opening))}".join(rows) + closing
