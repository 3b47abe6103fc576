"""Changing several files of a folder all together or, if one cannot be changed, not at all."""

import os
import shutil
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path

_STAGING = ".reportgen-drafts-"
_LOCK = ".reportgen-lock"
_LOCK_TRIES = 600  # of 50 ms each; a power cut can leave the lock's file behind


class Swap:
    """Changes are prepared in `staging`, and then made in the order they were asked for."""

    def __init__(self, folder: Path, staging: Path) -> None:
        self._folder = folder
        self._staging = staging
        self._changes: list[Callable[[], object]] = []
        self._undoings: list[Callable[[], object]] = []

    def write(self, name: str, content: bytes) -> None:
        path, staged = self._folder / name, self._staging / str(len(self._changes))
        staged.write_bytes(content)
        if path.is_file() and path.read_bytes() == content:
            self._changes.append(partial(_renew, staged, path))
        else:
            self._changes.append(partial(self._replace, staged, path))

    def remove(self, name: str) -> None:
        self._changes.append(partial(self._remove, name, self._staging / str(len(self._changes))))

    def commit(self) -> None:
        try:
            for change in self._changes:
                change()
        except BaseException:  # Ctrl-C too
            for undo in reversed(self._undoings):
                with suppress(OSError):
                    undo()
            raise

    def _replace(self, staged: Path, path: Path) -> None:
        if path.exists():
            # A copy, since moving the file aside would leave a moment in which readers find none.
            old = shutil.copy2(path, staged.with_suffix(".old"))
            self._undoings.append(partial(os.replace, old, path))
        else:
            for parent in reversed([parent for parent in path.parents if not parent.exists()]):
                self._undoings.append(parent.rmdir)
                parent.mkdir()
            self._undoings.append(path.unlink)
        os.replace(staged, path)

    def _remove(self, name: str, aside: Path) -> None:
        self._undoings.append(partial(os.replace, aside, self._folder / name))
        self._undoings.append(partial((self._folder / name).parent.mkdir, parents=True, exist_ok=True))
        os.replace(self._folder / name, aside)
        with suppress(OSError):  # a subfolder goes with its last file
            for parent in Path(name).parents[:-1]:
                (self._folder / parent).rmdir()


def _renew(staged: Path, path: Path) -> None:
    """Replace a file with identical bytes. Failure is harmless, and likely if another program has it open."""
    with suppress(OSError):
        os.replace(staged, path)


@contextmanager
def swapping(folder: Path) -> Iterator[Swap]:
    """Lock the folder against other builds, and yield a Swap for it."""
    folder.mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:
        if _lock(folder, stack):
            for abandoned in folder.glob(f"{_STAGING}*"):  # by a build that was killed
                shutil.rmtree(abandoned, ignore_errors=True)
        # Not mkdtemp: on Windows its folder is the owner's alone, and files moved out of it stay so.
        staging = folder / f"{_STAGING}{os.urandom(6).hex()}"
        stack.callback(shutil.rmtree, staging, ignore_errors=True)
        staging.mkdir()
        yield Swap(folder, staging)


def _lock(folder: Path, stack: ExitStack) -> bool:
    """Lock the folder until `stack` closes. Some network drives cannot; each file is still replaced whole."""
    with suppress(OSError):
        if sys.platform == "win32":
            for _ in range(_LOCK_TRIES):
                with suppress(FileExistsError):  # Windows deletes the file as soon as its holder ends
                    stack.callback(os.close, os.open(folder / _LOCK, os.O_CREAT | os.O_EXCL | os.O_TEMPORARY))
                    return True
                time.sleep(0.05)
        else:
            import fcntl

            handle = os.open(folder, os.O_RDONLY)
            stack.callback(os.close, handle)
            fcntl.flock(handle, fcntl.LOCK_EX)
            return True
    return False
