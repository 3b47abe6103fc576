"""A document's files, gathered before any of them is written."""

import os
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import IO

from reportgen.errors import ReportError
from reportgen.publish.cache.digests import digest


class Bundle:
    """Files waiting to be written, held in `spool` so that hundreds of variants take no memory."""

    def __init__(self, spool: IO[bytes]) -> None:
        self.digests: dict[str, str] = {}
        self._spool = spool
        self._extents: dict[str, tuple[int, int]] = {}

    def add(self, files: Mapping[str, bytes]) -> None:
        for name, content in files.items():
            if self.digests.setdefault(name, digest(content)) != digest(content):
                raise ReportError(f"two different files would both be written as {name}", "Rename one.")
            self._extents[name] = self._spool.seek(0, os.SEEK_END), len(content)
            self._spool.write(content)

    def content(self, name: str) -> bytes:
        start, length = self._extents[name]
        self._spool.seek(start)
        return self._spool.read(length)


@contextmanager
def bundled() -> Iterator[Bundle]:
    with tempfile.SpooledTemporaryFile(4 * 2**20) as spool:
        yield Bundle(spool)
