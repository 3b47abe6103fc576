"""Lines by which a script repeats what the build does between chunks, so that it draws the same numbers."""

import re

from reportgen.markup.steps import Chunk, Live, Step
from reportgen.report import Language

# These err towards a match, which costs only a needless line of script.
_DRAWS = {
    "python": re.compile(r"random|rng|\.sample\(|\.rvs\("),
    "r": re.compile(
        r"\b(set\.seed|sample\w*|simulate|jitter|boot|mvrnorm|r(norm|unif|binom|pois|exp|t|chisq|gamma|beta|f))\("
    ),
}
_ASSIGNS = re.compile(r"<-|:=")

KEEP_RANDOM_STATE = {
    "python": """import random as _random
import numpy as _np
_generators = [item for item in list(globals().values()) if isinstance(item, _np.random.Generator)]
_kept = _random.getstate(), _np.random.get_state(), [item.bit_generator.state for item in _generators]""",
    "r": "options(kept.seed = .Random.seed)",
}
RESTORE_RANDOM_STATE = {
    "python": """_random.setstate(_kept[0])
_np.random.set_state(_kept[1])
for _generator, _state in zip(_generators, _kept[2]):
    _generator.bit_generator.state = _state""",
    "r": '.Random.seed <- getOption("kept.seed")',
}


def drawing(steps: list[Step]) -> list[Language]:
    """The languages in which chunks draw random numbers."""
    return sorted({s.language for s in steps if isinstance(s, Chunk) and _DRAWS[s.language].search(s.code)})


def statement_for(live: Live) -> str:
    """A silent statement for a live value that draws or assigns; "" for any other."""
    if not (_DRAWS[live.language].search(live.code) or _ASSIGNS.search(live.code)):
        return ""
    return f"invisible({{{live.code}}})" if live.language == "r" else f"_ = ({live.code})"
