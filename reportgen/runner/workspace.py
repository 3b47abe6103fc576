"""A document's kernels, and the names that its code finds defined in them."""

import re
from collections.abc import Iterator
from contextlib import ExitStack
from copy import deepcopy
from typing import TYPE_CHECKING, cast

from reportgen import kernels
from reportgen.document import Document
from reportgen.document.steps import Chunk
from reportgen.expressions.quoting import python_string
from reportgen.kernels import Kernel, PythonKernel
from reportgen.lessons.filters import literal
from reportgen.report import Code, Language, Output

if TYPE_CHECKING:
    from reportgen.runner.analysis import Analysis, NamedTable

IMPORTS = {"python": "import numpy as np\nimport pandas as pd", "r": ""}


class Workspace:
    def __init__(self, document: Document, seed: int, solutions: bool, stack: ExitStack) -> None:
        self.document = document
        self.where = document.where("data")
        self.analysis: Analysis | None = None
        self._solutions = solutions
        self._given: set[Language] = set()
        self._loaded: set[tuple[Language, str]] = set()
        self._copies: set[str] = set()
        languages = document.languages(solutions) | {"python"}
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
            kernel.run(self._datasets_code("r"), self.where)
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
        """The variable that holds the table as the spec defines it: a copy, if the author's code changed it."""
        if language not in self._given:
            return table.variable
        kernel, copy = self.kernels[language], f"{table.variable}_as_read"
        if language == "r":
            same = kernel.value(f'identical(get0("{table.variable}"), {_kept_in_r(table)})', self.where)
        else:
            same = table.dataset.frame.equals(self.python.variable(table.variable))
        if same:
            return table.variable
        self._copies.add(table.name)
        if language == "r":
            kernel.run(f"{copy} <- {_kept_in_r(table)}", self.where)
        else:
            kernel.define(copy, table.dataset.frame.copy(deep=False))
        return copy

    def prologue(self) -> Iterator[Output]:
        """The code of simulated data, and, for the script alone, what defines the names that chunks use."""
        for table in self.tables:
            yield from table.simulation
        chunks = [step for step in self.document.steps(self._solutions) if isinstance(step, Chunk)]
        for language in self.kernels:
            code = "\n".join(chunk.code for chunk in chunks if chunk.language == language)
            if text := "\n".join(self._definitions(code, language)).strip():
                yield Code(language, text, text, shown=False)

    def _definitions(self, code: str, language: Language) -> Iterator[str]:
        def uses(name: str) -> bool:
            return bool(re.search(rf"(?<![\w.$]){name}\b", code))

        def wanted(mapping: str, names: list[str]) -> list[str]:
            """Only the entries that the code names, where it names them: the others may be a solution's."""
            if not uses(mapping):
                return []
            named = [name for name in names if re.search(rf"""["'$]{re.escape(name)}(?!\w)""", code)]
            return names if re.search(rf"(?<![\w.$]){mapping}\b(?!\[+[\"']|\$)", code) else named

        settings, assign = self.document.settings, "<-" if language == "r" else "="
        if uses("params"):
            params = {name: settings.params[name] for name in wanted("params", list(settings.params))}
            yield f"params {assign} {literal(params, language)}"
        fitted = language == "python" and (uses("models") or uses("hypotheses"))
        for table in self.tables:
            copied = table.name in self._copies and language == settings.language
            if (
                fitted
                or copied
                or uses("datasets")
                or uses(table.variable)
                or (table.simulation and language == "python")
            ):
                yield f"{IMPORTS[language]}\n{self.reading(table, language)}"
            if copied:
                yield f"{table.variable}_as_read {assign} {table.variable}{'.copy()' * (language == 'python')}"
        if uses("datasets"):
            yield self._datasets_code(language)
        if fitted and self.analysis:
            yield from self._fits_code(
                wanted("models", list(settings.models)), wanted("hypotheses", list(settings.hypotheses))
            )

    def _datasets_code(self, language: Language) -> str:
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

    def _fits_code(self, models: list[str], hypotheses: list[str]) -> Iterator[str]:
        from reportgen.lessons.matrix_code import lm_code

        assert self.analysis
        settings, analysis = self.document.settings, self.analysis
        tests = {}
        for name in hypotheses:
            given, test = settings.hypotheses[name], analysis.hypotheses[name]
            fits = [given.model or next(iter(settings.models)), *filter(None, [given.against])]
            models = models + fits
            arguments = [f"models[{python_string(model)}]" for model in fits]
            if given.h0:
                arguments += [literal(given.h0, "python"), f'alternative="{given.alternative}"']
            tests[name] = (
                f"reportgen.{'hypothesis' if given.h0 else 'compare'}({', '.join(arguments)}, alpha={test.alpha})"
            )
        yield "import reportgen\nmodels, hypotheses = {}, {}"
        for name, fit in analysis.models.items():
            if name in models:
                call = lm_code(fit.design, "python", analysis.table_of[name].variable, fit.family)
                yield f"models[{python_string(name)}] = reportgen.{call}"
        yield from (f"hypotheses[{python_string(name)}] = {call}" for name, call in tests.items())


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
