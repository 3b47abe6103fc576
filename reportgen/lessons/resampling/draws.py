"""The random draws that a lesson's code claims to make, made again from its seed for the checks.

Code that draws in any other way gets other replicates, so comparing them leaves no room for a false alarm.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from reportgen.stats.fitting.compensated import Array


@dataclass(frozen=True)
class Draw:
    """One kind of draw for n rows: positions among them, or standard normal errors."""

    python: Callable[[np.random.Generator, int], Any]
    r: str  # with positions counted from 0, as in Python

    def in_python(self, seed: int, n: int, count: int) -> Iterator[Array]:
        rng = np.random.default_rng(seed)
        return (self.python(rng, n) for _ in range(count))

    def r_code(self, seed: int, n: int, count: int) -> str:
        """An expression for a matrix with a draw in each row."""
        return seeded_r(seed, f"t(replicate({count}, {self.r.format(n=n)}))")


RESAMPLE = Draw(lambda rng, n: rng.integers(n, size=n), "sample.int({n}, replace = TRUE) - 1")
SHUFFLE = Draw(lambda rng, n: rng.permutation(n), "sample.int({n}) - 1")
NORMAL = Draw(lambda rng, n: rng.standard_normal(n), "stats::rnorm({n})")


def seeded_r(seed: int, code: str) -> str:
    """The value of R code under a seed. The page's own stream of random numbers is put back afterwards."""
    restore = "assign('.Random.seed', before, globalenv())"
    return f"local({{before <- .Random.seed; set.seed({seed}); drawn <- {code}; {restore}; drawn}})"


def drawn_by(run: Callable[[Callable[[Array], float]], Any]) -> list[Array]:
    """The draws of a scipy routine, in the order of its results. `run` gives those for a statistic."""
    seen: list[Array] = []

    def note(drawn: Array) -> float:
        seen.append(drawn.astype(int))
        return len(seen) - 1.0

    return [seen[int(place)] for place in run(note)]
