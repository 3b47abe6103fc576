"""A document's kernels, and the names that its code finds defined in them."""

from contextlib import ExitStack
from copy import deepcopy
from typing import TYPE_CHECKING, cast

from reportgen import kernels
from reportgen.document import Document
from reportgen.expressions.quoting import python_string
from reportgen.kernels import Kernel, PythonKernel
from reportgen.lessons.filters import literal
from reportgen.report import Language

if TYPE_CHECKING:
    from reportgen.runner.analysis import Analysis, NamedTable

IMPORTS = {"python": "import numpy as np\nimport pandas as pd", "r": ""}


class Workspace:
    def __init__(self, document: Document, seed: int, solutions: bool, stack: ExitStack) -> None:
        self.document = document
        self.where = document.where("data")
        self.analysis: Analysis | None = None
        self._given: set[Language] = set()
        self._loaded: set[tuple[Language, str]] = set()
        self.copied: set[str] = set()  # tables that the author changed before a lesson needed them
        languages: set[Language] = {"python", *document.languages(solutions)}
        self.kernels = {
            language: stack.enter_context(kernels.start(language, seed=seed, digits=document.settings.digits))
            for language in sorted(languages, reverse=True)  # R first, so that it boots meanwhile
        }
        self.python = cast(PythonKernel, self.kernels["python"])

    @property
    def tables(self) -> "list[NamedTable]":
        return list(self.analysis.tables.values()) if self.analysis else []

    def for_author(self, language: Language) -> Kernel:
        """The kernel, with `data`, `datasets`, `params` and, in Python, `models` and `hypotheses`."""
        kernel = self.kernels[language]
        if language in self._given:
            return kernel
        self._given.add(language)
        kernel.define("params", deepcopy(self.document.settings.params))
        if language == "r":
            for table in self.tables:
                self.load(table, "r")
            kernel.run(self.datasets_code("r"), self.where)
        elif self.analysis:
            frames = {table.name: table.dataset.frame.copy(deep=False) for table in self.tables}
            for table in self.tables:
                kernel.define(table.variable, frames[table.name])
            kernel.define("datasets", frames)
            kernel.define("models", dict(self.analysis.models))
            kernel.define("hypotheses", dict(self.analysis.hypotheses))
        return kernel

    def load(self, table: "NamedTable", language: Language) -> None:
        """Run the code that `reading` gives. Python's reading call has run already, for the engine."""
        kernel, dataset = self.kernels[language], table.dataset
        if language == "python":
            kernel.define(table.variable, dataset.as_read.copy(deep=False))
            kernel.run(f"{IMPORTS['python']}\n{dataset.steps['python']}", self.where)
        elif (language, table.name) not in self._loaded:
            code = self.reading(table, "r")
            if table.stand_in:
                code = code.replace(python_string(table.stand_in.name), python_string(str(table.stand_in)))
            kernel.run(f"{code}\n{_keep_in_r(table)}", self.where)
        self._loaded.add((language, table.name))

    def reading(self, table: "NamedTable", language: Language) -> str:
        dataset = table.dataset
        if table.simulation and language == "r":
            return _r_data_frame(table)
        return "\n".join(filter(None, [dataset.reading[language].strip(), dataset.steps[language].strip()]))

    def unchanged(self, table: "NamedTable", language: Language) -> str:
        """The variable that holds the table as the spec has it: a copy, if the author changed it."""
        if language not in self._given:
            return table.variable
        kernel, copy = self.kernels[language], f"{table.variable}_as_read"
        if language == "r":
            same = kernel.value(f'identical(get0("{table.variable}"), {_kept_in_r(table)})', self.where)
        else:
            same = table.dataset.frame.equals(self.python.variable(table.variable))
        if same:
            return table.variable
        self.copied.add(table.name)
        if language == "r":
            kernel.run(f"{copy} <- {_kept_in_r(table)}", self.where)
        else:
            kernel.define(copy, table.dataset.frame.copy(deep=False))
        return copy

    def datasets_code(self, language: Language) -> str:
        pairs = ", ".join(
            f"{python_string(t.name)}{' =' if language == 'r' else ':'} {t.variable}" for t in self.tables
        )
        return (
            ""
            if not pairs
            else f"datasets <- list({pairs})"
            if language == "r"
            else f"datasets = {{{pairs}}}"
        )


def _kept_in_r(table: "NamedTable") -> str:
    return f'getOption("reportgen.{table.variable}")'


def _keep_in_r(table: "NamedTable") -> str:
    """An option outlives the rm(list = ls()) with which many handouts begin."""
    return f"options(reportgen.{table.variable} = {table.variable})"


def _r_data_frame(table: "NamedTable") -> str:
    """A table that Python simulated, written out as R code."""
    from reportgen.expressions import level_text, levels_of

    frame, columns = table.dataset.frame, []
    for name, column in frame.items():
        if column.dtype.kind in "iufb":
            values = literal(
                [
                    float("nan") if missing else x
                    for x, missing in zip(column.tolist(), column.isna(), strict=True)
                ],
                "r",
            )
        else:
            labels = literal([level_text(x) for x in column.tolist()], "r")
            values = f"factor({labels}, levels = {literal(list(map(level_text, levels_of(column))), 'r')})"
        columns.append(f"  {python_string(str(name))} = {values},\n")
    labels = literal(list(map(str, frame.index)), "r")
    return (
        f"{table.variable} <- data.frame(\n{''.join(columns)}  row.names = {labels}, check.names = FALSE\n)"
    )
