"""Which columns of a table a document uses. The others are nobody's business, and stay off its pages."""

from collections.abc import Iterable

from reportgen.expressions import columns_in
from reportgen.stats import Fit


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
