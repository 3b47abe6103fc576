"""Runs Python in this process, a statement at a time."""

import __future__

import ast
import builtins
import os
import platform
import re
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, chdir, contextmanager, suppress
from io import StringIO
from types import ModuleType
from typing import TYPE_CHECKING, Any

from reportgen.errors import Location, ReportError
from reportgen.kernels.kernel import Kernel
from reportgen.kernels.python.failures import ChunkSources, InputWanted, refuse_input
from reportgen.kernels.python.imports import (
    forgetting_own_modules,
    ignoring_own_bytecode,
    is_a,
    library_version,
    on_import,
    replaced,
)
from reportgen.kernels.python.printing import Printer
from reportgen.kernels.python.seeding import Seeds
from reportgen.kernels.python.statements import StatementGroup, future_features, operands, split_statements
from reportgen.kernels.python.streams import Streams
from reportgen.kernels.python.values import plain, rich_record
from reportgen.kernels.transcript import Transcript
from reportgen.numbers import Value
from reportgen.report import Message, Output

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from reportgen.kernels.python.pyplot import Plots

_IMPORTS = {"random": "import random", "np": "import numpy as np", "pd": "import pandas as pd"}


class PythonKernel(Kernel):
    language = "python"

    def __init__(self, seed: int, digits: int) -> None:
        super().__init__()
        self._main = ModuleType("__main__")
        self._namespace = vars(self._main)
        self._namespace["__builtins__"] = builtins
        self._sources = ChunkSources(self._folder, self._cleanup)
        self._streams = Streams(Transcript("python", self._folder), self._cleanup)
        self._seeds = Seeds(seed, self._cleanup)
        self._printer = Printer(digits, self._cleanup)
        self._plots: Plots | None = None
        self._path = [str(self._folder), *sys.path]
        self._futures: set[str] = set()
        self._libraries: set[str] = set()  # that the code imported, or whose objects it was given
        self._calls_display = False
        self._changes_folder = False
        self._snapshot: dict[str, Any] = {}
        self._namespace["display"] = self._display_function
        self._size: tuple[float | None, float | None] = (None, None)
        self._after_chunk = ExitStack()
        actions = {
            "numpy": self._printer.set_up_numpy,
            "numpy.random": self._seeds.seed_numpy,
            "pandas": self._printer.set_up_pandas,
            "matplotlib": self._set_up_matplotlib,
            "matplotlib.pyplot": self._set_up_pyplot,
            "IPython.display": self._set_up_ipython,
        }
        self._cleanup.enter_context(on_import(actions))
        self._cleanup.enter_context(forgetting_own_modules(self._path))

    def run(
        self,
        code: str,
        where: Location,
        *,
        digits: int | None = None,
        fig_width: float | None = None,
        fig_height: float | None = None,
        allow_error: bool = False,
        asis: bool = False,
        tables: bool = False,
    ) -> tuple[Output, ...]:
        code = code.replace("\r\n", "\n").replace("\r", "\n").rstrip("\n")
        file = self._sources.register(code, where)
        with self._running(where, asis) as transcript, self._printer.using(digits), self._after_chunk:
            self._size = (fig_width, fig_height)
            self._after_chunk.callback(setattr, self, "_size", (None, None))
            self._resize()
            steps: list[StatementGroup] = []
            with self._tolerating(allow_error, where) as errors:
                steps = split_statements(code, ast.parse(code, file))
            if errors:
                transcript.close_statement(code, "")
            for step in steps:
                script = self._run_step(step, file, where, allow_error, is_last=step is steps[-1])
                self._streams.drain()
                transcript.close_statement(step.source, script)
        return transcript.finish()

    def value(self, expression: str, where: Location) -> Value:
        with self._running(where):
            return plain(self._evaluate(expression, where), self._printer)

    def numbers(self, expression: str) -> "NDArray[Any]":
        import numpy as np

        if type(value := self._namespace.get(expression)) in (np.ndarray, np.float64, float, int):
            return np.array(value, dtype=float)  # most checks only name a variable, so no code need run
        with self._running(None):
            return np.array(self._evaluate(expression, None), dtype=float)

    def explain(self, expression: str) -> list[tuple[str, Value]]:
        """The source and value of each operand of a condition, to show why it is false."""
        expression = expression.strip()
        values = {}
        for node in operands(ast.parse(f"({expression}\n)", mode="eval").body):
            source = ast.get_source_segment(f"({expression}\n)", node) or ast.unparse(node)
            # An operand that `and` or `or` never reached may have no value.
            with suppress(ReportError), self._running(None):
                values[source] = plain(self._evaluate(source, None), self._printer)
        return list(values.items())

    def define(self, name: str, value: Any) -> None:
        self._namespace[name] = value
        if is_a(value, "pandas", "DataFrame"):
            self._libraries.add("pandas")

    def variable(self, name: str) -> Any:
        """The object itself, or None if the code has no such variable."""
        return self._namespace.get(name)

    def snapshot(self) -> list[str]:
        self._snapshot = dict(self._namespace)
        return list(self._snapshot)

    def changed(self) -> list[str]:
        return [
            name for name, value in self._namespace.items() if self._snapshot.get(name, self) is not value
        ]

    def recover(self, name: str, into: str) -> None:
        self.define(into, self._snapshot.get(name))

    def keeping_random_state(self) -> AbstractContextManager[None]:
        return self._seeds.kept(list(self._namespace.values()))

    def reseed(self, seed: int, forget: bool) -> list[str]:
        return self._seeds.restart(seed, forget)

    def versions(self) -> dict[str, str]:
        libraries = sorted(self._libraries - sys.stdlib_module_names)
        found = {name: library_version(name) for name in libraries}
        return {"Python": platform.python_version()} | {name: str(v) for name, v in found.items() if v}

    @property
    def preamble(self) -> str:
        lines = self._seeds.script_lines()
        used = self._libraries | ({"numpy"} if self._libraries & {"pandas", "scipy"} else set())
        lines += [line for name, line in self._printer.script_lines().items() if name in used]
        if self._changes_folder:
            lines.append("import os\n_first_folder = os.getcwd()")
        imports = [
            line
            for use, line in _IMPORTS.items()
            if any(re.search(rf"^{use}\.", text, re.M) for text in lines)
        ]
        futures = [f"from __future__ import {feature}" for feature in sorted(self._futures)]
        if self._calls_display:
            lines.append('display = getattr(__builtins__, "display", print)  # notebooks have their own')
        return "\n\n".join("\n".join(part) for part in (futures, imports, lines) if part)

    @contextmanager
    def _running(self, where: Location | None, asis: bool = False) -> Iterator[Transcript]:
        """Set the process up for the author's code, and turn whatever that raises into a ReportError."""
        self._streams.transcript = Transcript("python", self._folder, asis)
        with ExitStack() as undo:
            undo.enter_context(chdir(self.working_folder))
            undo.enter_context(self._streams.captured())
            undo.enter_context(replaced(sys, "path", self._path))
            undo.enter_context(replaced(sys, "stdin", StringIO()))
            undo.enter_context(replaced(sys, "dont_write_bytecode", True))  # no litter beside the document
            undo.enter_context(ignoring_own_bytecode())
            undo.enter_context(replaced(sys, "breakpointhook", refuse_input))
            undo.enter_context(replaced(builtins, "input", refuse_input))
            # pickle and dataclasses look a class up through its module.
            undo.callback(sys.modules.update, __main__=sys.modules["__main__"])
            sys.modules["__main__"] = self._main
            try:
                yield self._streams.transcript
            except (Exception, SystemExit, InputWanted) as error:
                raise self._sources.explain(error, where) from None
            finally:
                if self._plots:
                    self._plots.discard()

    @contextmanager
    def _tolerating(self, allow_error: bool, where: Location) -> Iterator[list[Exception]]:
        """Yields a list that holds the error afterwards, if there was one and it is allowed."""
        errors: list[Exception] = []
        try:
            yield errors
        except Exception as error:
            explained = self._sources.explain(error, where)
            if not allow_error:
                raise explained from None
            errors.append(error)
            self._streams.add(Message("error", explained.message))

    def _compile(self, tree: ast.Module | ast.Expression, file: str) -> Any:
        flags = sum(getattr(__future__, feature).compiler_flag for feature in self._futures)
        return compile(tree, file, "exec" if isinstance(tree, ast.Module) else "eval", flags, True)

    def _evaluate(self, expression: str, where: Location | None) -> Any:
        file = self._sources.register(expression.strip(), where)
        tree = ast.parse(f"({expression.strip()}\n)", file, "eval")
        return eval(self._compile(tree, file), self._namespace)

    def _run_step(
        self, step: StatementGroup, file: str, start: Location, allow_error: bool, is_last: bool
    ) -> str:
        """Run a group of statements, and return it as a script would have it."""
        where = start.below(step.statements[0].lineno - 1) if step.statements else start
        displayed: list[ast.Expr] = []
        with self._tolerating(allow_error, where) as errors:
            for statement in step.statements:
                ends_chunk = is_last and statement is step.statements[-1]
                silenced = step.is_silenced(statement) or (self.last_value_only and not ends_chunk)
                self._execute(statement, file, silenced, is_last, displayed)
        script = "" if errors and _is_uncompilable(errors[0], file) else step.script(displayed, bool(errors))
        if is_last:
            with self._tolerating(allow_error, where):
                script += self._end_chunk()
        return script

    def _execute(
        self, statement: ast.stmt, file: str, silenced: bool, is_last: bool, displayed: list[ast.Expr]
    ) -> None:
        """Run one statement, and add it to `displayed` if a script would have to print its value."""
        if not isinstance(statement, ast.Expr):
            exec(self._compile(ast.Module([statement], []), file), self._namespace)
            self._futures.update(future_features(statement))
            self._libraries.update(_imported(statement))
            return
        node = statement.value
        value = eval(self._compile(ast.Expression(node), file), self._namespace)
        is_comment = isinstance(node, ast.Constant) and (
            value is ... or (isinstance(value, str) and not is_last)
        )
        if value is None or silenced or is_comment:
            return
        if is_a(value, "matplotlib.figure", "Figure"):
            self._display(value)
        elif not (self._plots and self._plots.is_by_product(value, node, self._namespace)):
            self._display(value)
            displayed.append(statement)

    def _display(self, *values: Any, **notebook_options: object) -> None:
        for value in values:
            self._libraries.update({type(value).__module__.partition(".")[0]} & {"numpy", "pandas"})
            if self._plots and is_a(value, "matplotlib.figure", "Figure"):
                self._plots.show(value)
            elif record := rich_record(value, self._printer):
                self._streams.add(record)
            else:
                print(self._printer.text(value))

    def _display_function(self, *values: Any, **notebook_options: object) -> None:
        self._calls_display = True
        self._display(*values)

    def _end_chunk(self) -> str:
        """Show the figures left open. Returns the lines by which a script ends the chunk the same way."""
        script = ""
        if self._plots:
            if self._plots.open_figures() and "plt" in self._namespace:
                script += "plt.show()\n"
            self._plots.show_open()
        if not self.working_folder.samefile("."):
            self._changes_folder = True
            script += "os.chdir(_first_folder)\n"
            if self.working_folder != self._folder:
                way = str(self.working_folder)
                if self.working_folder.drive == self._folder.drive:
                    way = os.path.relpath(way, self._folder)
                script += f"os.chdir({way!r})\n"
        return script

    def _resize(self) -> None:
        if self._plots and any(self._size):
            self._plots.resize(*self._size, self._after_chunk)

    def _set_up_matplotlib(self, _: ModuleType) -> None:
        from reportgen.kernels.python.pyplot import Plots

        self._plots = Plots(self._streams, self._cleanup)
        self._resize()

    def _set_up_pyplot(self, plt: ModuleType) -> None:
        assert self._plots
        self._plots.take_over(plt)

    def _set_up_ipython(self, module: ModuleType) -> None:
        self._cleanup.enter_context(replaced(module, "display", self._display))


def _imported(statement: ast.stmt) -> set[str]:
    if isinstance(statement, ast.Assign):  # a short cut for most statements
        return set()
    modules = [
        alias.name for node in ast.walk(statement) if isinstance(node, ast.Import) for alias in node.names
    ]
    modules += [node.module or "" for node in ast.walk(statement) if isinstance(node, ast.ImportFrom)]
    return {module.partition(".")[0] for module in modules}


def _is_uncompilable(error: Exception, file: str) -> bool:
    """Whether the error is one that no `try` in a script could catch, such as `return` outside a function."""
    return isinstance(error, SyntaxError) and error.filename == file
