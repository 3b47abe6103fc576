"""Which stages of the lessons' set-up code a kernel has run, and which the reader has seen."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from reportgen.errors import ReportError, suggest

# Each stage is a block of the _setup templates, and builds on those listed for it.
STAGES = {
    "data": (),
    "matrices": ("data",),
    "estimate": ("matrices",),
    "residuals": ("estimate",),
    "totals": ("residuals",),
    "variance": ("residuals",),
    "irls": ("matrices",),
}


class Setup:
    def __init__(self) -> None:
        self.shown: set[str] = set()
        self.taught: set[str] = set()  # explained by a lesson, and not just shown
        self.tables_shown: set[str] = set()
        self._ready: set[str] = set()
        self._subject: object = None

    def missing(self, subject: object, stages: Iterable[str]) -> list[str]:
        """The stages to run, in order, before `stages` hold for the model `subject`."""
        if subject is not self._subject:
            self._subject, self._ready = subject, set()
        needed = set(stages)
        if unknown := needed - STAGES.keys():
            raise ReportError(
                f"there is no set-up stage '{min(unknown)}'", suggest(min(unknown), STAGES, "stages")
            )
        for stage in reversed(STAGES):
            needed |= set(STAGES[stage] if stage in needed else ())
        return [stage for stage in STAGES if stage in needed - self._ready]

    def ran(self, stages: Iterable[str]) -> None:
        self._ready.update(stages)
        self.shown |= self._ready

    def disturb(self) -> None:
        """Other code may have changed any variable."""
        self._ready = set()

    @contextmanager
    def borrowed(self) -> Iterator[None]:
        """Stages run inside count neither as shown nor as ready."""
        before = set(self.shown), set(self._ready)
        yield
        self.shown, self._ready = before

    @contextmanager
    def aside(self) -> Iterator[None]:
        """Around a solution: what follows must not depend on whether it was shown."""
        before = set(self.shown), set(self.taught), set(self.tables_shown)
        yield
        self.shown, self.taught, self.tables_shown = before
        self.disturb()
