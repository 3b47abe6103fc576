"""A source becomes a DataFrame, with the Python and R code that gives the same table.

The names load on first use, so that `spec` and `fetch` can be imported without pandas.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from reportgen.tables.spec import DataSpec, Label

if TYPE_CHECKING:
    from reportgen.tables.dataset import Dataset
    from reportgen.tables.loading import dataset_from_frame, load_dataset, read_table, text_column

__all__ = ["DataSpec", "Dataset", "Label", "dataset_from_frame", "load_dataset", "read_table", "text_column"]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module("reportgen.tables.loading"), name)
