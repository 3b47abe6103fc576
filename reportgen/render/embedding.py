"""Files that travel with a page: inside it as `data:` addresses, or in a folder beside it."""

import hashlib
from base64 import b64encode
from urllib.parse import quote

_SUFFIXES = {"image/svg+xml": "svg", "image/jpeg": "jpg", "font/woff2": "woff2"}


def data_address(media_type: str, data: bytes) -> str:
    return f"data:{media_type};base64,{b64encode(data).decode()}"


class Resources:
    def __init__(self, stem: str, embedded: bool) -> None:
        self.stem, self.embedded = stem, embedded
        self.files: dict[str, bytes] = {}

    def address(self, media_type: str, data: bytes) -> str:
        if self.embedded:
            return data_address(media_type, data)
        # Named by content, so that a solution's figure renames no other.
        suffix = _SUFFIXES.get(media_type, media_type.rpartition("/")[2])
        name = f"{self.stem}_files/{hashlib.sha256(data).hexdigest()[:12]}.{suffix}"
        self.files[name] = data
        return quote(name)
