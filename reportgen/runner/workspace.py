"""A document's kernels, and the names that its code finds defined in them."""

import math
from collections.abc import Container, Mapping
from contextlib import ExitStack
from copy import deepcopy
from typing import TYPE_CHECKING, Any, cast

from reportgen import kernels
from reportgen.codegen.literals import literal, mapping_code
from reportgen.document import Document
from reportgen.document.yaml_text import RCode
from reportgen.expressions.quoting import python_string
from reportgen.kernels import Kernel, PythonKernel
from reportgen.kernels.wording import speaking
from reportgen.markup.steps import Chunk, Mark, r_code_in
from reportgen.report import Code, Language
from reportgen.runner.r_models import r_models_code, r_models_used

if TYPE_CHECKING:
    from reportgen.runner.analysis import Analysis
    from reportgen.runner.tables import NamedTable

IMPORTS = {"python": "import numpy as np\nimport pandas as pd", "r": ""}


class Workspace:
    def __init__(
        self,
        document: Document,
        seed: int,
        solutions: bool,
        running: dict[Language, Kernel],
        stack: ExitStack,
    ) -> None:
        """Start the kernels that the document needs and that are not in `running`, and add them to it."""
        self.document = document
        self.where = document.where("data")
        self.analysis: Analysis | None = None
        self.reseeding: list[str] = []  # for a key's script, to follow a simulation that students do not see
        self._given: set[Language] = set()
        self._read_by_r: set[str] = set()
        self._in_place: set[str] = set()  # tables that only lessons have touched since one read them
        self.has_only_lessons = not any(
            isinstance(step, Chunk) or (isinstance(step, Mark) and step.kind == "solution")
            for step in document.steps()
        )
        stack.enter_context(speaking(document.settings.lang))
        languages: set[Language] = {"python", *document.languages(solutions)}
        for language in sorted(languages - running.keys(), reverse=True):  # R first, to boot meanwhile
            kernel = kernels.start(language, seed=seed, digits=document.settings.digits)
            running[language] = stack.enter_context(kernel)
        self.kernels = {language: running[language] for language in sorted(languages, reverse=True)}
        self.python = cast(PythonKernel, self.kernels["python"])

    @property
    def tables(self) -> "list[NamedTable]":
        return list(self.analysis.tables.values()) if self.analysis else []

    def for_author(self, language: Language) -> Kernel:
        """Return the kernel, with `data`, `datasets`, `params`, `models` and `hypotheses` defined in it."""
        kernel = self.kernels[language]
        if language in self._given:
            return kernel
        self._given.add(language)
        if language == "r":
            for table in self.tables:
                self._load(table, "r")
            kernel.run(self.params_code("r", self.document.settings.params), self.document.where("params"))
            kernel.run(self.datasets_code("r", self.document.settings.tables), self.where)
            if self.analysis and (models := r_models_used(r_code_in(self.document.steps()), self.analysis)):
                kernel.run(r_models_code(self.analysis, models), self.document.where("models"))
            return kernel
        kernel.define("params", self.params())
        if self.analysis:
            frames = {table.name: table.dataset.frame.copy(deep=False) for table in self.tables}
            for table in self.tables:
                kernel.define(table.variable, frames[table.name])
            kernel.define("datasets", frames)
            kernel.define("models", dict(self.analysis.models))
            kernel.define("hypotheses", dict(self.analysis.hypotheses))
        return kernel

    def for_lesson(self, table: "NamedTable") -> Code:
        """Put the table in place as the spec has it. Returns code that has already run: imports and reading.

        Its `source` reads the file by its bare name, and its `script` from the document's folder.
        """
        language = self.document.settings.language
        self.kernels[language].run(IMPORTS[language], self.where)
        if table.name in self._in_place:
            return Code(language, IMPORTS[language], IMPORTS[language])
        self._in_place.add(table.name)
        self._load(table, language)
        return self.reading(table, language)

    def disturb(self) -> None:
        """Assume that other code has changed every table.

        Checking instead would reveal what a solution did.
        """
        self._in_place.clear()

    def _load(self, table: "NamedTable", language: Language) -> None:
        """Put the table in the kernel, as the code from `reading` would, but without reading a file twice."""
        # An option outlives the rm(list = ls()) with which many handouts begin.
        option = f"reportgen.{table.variable}"
        if language == "python":
            self.python.define(table.variable, table.dataset.as_read.copy(deep=False))
            code = f"{IMPORTS['python']}\n{table.dataset.steps('python')}"
        elif table.name in self._read_by_r:
            code = f'{table.variable} <- getOption("{option}")'
        else:
            self._read_by_r.add(table.name)
            reading = table.dataset.code("r", str(table.local_copy) if table.local_copy else None)
            reading = _r_data_frame(table) if table.simulation and not table.handed_out else reading
            code = f"{reading}\noptions({option} = {table.variable})"
        self.kernels[language].run(code, self.where)

    def reading(self, table: "NamedTable", language: Language) -> Code:
        """Return code that reads the table. `source` runs in a student's folder, `script` in ours."""
        from reportgen.tables.rows.names import numbering_code

        script = self._from_origin(table, language)
        source = table.dataset.code(language, table.page_file) if table.page_file else script
        if table.personal:
            script = source
        elif table.handed_out and not table.origin.frame.index.equals(table.dataset.frame.index):
            script += f"\n{numbering_code(table.variable, language)}"
        source, script = (f"{IMPORTS[language]}\n\n{code}".strip() for code in (source, script))
        return Code(language, source, script, reads_data=True)

    def _from_origin(self, table: "NamedTable", language: Language) -> str:
        if not table.simulation:
            return table.origin.code(language)
        if language == "r":
            return _r_data_frame(table)
        fresh = "" if self.has_only_lessons else f"{table.variable} = {table.variable}_as_simulated.copy()"
        return f"{fresh}\n{table.origin.steps(language)}".strip()

    def params(self) -> dict[str, Any]:
        """Return the parameters for Python, without those that are given as R code."""
        return {k: deepcopy(v) for k, v in self.document.settings.params.items() if not isinstance(v, RCode)}

    def params_code(self, language: Language, names: Container[str]) -> str:
        given = self.params() if language == "python" else self.document.settings.params
        codes = {
            k: v if isinstance(v, RCode) else literal(v, language) for k, v in given.items() if k in names
        }
        return _assignment("params", codes, language)

    def datasets_code(self, language: Language, names: Container[str]) -> str:
        variables = {table.name: table.variable for table in self.tables if table.name in names}
        return _assignment("datasets", variables, language) if variables else ""


def _assignment(name: str, codes: Mapping[str, str], language: Language) -> str:
    return f"{name} {'<-' if language == 'r' else '='} {mapping_code(codes, language)}"


def _r_data_frame(table: "NamedTable") -> str:
    """A table that Python simulated, written out as R code."""
    from reportgen.expressions import level_text, levels_of

    frame, columns = table.dataset.frame, []
    for name, column in frame.items():
        cells = [
            math.nan if missing else x for x, missing in zip(column.tolist(), column.isna(), strict=True)
        ]
        if column.dtype.kind in "iufb":
            values = literal(cells, "r")
        else:
            labels = literal([x if x is math.nan else level_text(x) for x in cells], "r")
            function = "ordered" if getattr(column.dtype, "ordered", False) else "factor"
            values = (
                f"{function}({labels}, levels = {literal(list(map(level_text, levels_of(column))), 'r')})"
            )
        columns.append(f"  {python_string(str(name))} = {values},\n")
    labels = literal(list(map(str, frame.index)), "r")
    return (
        f"{table.variable} <- data.frame(\n{''.join(columns)}  row.names = {labels}, check.names = FALSE\n)"
    )
