"""A document's tables, fits and tests."""

import ast
import re
from collections.abc import Callable, Collection, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from reportgen.document import Document
from reportgen.document.settings import Data, Model
from reportgen.errors import Faults, ReportError, located
from reportgen.kernels import PythonKernel
from reportgen.numbers import number
from reportgen.report import Output
from reportgen.runner.usage import columns_used
from reportgen.stats import Fit, Hypothesis, build_design, compare, fit_design, hypothesis
from reportgen.stats.fitting.families import family_and_link
from reportgen.tables.dataset import Dataset, load, prepare
from reportgen.tables.spec import DataSpec, Label


@dataclass(frozen=True)
class NamedTable:
    name: str  # in the spec
    variable: str  # in the page's code
    dataset: Dataset  # as the page reads it
    origin: Dataset  # as the spec names it; a variant's page reads the student's own file instead
    simulation: tuple[Output, ...] = ()  # the code that made it, and what that printed
    stand_in: Path | None = None  # where the student's file is, until it has been published


@dataclass
class Analysis:
    tables: dict[str, NamedTable] = field(default_factory=dict)
    models: dict[str, Fit] = field(default_factory=dict)
    hypotheses: dict[str, Hypothesis] = field(default_factory=dict)
    table_of: dict[str, NamedTable] = field(default_factory=dict)  # by model
    tested: dict[str, str] = field(default_factory=dict)  # each hypothesis's full model
    files: dict[str, bytes] = field(default_factory=dict)

    def results(self, models: Collection[str], hypotheses: Collection[str]) -> dict[str, Any]:
        return {
            "models": {name: fit.results() for name, fit in self.models.items() if name in models},
            "hypotheses": {
                name: test.results() for name, test in self.hypotheses.items() if name in hypotheses
            },
        }

    def notices(self) -> Iterator[str]:
        """For the author: what was read, and the rows that deserve a look."""
        for table in self.tables.values():
            made = "simulated" if table.simulation else f"read {table.origin.shown_as}"
            yield f"{made}: {table.origin.how}"
        for name, fit in self.models.items():
            if remark := _outlying_row(fit):
                yield f"in the model '{name}', {remark}"


def analyse(
    document: Document, seed: int, python: PythonKernel, variant: str | None, scratch: Path
) -> Analysis:
    """Raises the faults of all the tables together, then those of all the models and hypotheses."""
    settings, analysis, faults = document.settings, Analysis(), Faults()
    for name, data in settings.tables.items():
        keys = ("data",) if data is settings.data else ("datasets", name)
        with faults.at(document.where(*keys)):
            table = _table(document, name, data, keys, seed, python)
            analysis.tables[name] = (
                table if variant is None else _students(table, document, variant, scratch, analysis)
            )
    faults.raise_any()
    for name, model in settings.models.items():
        table = analysis.table_of[name] = analysis.tables[model.data or next(iter(analysis.tables))]
        with faults.at(document.where("models", name, "formula")):
            analysis.models[name] = _fit(model, table, partial(_at_model_key, document, name))
    for name, given in settings.hypotheses.items():
        names = settings.models_of(name)
        if not all(model in analysis.models for model in names):
            continue
        fits, alpha = [analysis.models[model] for model in names], given.alpha or settings.alpha
        with faults.at(document.where("hypotheses", name, "h0")):
            if given.h0 is None:
                analysis.hypotheses[name] = compare(fits[1], fits[0], alpha=alpha)
            else:
                analysis.hypotheses[name] = hypothesis(
                    fits[0], given.h0, alternative=given.alternative, alpha=alpha
                )
            analysis.tested[name] = max(names, key=lambda model: analysis.models[model].rank)
    faults.raise_any()
    _note_use(analysis)
    return analysis


def _note_use(analysis: Analysis) -> None:
    for name, table in analysis.tables.items():
        models = [model for model, its in analysis.table_of.items() if its is table]
        used = columns_used(analysis.models[model] for model in models)
        in_order = tuple(column for column in table.dataset.frame if column in used)
        analysis.tables[name] = replace(table, dataset=replace(table.dataset, used=in_order))
        analysis.table_of |= dict.fromkeys(models, analysis.tables[name])


def _fit(model: Model, table: NamedTable, blame: Callable[[str], AbstractContextManager[None]]) -> Fit:
    with blame("link"):
        family, link = family_and_link(model.family, model.link)
    keys_given = model.model_dump(include={"weights", "subset", "contrasts"})
    design = build_design(
        model.formula,
        table.dataset.frame,
        binomial=family.of_trials,
        derived=table.origin.derived,
        blame=blame,
        **keys_given,
    )
    fit = fit_design(design, family, link)
    with blame("vcov"):
        return fit.with_vcov(model.vcov)


def _at_model_key(document: Document, model: str, key: str) -> AbstractContextManager[None]:
    return located(document.where("models", model, key))


def _table(
    document: Document, name: str, data: Data, keys: tuple[str, ...], seed: int, python: PythonKernel
) -> NamedTable:
    lines = {
        ".".join(map(str, path[len(keys) :])): where
        for path, where in document.places.keys.items()
        if path[: len(keys)] == keys
    }
    labels = {column: Label(given.label, given.unit) for column, given in data.labels.items()}
    spec = DataSpec(
        **data.model_dump(exclude={"code", "labels"}),
        labels=labels,
        lines={"path": document.where(*keys)} | lines,
    )
    word = re.sub(r"\W", "_", name, flags=re.ASCII)
    plain = word == name and word[0].isalpha()
    variable = (
        name
        if name == "data"
        else f"{word}_data"
        if plain
        else f"data_{list(document.settings.tables).index(name) + 1}"
    )
    if data.code is None:
        dataset = load(spec, document.folder, seed, variable)
        return NamedTable(name, variable, dataset, dataset)
    where = document.places.of_text(*keys, "code")
    with located(where):
        outputs = python.run(_assigning(data.code, variable), where)
        frame = python.variable(variable)
        if not isinstance(frame, pd.DataFrame):
            raise ReportError(
                "this code does not end in a DataFrame", "End it with a line such as pd.DataFrame({…})."
            )
    dataset = prepare(frame, spec, seed, variable)
    return NamedTable(name, variable, dataset, dataset, outputs)


def _assigning(code: str, variable: str) -> str:
    """The code, with what it ends in given the name `variable`."""
    try:
        last = ast.parse(code).body[-1]
    except (SyntaxError, IndexError):
        return code
    lines = code.rstrip().split("\n")
    if isinstance(last, ast.Expr):
        line = lines[last.lineno - 1].encode()
        lines[last.lineno - 1] = (
            f"{line[: last.col_offset].decode()}{variable} = {line[last.col_offset :].decode()}"
        )
    elif isinstance(last, ast.Assign):
        target = last.targets[0].value if isinstance(last.targets[0], ast.Subscript) else last.targets[0]
        lines.append(f"{variable} = {ast.unparse(target)}")
    return "\n".join(line for line in lines if line != f"{variable} = {variable}")


def _students(
    table: NamedTable, document: Document, variant: str, scratch: Path, analysis: Analysis
) -> NamedTable:
    """The table written to a file of the student's own, and read back, so that the page fits that file."""
    frame = table.dataset.frame
    suffix = "" if table.name == "data" else f"-{table.variable.removesuffix('_data')}"
    file = scratch / f"{document.path.stem}-{variant}{suffix}.csv"
    file.write_bytes(frame.to_csv(index=table.dataset.labelled, lineterminator="\n", na_rep="NA").encode())
    analysis.files[file.name] = file.read_bytes()
    if table.simulation:
        return table
    factors = {
        str(column): list(values.cat.remove_unused_categories().cat.categories)
        for column, values in frame.select_dtypes("category").items()
    }
    spec = DataSpec(
        file.name,
        sep=",",
        decimal=".",
        factors=factors,
        labels=table.dataset.labels,
        observation=table.dataset.observation,
    )
    return replace(table, dataset=load(spec, scratch, 0, table.variable), stand_in=file)


def _outlying_row(fit: Fit) -> str | None:
    """A row whose leverage is both high and far above the average, with the value that sets it apart."""
    row = int(fit.leverage.argmax())
    leverage, design = float(fit.leverage[row]), fit.design
    if leverage < max(0.5, 5 * fit.rank / fit.n):
        return None
    numeric = {
        label: v.values for label, v in design.variables.items() if v.kind == "numeric" and v.values.std()
    }
    odd = max(
        numeric, key=lambda v: abs(numeric[v][row] - numeric[v].mean()) / numeric[v].std(), default=None
    )
    value = f" ({odd} = {number(float(numeric[odd][row]))})" if odd else ""
    return f"row {design.labels[row]}{value} has leverage {leverage:.2f}: is it recorded rightly?"
