"""Keeps the workers between calls of `build` in a notebook or at Python's prompt, as the command does."""

import atexit
import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from reportgen.publish.builder import IDLE_SECONDS, Standby
from reportgen.publish.cache.digests import installation_digest


class _Keeper:
    def __init__(self) -> None:
        self.in_use = threading.Lock()
        self._standby: Standby | None = None
        self._conditions: object = None
        self._timer: threading.Timer | None = None

    def standby(self) -> Standby:
        """Return the kept workers, or new ones if the installation, variables or path have changed."""
        conditions = installation_digest(), dict(os.environ), list(map(os.path.abspath, sys.path))
        if conditions != self._conditions:
            self.close()
        self._standby, self._conditions = self._standby or Standby(), conditions
        return self._standby

    def close_when_idle(self) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = threading.Timer(IDLE_SECONDS, self._close_between_builds)
        self._timer.daemon = True
        self._timer.start()

    def close(self) -> None:
        standby, self._standby = self._standby, None
        if standby:
            standby.close()

    def _close_between_builds(self) -> None:
        with self.in_use:
            self.close()


_keepers: dict[int, _Keeper] = {}  # by process, since a fork cannot use its parent's workers


@contextmanager
def kept_standby() -> Iterator[Standby | None]:
    """Yield the kept workers, or None in a script or while another thread is using them."""
    keeper = _keepers.setdefault(os.getpid(), _Keeper())
    if not (_is_wanted() and keeper.in_use.acquire(blocking=False)):
        yield None
        return
    try:
        yield keeper.standby()
    finally:
        keeper.close_when_idle()
        keeper.in_use.release()


@atexit.register
def end_kept_workers() -> None:
    if keeper := _keepers.get(os.getpid()):
        keeper.close()


def _is_wanted() -> bool:
    if asked := os.environ.get("REPORTGEN_RESIDENT"):
        return asked == "1"
    # Python's prompt and IPython, which runs notebooks, both set `ps1`.
    return hasattr(sys, "ps1") and not os.environ.get("CI")
