"""Which columns of a table a document uses. The others stay off its pages, and out of its code."""

import re
from collections.abc import Collection, Iterable
from dataclasses import replace

from reportgen.document import Document
from reportgen.expressions import columns_in
from reportgen.markup.steps import Chunk, LessonCall, Live
from reportgen.runner.ownership import without_comments
from reportgen.stats import Fit
from reportgen.tables import Dataset


def columns_used(fits: Iterable[Fit]) -> set[str]:
    """The columns that these models read. One that a formula only removes, as in `. - name`, is not."""
    used: set[str] = set()
    for fit in fits:
        design = fit.design
        instruments = design.instruments.variables if design.instruments else ()
        nodes = [design.response_node, design.weights_node, design.subset_node]
        nodes += [
            design.parsed.variables[label]
            for label in (*design.variables, *instruments, *design.offset_labels)
        ]
        nodes += [fit.vcov.node(design)] if fit.vcov and fit.vcov.cluster else []
        used.update(name for node in nodes if node for name in columns_in(node, design.data.columns))
    return used


def narrowed(dataset: Dataset, used: Collection[str], document: Document) -> Dataset:
    """Mark in the dataset which columns the document uses, and which others it names."""
    steps = document.steps(True)
    options = [step.options for step in steps if isinstance(step, LessonCall)]
    code = [without_comments(step.code) for step in steps if isinstance(step, Chunk | Live)]
    dataset = replace(dataset, used=tuple(name for name in dataset.frame if name in used))
    if not (used or code) and len(shown := dataset.columns_to_show()) < dataset.frame.shape[1]:
        used = shown
    if any(given.get("columns") == ["all"] for given in options) or not (used or code):
        return dataset
    text = "\n".join([*code, *(repr(list(given.values())) for given in options)])
    named = {name for name in dataset.frame if re.search(rf"(?<!\w){re.escape(str(name))}(?!\w)", text)}
    # A formula such as `y ~ . - name` drops the rows where a column that it does not use is missing.
    removes = any("-" in model.formula for model in document.settings.models.values())
    whole = bool(code or document.template_folder or removes or not used)
    return replace(dataset, named={*used, *named}, whole=whole)
