"""What the lessons of one document have run so far, and which of it the reader has seen."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass, field

from reportgen.document.settings import NotationSettings


def stage_variables(notation: NotationSettings, linear: bool) -> dict[str, tuple[str, ...]]:
    """The variables that an author's code may rely on, by the stage that defines them."""
    matrices = {"matrices": ("rows", "X", "y", "n", "p", "names", "w", "offset")}
    if not linear:
        return matrices | {"irls": ("irls", "deviance_of", "beta_hat", "eta_hat", "mu_hat", "v_hat", "V")}
    return matrices | {
        "estimate": ("beta_hat",),
        "residuals": ("y_hat", "e", notation.residual_ss, "df_residual"),
        "totals": (notation.regression_ss, notation.total_ss, "y_bar"),
        "variance": ("V", "sigma_hat"),
    }


class ExecutedCode:
    """Pieces of code that have run. One that the reader has not seen runs again if shown code needs it."""

    def __init__(self) -> None:
        self._seen: dict[str, bool] = {}

    def has(self, name: str, seen: bool) -> bool:
        return self._seen.get(name, False) if seen else name in self._seen

    def add(self, name: str, seen: bool) -> None:
        self._seen[name] = seen or self.has(name, True)


@dataclass
class PageState:
    model: object = None  # the fit or table that `stages` are about
    stages: ExecutedCode = field(default_factory=ExecutedCode)
    imports: ExecutedCode = field(default_factory=ExecutedCode)
    tables: ExecutedCode = field(default_factory=ExecutedCode)
    offered: ExecutedCode = field(
        default_factory=ExecutedCode
    )  # stages whose variables the author's code can use
    taught: set[str] = field(default_factory=set)  # stages that a lesson has shown as its own
    symbols: set[str] = field(default_factory=set)  # the symbols that the page has defined
    answers: Counter[str] = field(default_factory=Counter)  # how often exercises have used each name

    def turn_to(self, model: object) -> None:
        if model is not self.model:
            self.model, self.stages, self.offered = model, ExecutedCode(), ExecutedCode()

    def disturb(self) -> None:
        """Forget what has run, since other code may have changed any variable."""
        self.stages, self.imports, self.tables = ExecutedCode(), ExecutedCode(), ExecutedCode()

    @contextmanager
    def aside(self) -> Iterator[None]:
        """Undo afterwards what a solution did, so that the rest is the same with and without it."""
        before = self.model, deepcopy(self.offered), set(self.taught), set(self.symbols)
        yield
        self.model, self.offered, self.taught, self.symbols = before
        self.disturb()
