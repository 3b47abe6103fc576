"""The code that stands before a document's first chunk, so that its script runs alone."""

import re
from collections.abc import Iterable, Iterator

from reportgen.document.steps import Chunk
from reportgen.expressions.quoting import python_string
from reportgen.lessons.filters import literal
from reportgen.report import Code, Language, Output
from reportgen.runner.workspace import IMPORTS, Workspace


def prologue(workspace: Workspace, solutions: bool) -> Iterator[Output]:
    """The code of simulated data and, for the script alone, what defines the names that chunks use."""
    for table in workspace.tables:
        yield from table.simulation
    chunks = [step for step in workspace.document.steps(solutions) if isinstance(step, Chunk)]
    for language in workspace.kernels:
        code = "\n".join(chunk.code for chunk in chunks if chunk.language == language)
        if text := "\n".join(_definitions(workspace, code, language)).strip():
            yield Code(language, text, text, shown=False)


def _uses(code: str, name: str, followed_by: str = "") -> bool:
    return bool(re.search(rf"(?<![\w.$]){name}\b{followed_by}", code))


def _entries(code: str, mapping: str, names: Iterable[str]) -> list[str]:
    """Only the entries that the code names, where it names them: the others may be a solution's."""
    if _uses(code, mapping, r"""(?!\[+["']|\$)"""):
        return list(names)
    return [name for name in names if _uses(code, mapping, rf"""(\[+["']|\$){re.escape(name)}(?!\w)""")]


def _definitions(workspace: Workspace, code: str, language: Language) -> Iterator[str]:
    settings, python = workspace.document.settings, language == "python"
    if _uses(code, "params"):
        params = {name: settings.params[name] for name in _entries(code, "params", settings.params)}
        yield f"params {'=' if python else '<-'} {literal(params, language)}"
    fitted = python and (_uses(code, "models") or _uses(code, "hypotheses"))
    for table in workspace.tables:
        name = table.variable
        copied = table.name in workspace.copied and language == settings.language
        if fitted or copied or _uses(code, "datasets") or _uses(code, name) or (table.simulation and python):
            yield f"{IMPORTS[language]}\n{workspace.reading(table, language)}"
        if copied:
            yield f"{name}_as_read = {name}.copy()" if python else f"{name}_as_read <- {name}"
    if _uses(code, "datasets"):
        yield workspace.datasets_code(language)
    if fitted and workspace.analysis:
        yield from _fits(workspace, code)


def _fits(workspace: Workspace, code: str) -> Iterator[str]:
    from reportgen.lessons.matrix_code import lm_code

    settings, analysis = workspace.document.settings, workspace.analysis
    assert analysis
    models, tests = _entries(code, "models", settings.models), []
    for name in _entries(code, "hypotheses", settings.hypotheses):
        given, tested = settings.hypotheses[name], settings.models_of(name)
        models += tested
        arguments = [f"models[{python_string(model)}]" for model in tested]
        if given.h0:
            arguments += [literal(given.h0, "python"), f'alternative="{given.alternative}"']
        arguments.append(f"alpha={analysis.hypotheses[name].alpha}")
        function = "hypothesis" if given.h0 else "compare"
        tests.append(f"hypotheses[{python_string(name)}] = reportgen.{function}({', '.join(arguments)})")
    yield "import reportgen\nmodels, hypotheses = {}, {}"
    for name, fit in analysis.models.items():
        if name in models:
            call = lm_code(fit.design, "python", analysis.table_of[name].variable, fit.family)
            yield f"models[{python_string(name)}] = reportgen.{call}"
    yield from tests
