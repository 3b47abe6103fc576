"""An R process that is started ahead of need, since starting takes longer than a short handout runs.

It serves one document, and only if a process that started now would be no different.
"""

import os
import tempfile
from contextlib import ExitStack, chdir, suppress
from dataclasses import dataclass
from pathlib import Path

from reportgen.errors import ReportError
from reportgen.kernels.r.process import RProcess, find_rscript
from reportgen.resources import R_START_UP


@dataclass(frozen=True)
class _Spare:
    process: RProcess
    cleanup: ExitStack
    start_conditions: object


_waiting: list[_Spare] = []  # one at most


def start_spare(*, knitr: bool) -> None:
    """Start the spare. With `knitr`, it is ready for an author's chunks as well as for lessons."""
    stop_spare()
    with suppress(ReportError, OSError), ExitStack() as cleanup, chdir(tempfile.gettempdir()):
        if not _has_start_up_files():
            process = RProcess(cleanup, ahead=["evaluate", "knitr"] if knitr else ["evaluate"])
            _waiting.append(_Spare(process, cleanup.pop_all(), _start_conditions()))


def stop_spare() -> None:
    while _waiting:
        _waiting.pop().cleanup.close()


def r_process(cleanup: ExitStack) -> RProcess:
    """R in the current folder: the spare if it will do, or else a new process."""
    if _waiting and _will_do(_waiting[0]):
        spare = _waiting.pop()
        cleanup.enter_context(spare.cleanup)
        return spare.process
    stop_spare()
    return RProcess(cleanup)


def _will_do(spare: _Spare) -> bool:
    with suppress(ReportError):  # it may have died
        if spare.start_conditions == _start_conditions() and not _has_start_up_files():
            return spare.process.ask("move_in", folder=Path.cwd().as_posix()).get("value") is True
    return False


def _start_conditions() -> object:
    return os.path.realpath(find_rscript()), dict(os.environ)


def _has_start_up_files() -> bool:
    """Whether an .Rprofile or .Renviron applies. R would run it as it starts, and it may read anything."""
    return any(
        os.getenv(variable) or Path(name).exists() or (Path.home() / name).exists()
        for name, variable in R_START_UP.items()
    )
