"""A document's fits and tests."""

from collections.abc import Callable, Collection, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from reportgen.document import Document
from reportgen.document.settings import Model
from reportgen.errors import Faults, located
from reportgen.numbers import counted, number
from reportgen.runner.tables import NamedTable
from reportgen.runner.usage import columns_used, narrowed
from reportgen.stats import Fit, Hypothesis, build_design, compare, fit_design, hypothesis
from reportgen.stats.fitting.families import family_and_link
from reportgen.stats.inference.outlier import outlier_of
from reportgen.tables.cells.codes import refuse_codes


@dataclass
class Analysis:
    tables: dict[str, NamedTable] = field(default_factory=dict)
    models: dict[str, Fit] = field(default_factory=dict)
    hypotheses: dict[str, Hypothesis] = field(default_factory=dict)
    table_of: dict[str, NamedTable] = field(default_factory=dict)  # by model
    tested: dict[str, str] = field(default_factory=dict)  # each hypothesis's full model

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
            origin = table.origin
            made = f"read {origin.shown_as}" if origin.origin else "simulated"
            dropped = "".join(
                f"; `{key}` leaves out {counted(count, 'row')}" for key, count in origin.dropped
            )
            yield f"{made}: {origin.how}{dropped}"
            unused = [str(name) for name in table.dataset.frame if name not in table.dataset.used]
            if table.handed_out and table.dataset.used and unused and origin.spec.select is None:
                names = ", ".join(unused[:8]) + ", …" * (len(unused) > 8)
                yield f"the students' CSV also holds {names}; `select` lists the columns to keep"
        for name, fit in self.models.items():
            if remark := _rows_used(fit):
                yield f"the model '{name}' {remark}"
            if remark := _outlying_row(fit):
                yield f"in the model '{name}', {remark}"


def analyse(document: Document, tables: dict[str, NamedTable]) -> Analysis:
    """Raises the faults of all the models and hypotheses together."""
    settings, analysis, faults = document.settings, Analysis(tables), Faults()
    for name, model in settings.models.items():
        table = analysis.table_of[name] = analysis.tables[model.data or next(iter(analysis.tables))]
        with faults.at(document.where("models", name, "formula")):
            fit = _fit(model, table, partial(_at_model_key, document, name))
            refuse_codes(table.origin, columns_used([fit]), fit.design.rows)
            analysis.models[name] = fit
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
    _note_use(analysis, document)
    return analysis


def _note_use(analysis: Analysis, document: Document) -> None:
    for name, table in analysis.tables.items():
        models = [model for model, its in analysis.table_of.items() if its is table]
        used = columns_used(analysis.models[model] for model in models)
        dataset, origin = (narrowed(each, used, document) for each in (table.dataset, table.origin))
        analysis.tables[name] = replace(table, dataset=dataset, origin=origin)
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


def _rows_used(fit: Fit) -> str | None:
    design = fit.design
    reasons = {
        "with a missing value": design.missing_rows,
        "outside the subset": design.excluded_rows,
        "with a weight of zero": design.zero_weight_rows,
    }
    left_out = ", ".join(f"{count:,} {reason}" for reason, count in reasons.items() if count)
    return f"uses {fit.n:,} of {len(design.data):,} rows, leaving out {left_out}" if left_out else None


def _outlying_row(fit: Fit) -> str | None:
    if not (outlier := outlier_of(fit)):
        return None
    value = f" ({outlier.variable} = {number(outlier.value)})" if outlier.variable else ""
    return f"row {outlier.row}{value} has leverage {outlier.leverage:.2f}: is it recorded rightly?"
