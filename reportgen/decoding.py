"""Which of the encodings that people's text files come in fits some bytes."""

import codecs
import math

_STRICTEST_FIRST = ["utf_16", "utf_8", "cp1252"]


def fitting_encoding(content: bytes) -> str | None:
    from charset_normalizer import from_bytes

    # Its `best` can take UTF-8 that holds only symbols for Windows-1252, so the strictest that fits is taken.
    fitting = [
        match.encoding for match in from_bytes(content, cp_isolation=_STRICTEST_FIRST, threshold=math.inf)
    ]
    return codecs.lookup(min(fitting, key=_STRICTEST_FIRST.index)).name if fitting else None
