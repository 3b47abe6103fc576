"""`models$NAME` in an author's R code: the spec's model as an object from lm() or glm()."""

import re
from collections.abc import Iterable
from typing import TYPE_CHECKING

from reportgen.codegen.literals import mapping_code
from reportgen.runner.ownership import entries_used

if TYPE_CHECKING:
    from reportgen.runner.analysis import Analysis


def r_models_used(code: str, analysis: "Analysis") -> list[str]:
    """List the models that R code uses. There are none if it assigns its own variable `models`."""
    is_own = re.search(r"^models\s*(<-|=(?!=))", code, re.MULTILINE)
    return [] if is_own else entries_used(code, "models", analysis.models)


def r_models_code(analysis: "Analysis", names: Iterable[str]) -> str:
    """Code that defines `models`, once the tables are in place."""
    from reportgen.codegen.matrices import lm_code
    from reportgen.codegen.r_matrices import r_libraries

    fits = {name: analysis.models[name] for name in names}
    libraries = dict.fromkeys(r_libraries(fit.design) for fit in fits.values())
    calls = {name: lm_code(fit, "r", analysis.table_of[name].variable) for name, fit in fits.items()}
    return "\n".join(filter(None, [*libraries, f"models <- {mapping_code(calls, 'r')}"]))
