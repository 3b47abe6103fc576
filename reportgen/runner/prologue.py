"""The code that stands before a document's first chunk, so that its script runs alone."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from reportgen.codegen.literals import literal
from reportgen.expressions.quoting import python_string
from reportgen.markup.steps import Chunk, Live
from reportgen.report import Code, Language, Output
from reportgen.runner.effects import replay
from reportgen.runner.ownership import uses, without_comments
from reportgen.runner.workspace import Workspace


def prologue(workspace: Workspace, solutions: bool) -> Iterator[Output]:
    """The code of simulated data and, for the script alone, what defines the names that chunks use."""
    steps = workspace.document.steps(solutions)
    scripted = [
        step for step in steps if isinstance(step, Chunk) or (isinstance(step, Live) and replay(step))
    ]
    given = workspace.document.settings.tables
    simulations = "\n".join(
        given[table.name].code or "" for table in workspace.tables if table.simulation or solutions
    )
    for language in workspace.kernels:
        code = without_comments("\n".join(step.code for step in scripted if step.language == language))
        all_code = f"{code}\n{without_comments(simulations)}" if language == "python" else code
        if uses(all_code, "params"):
            names = _entries(all_code, "params", workspace.document.settings.params)
            yield from _unshown(language, [workspace.params_code(language, names)])
        if language == "python":
            yield from _simulations(workspace, solutions)
        yield from _definitions(workspace, code, language)


def _unshown(language: Language, lines: Iterable[str]) -> Iterator[Code]:
    if text := "\n".join(lines).strip():
        yield Code(language, text, text, shown=False)


def _simulations(workspace: Workspace, solutions: bool) -> Iterator[Output]:
    for table in workspace.tables:
        yield from table.simulation or (table.hidden_simulation if solutions else ())
        if table.simulation and not workspace.lessons_alone:
            copy = f"{table.variable}_as_simulated = {table.variable}.copy()"
            yield Code("python", copy, copy)
    yield from _unshown("python", workspace.reseeding if solutions else [])


def _entries(code: str, mapping: str, names: Iterable[str]) -> list[str]:
    """Only the entries that the code names, where it names them: the others may be a solution's."""
    entry = r"""(?:\[+["']|\.get\(["']|\$`?)"""
    if uses(code, mapping, f"(?!{entry})"):
        return list(names)
    return [name for name in names if re.search(rf"{mapping}{entry}{re.escape(name)}(?!\w)", code)]


def _definitions(workspace: Workspace, code: str, language: Language) -> Iterator[Code]:
    settings, analysis = workspace.document.settings, workspace.analysis
    if not analysis:
        return
    tests = _entries(code, "hypotheses", settings.hypotheses) if language == "python" else []
    models = _entries(code, "models", settings.models) if language == "python" else []
    models += [model for name in tests for model in settings.models_of(name)]
    named = _entries(code, "datasets", analysis.tables)
    needed = {*named, *(analysis.table_of[model].name for model in models)}
    for table in workspace.tables:
        if table.name in needed or uses(code, table.variable):
            yield replace(workspace.reading(table, language), shown=False)
    if named:
        yield from _unshown(language, [workspace.datasets_code(language, named)])
    if models:
        yield from _unshown(language, _fits(workspace, models, tests))


def _fits(workspace: Workspace, models: list[str], tests: list[str]) -> Iterator[str]:
    from reportgen.codegen.matrices import lm_code

    settings, analysis = workspace.document.settings, workspace.analysis
    assert analysis
    yield "import reportgen\nmodels, hypotheses = {}, {}"
    for name, fit in analysis.models.items():
        if name in models:
            call = lm_code(fit, "python", analysis.table_of[name].variable)
            yield f"models[{python_string(name)}] = reportgen.{call}"
    for name in tests:
        given = settings.hypotheses[name]
        arguments = [f"models[{python_string(model)}]" for model in settings.models_of(name)]
        if given.h0:
            arguments += [literal(given.h0, "python"), f'alternative="{given.alternative}"']
        arguments.append(f"alpha={analysis.hypotheses[name].alpha}")
        function = "hypothesis" if given.h0 else "compare"
        yield f"hypotheses[{python_string(name)}] = reportgen.{function}({', '.join(arguments)})"
