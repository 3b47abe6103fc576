"""What the lessons that cross-validate share: dealing the rows into folds."""

from functools import cached_property

import numpy as np

from reportgen.lessons.checking.checks import Checks, Holds
from reportgen.lessons.facts import F, Facts, Option
from reportgen.stats.choosing.cross_validation import fold_count
from reportgen.stats.fitting.compensated import Array


class FoldFacts(Facts[F]):
    """The facts of a lesson whose chunk `folds` deals the rows into folds."""

    folds = Option[int | None]()

    @property
    def fold_count(self) -> int:
        return fold_count(self.fit.n, self.folds)

    @property
    def dealing(self) -> str:
        n, count = self.fit.n, self.fold_count
        if self.language == "r":
            return f"set.seed({self.seed})\nK <- {count}\nfold <- sample(rep_len(1:K, {n}))"
        seeding = f"rng = np.random.default_rng({self.seed})"
        return f"{seeding}\nK = {count}\nfold = rng.permutation(np.arange({n}) % K) + 1"

    @cached_property
    def fold(self) -> Array:
        return np.asarray(self.value("folds", "fold")).astype(int)

    def check_folds(self) -> Checks:
        n, fold = self.fit.n, np.asarray(self.value("folds", "fold"))
        in_turn = np.arange(n) % self.fold_count + 1
        dealt = np.array_equal(np.sort(fold), np.sort(in_turn))
        yield Holds(
            "the folds are even and shuffled", dealt and (n < 30 or not np.array_equal(fold, in_turn))
        )
