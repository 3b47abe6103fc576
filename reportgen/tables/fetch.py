"""Download a URL, within limits of time and size."""

import time
from urllib.parse import quote

from reportgen.errors import ReportError

SILENCE_SECONDS = 30.0
TOTAL_SECONDS = 600.0
MOST_BYTES = 1_000_000_000

_FIX = "Check the address in a browser, or save the file beside the document and give its path."


def is_url(source: str) -> bool:
    return source.lower().startswith(("http://", "https://"))


def encoded(url: str) -> str:
    """`url` with the spaces and accents that a browser's address bar shows written as escapes."""
    return quote(url, safe="%/:=&?~#+!$,;'@()*[]")


def fetch(url: str) -> bytes:
    """All that an http(s) URL serves."""
    # Imported here, because they bring in ssl and email, which a local file does not need.
    from http.client import HTTPException
    from urllib.error import HTTPError
    from urllib.request import urlopen

    if not is_url(url):
        raise ReportError(f"{url} is not an http or https address", _FIX)
    deadline = time.monotonic() + TOTAL_SECONDS
    body = bytearray()
    try:
        with urlopen(encoded(url), timeout=SILENCE_SECONDS) as response:
            while block := response.read1(1 << 20):
                body += block
                if len(body) + (response.length or 0) > MOST_BYTES:
                    raise ReportError(f"{url} is larger than the limit of {MOST_BYTES:,} bytes", _FIX)
                if time.monotonic() > deadline:
                    raise TimeoutError("timed out")
            if response.length:
                raise ReportError(f"the download of {url} was cut short", _FIX)
    except HTTPError as error:
        error.close()
        raise ReportError(
            f"cannot download {url}: the server says {error.code} {error.reason}", _FIX
        ) from None
    except (OSError, HTTPException, ValueError) as error:
        raise ReportError(f"cannot download {url}: {getattr(error, 'reason', error)}", _FIX) from None
    return bytes(body)
