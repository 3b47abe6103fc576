"""Send all that running code writes, from Python, C or a subprocess, to one place and in order."""

import codecs
import ctypes
import io
import os
import re
import sys
import tempfile
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout
from functools import partial
from typing import Any

from reportgen.kernels.transcript import Stream, Transcript
from reportgen.report import Message, Output

_DESCRIPTORS: dict[Stream, int] = {"stdout": 1, "stderr": 2}
_C_LIBRARY = ctypes.CDLL("ucrtbase" if os.name == "nt" else None)


class _Writer(io.RawIOBase):
    def __init__(self, stream: Stream, write: Callable[[Stream, bytes], None]) -> None:
        self._stream: Stream = stream
        self._write = write

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return _DESCRIPTORS[self._stream]

    def write(self, data: Any) -> int:
        self._write(self._stream, bytes(data))
        return len(data)

    def close(self) -> None:
        """Do nothing, since later chunks print to this stream too."""


class Streams:
    """Captures output.

    The same stream objects serve every chunk, because a logging handler keeps the first it saw.
    """

    def __init__(self, transcript: Transcript, cleanup: ExitStack) -> None:
        self.transcript = transcript
        self._files = {
            stream: cleanup.enter_context(tempfile.TemporaryFile(buffering=0))  # noqa: SIM115
            for stream in _DESCRIPTORS
        }
        self._stdout, self._stderr = (
            io.TextIOWrapper(_Writer(stream, self._write), "utf-8", "replace", "\n", write_through=True)  # type: ignore[type-var]
            for stream in _DESCRIPTORS
        )
        self._filters: list[Any] = []
        with warnings.catch_warnings():
            warnings.resetwarnings()
            for category in (DeprecationWarning, PendingDeprecationWarning, ImportWarning, ResourceWarning):
                warnings.simplefilter("ignore", category)
            warnings.filterwarnings("default", category=DeprecationWarning, module="__main__")
            self._filters += warnings.filters

    def add(self, record: Output) -> None:
        self.drain()
        self.transcript.add(record)

    def drain(self) -> None:
        """Take in what C code or a subprocess wrote, which bypasses `sys.stdout` and `sys.stderr`."""
        _C_LIBRARY.fflush(None)
        for stream, file in self._files.items():
            if file.tell():
                file.seek(0)
                for text in codecs.iterdecode(iter(partial(file.read, 1 << 20), b""), "utf-8", "replace"):
                    self.transcript.write(stream, text)
                file.seek(0)
                file.truncate()

    @contextmanager
    def captured(self) -> Iterator[None]:
        with ExitStack() as undo:
            sys.stdout.flush()
            for stream, descriptor in _DESCRIPTORS.items():
                original = os.dup(descriptor)
                undo.callback(os.close, original)
                undo.callback(os.dup2, original, descriptor)
                os.dup2(self._files[stream].fileno(), descriptor)
            undo.enter_context(redirect_stdout(self._stdout))
            undo.enter_context(redirect_stderr(self._stderr))
            undo.enter_context(warnings.catch_warnings())
            warnings.filters = self._filters  # the author's filters last from chunk to chunk
            warnings.showwarning = self._warn
            undo.callback(self.drain)
            yield

    def _write(self, stream: Stream, data: bytes) -> None:
        self.drain()
        self.transcript.write(stream, data.decode(errors="replace"))

    def _warn(self, message: Warning | str, category: type[Warning], *origin: Any, **more: Any) -> None:
        if re.match(r"Glyph \d+ .* missing from", str(message)):  # the browser draws such a label
            return
        self.add(Message("warning", f"{category.__name__}: {message}"))
