"""Which columns of a table a document uses. The others are nobody's business, and stay off its pages."""

from collections.abc import Iterable

from reportgen.expressions import columns_in
from reportgen.stats import Fit


def columns_used(fits: Iterable[Fit]) -> set[str]:
    """The columns that these models read. One that a formula only removes, as in `. - name`, is not."""
    used: set[str] = set()
    for design in (fit.design for fit in fits):
        nodes = [design.response_node, design.weights_node, design.subset_node]
        nodes += [design.parsed.variables[label] for label in (*design.variables, *design.offset_labels)]
        used.update(name for node in nodes if node for name in columns_in(node, design.data.columns))
    return used
