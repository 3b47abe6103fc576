"""A bounded store in the user's cache folder. Whatever goes wrong with it, the value is simply absent."""

import os
import pickle
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from reportgen.publish.cache.digests import digest, digest_of
from reportgen.resources import cache_folder

LIMIT = 256 * 2**20
_LEAST_CHARGE = 32 * 2**10  # bounds the number of entries, and so the time to list them
_ENTRY = re.compile(r"[0-9a-f]{64}(\.\d+)?\.entry")
_CHECKSUM = 64


class Cache:
    def __init__(self) -> None:
        self.folder = cache_folder()

    def load(self, key: object) -> Any:
        """The value stored under `key`, or None."""
        path = self._path(key)
        try:
            content = path.read_bytes()
            checksum, body = content[:_CHECKSUM], content[_CHECKSUM:]
            value = pickle.loads(body) if checksum.decode() == digest(body) else None
        except Exception:  # unpickling may raise anything
            return None
        with suppress(OSError):
            os.utime(path)
        return value

    def store(self, key: object, value: object) -> None:
        path = self._path(key)
        staged = path.with_suffix(f".{os.getpid()}.entry")
        body = pickle.dumps(value)
        with suppress(OSError):
            # Entries hold solutions, and loading one can run code, so they are the user's alone.
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            try:
                staged.write_bytes(digest(body).encode() + body)
                path.unlink(missing_ok=True)  # renaming over a file makes Linux wait for the disk
                staged.replace(path)
            finally:
                staged.unlink(missing_ok=True)

    def trim(self, limit: int = LIMIT) -> None:
        """Drop the entries that were used longest ago, until the rest fit in `limit` bytes."""
        with suppress(OSError), os.scandir(self.folder) as listing:
            entries = [entry for entry in listing if _ENTRY.fullmatch(entry.name)]
            for entry in sorted(entries, key=lambda entry: -entry.stat().st_mtime):
                limit -= max(entry.stat().st_size, _LEAST_CHARGE)
                if limit < 0:
                    os.unlink(entry)

    def _path(self, key: object) -> Path:
        return self.folder / f"{digest_of(key)}.entry"
