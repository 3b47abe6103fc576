"""The code that stands before a document's first chunk, so that its listings and its script run alone."""

from collections.abc import Container, Iterable, Iterator
from dataclasses import replace
from typing import Any

from reportgen.codegen.literals import literal
from reportgen.expressions.quoting import python_string
from reportgen.markup.nodes import Box
from reportgen.markup.steps import Live
from reportgen.report import Cell, Code, Language, Output, walk
from reportgen.runner.chunks.cells import set_up
from reportgen.runner.ownership import entries_used, uses, without_comments
from reportgen.runner.r_models import r_models_code, r_models_used
from reportgen.runner.replay import statement_for
from reportgen.runner.workspace import Workspace


def prologue(
    workspace: Workspace, chunks: list[Code], outcomes: Iterable[Any], solutions: bool
) -> Iterator[Cell | Box]:
    """Yield the code that simulates the data, and the code that defines the names which the author's `chunks`
    use.

    A fold shows what the page's listings need. What only hidden code needs goes to the script alone.
    """
    steps = workspace.document.steps(solutions)
    scripted = [(code.language, code.script) for code in chunks]
    scripted += [(step.language, statement_for(step)) for step in steps if isinstance(step, Live)]
    nodes = walk(node for outcome in outcomes if not isinstance(outcome, str) for node in outcome)
    listings = [node for node in nodes if isinstance(node, Code) and node.shown and node.script]
    given = workspace.document.settings.tables
    simulations = "\n".join(
        given[table.name].code or "" for table in workspace.tables if table.simulation or solutions
    )
    for language in workspace.kernels:
        code = without_comments("\n".join(script for its, script in scripted if its == language))
        visible, read = _listed(workspace, [each for each in listings if each.language == language], chunks)
        simulated = without_comments(simulations) if language == "python" else ""
        shown = list(_params(workspace, f"{visible}\n{simulated}", language))
        needed = list(_params(workspace, f"{code}\n{simulated}", language))
        if language == "python" and (simulation := tuple(_simulations(workspace, solutions))):
            cells = (*_cells(workspace, shown, needed), Cell(simulation, workspace.where))
            is_secret = any(table.hidden_simulation for table in workspace.tables)
            yield from [Box(cells, "key-only", workspace.where)] if is_secret else cells
            shown, needed = [], []
        shown = [*_definitions(workspace, visible, language, read), *shown]
        yield from _cells(workspace, shown, [*needed, *_definitions(workspace, code, language)])


def _listed(workspace: Workspace, listings: list[Code], chunks: list[Code]) -> tuple[str, set[str]]:
    """The author's code among the `listings`, and the tables that a lesson reads before it uses them."""
    authors, visible = {code.source for code in chunks}, ""
    read: set[str] = set()
    for code in listings:
        if code.source in authors:
            visible += f"{without_comments(code.source)}\n"
        elif code.reads_data:
            names = [table.variable for table in workspace.tables if uses(code.source, table.variable)]
            read.update(name for name in names if not uses(visible, name))
    return visible, read


def _cells(workspace: Workspace, shown: list[Code], needed: list[Code]) -> Iterator[Cell]:
    if shown:
        spaced = (
            replace(code, source="\n" * bool(i) + code.source, shown=True) for i, code in enumerate(shown)
        )
        yield set_up(tuple(spaced), workspace.where)
    if hidden := tuple(code for code in needed if code not in shown):
        yield Cell(hidden, workspace.where)


def _params(workspace: Workspace, code: str, language: Language) -> Iterator[Code]:
    if uses(code, "params"):
        names = entries_used(code, "params", workspace.document.settings.params)
        yield from _unshown(language, [workspace.params_code(language, names)])


def _unshown(language: Language, lines: Iterable[str]) -> Iterator[Code]:
    if text := "\n".join(lines).strip():
        yield Code(language, text, text, shown=False)


def _simulations(workspace: Workspace, solutions: bool) -> Iterator[Output]:
    for table in workspace.tables:
        yield from table.simulation or (table.hidden_simulation if solutions else ())
        if table.simulation and not workspace.has_only_lessons:
            copy = f"{table.variable}_as_simulated = {table.variable}.copy()"
            yield Code("python", copy, copy)
    yield from _unshown("python", workspace.reseeding if solutions else [])


def _definitions(
    workspace: Workspace, code: str, language: Language, read: Container[str] = ()
) -> Iterator[Code]:
    """Yield the code that defines the tables, models and tests that `code` uses.

    Tables in `read` are already in place.
    """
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
    needed.update(analysis.sampled[name] for name in tests if name in analysis.sampled)
    for table in workspace.tables:
        if table.name in needed or (uses(code, table.variable) and table.variable not in read):
            yield replace(workspace.reading(table, language), shown=False)
    if named:
        yield from _unshown(language, [workspace.datasets_code(language, named)])
    if models or tests:
        fits = [r_models_code(analysis, models)] if language == "r" else _fits(workspace, models, tests)
        yield from _unshown(language, fits)


def _fits(workspace: Workspace, models: list[str], tests: list[str]) -> Iterator[str]:
    from reportgen.codegen.matrices import lm_code
    from reportgen.codegen.samples import our_call_code

    settings, analysis = workspace.document.settings, workspace.analysis
    assert analysis
    yield "import reportgen\n\nmodels, hypotheses = {}, {}"
    for name, fit in analysis.models.items():
        if name in models:
            call = lm_code(fit, "python", analysis.table_of[name].variable)
            yield f"models[{python_string(name)}] = reportgen.{call}"
    for name in tests:
        given = settings.hypotheses[name]
        if test := analysis.sample_tests.get(name):
            source = analysis.tables[analysis.sampled[name]].variable
            _, call = our_call_code(test, given.of or [], given.arguments, source)
            yield f"hypotheses[{python_string(name)}] = reportgen.{call}"
            continue
        arguments = [f"models[{python_string(model)}]" for model in settings.models_of(name)]
        if given.h0:
            arguments += [literal(given.h0, "python"), f'alternative="{given.alternative}"']
        arguments.append(f"alpha={analysis.hypotheses[name].alpha}")
        function = "hypothesis" if given.h0 else "compare"
        yield f"hypotheses[{python_string(name)}] = reportgen.{function}({', '.join(arguments)})"
