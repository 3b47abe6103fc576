"""The code that stands before a document's first chunk, so that its script runs alone."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from reportgen.codegen.literals import literal
from reportgen.expressions.quoting import python_string
from reportgen.markup.steps import Live
from reportgen.report import Code, Language, Output
from reportgen.runner.effects import replay
from reportgen.runner.ownership import entries_used, uses, without_comments
from reportgen.runner.r_models import r_models_code, r_models_used
from reportgen.runner.workspace import Workspace


def prologue(workspace: Workspace, chunks: list[Code], solutions: bool) -> Iterator[Output]:
    """The code of simulated data and, for the script alone, what defines the names that `chunks` use."""
    steps = workspace.document.steps(solutions)
    scripted = [(code.language, code.script) for code in chunks]
    scripted += [(step.language, replay(step)) for step in steps if isinstance(step, Live)]
    given = workspace.document.settings.tables
    simulations = "\n".join(
        given[table.name].code or "" for table in workspace.tables if table.simulation or solutions
    )
    for language in workspace.kernels:
        code = without_comments("\n".join(script for its, script in scripted if its == language))
        all_code = f"{code}\n{without_comments(simulations)}" if language == "python" else code
        if uses(all_code, "params"):
            names = entries_used(all_code, "params", workspace.document.settings.params)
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


def _definitions(workspace: Workspace, code: str, language: Language) -> Iterator[Code]:
    settings, analysis = workspace.document.settings, workspace.analysis
    if not analysis:
        return
    tests = entries_used(code, "hypotheses", settings.hypotheses) if language == "python" else []
    models = (
        entries_used(code, "models", settings.models)
        if language == "python"
        else r_models_used(code, analysis)
    )
    models += [model for name in tests for model in settings.models_of(name)]
    named = entries_used(code, "datasets", analysis.tables)
    needed = {*named, *(analysis.table_of[model].name for model in models)}
    for table in workspace.tables:
        if table.name in needed or uses(code, table.variable):
            yield replace(workspace.reading(table, language), shown=False)
    if named:
        yield from _unshown(language, [workspace.datasets_code(language, named)])
    if models:
        fits = [r_models_code(analysis, models)] if language == "r" else _fits(workspace, models, tests)
        yield from _unshown(language, fits)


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
