"""Download a URL, within limits of time and size, and keep its password or token out of sight."""

import base64
import hashlib
import re
import time
from collections.abc import Mapping
from typing import TypeAlias
from urllib.parse import quote, unquote

from reportgen import __version__
from reportgen.errors import ReportError

Downloads: TypeAlias = Mapping[str, bytes | ReportError]  # what each URL served, or why it did not

SILENCE_SECONDS = 30.0
TOTAL_SECONDS = 600.0
MOST_BYTES = 1_000_000_000

_FIX = "Check the address in a browser, or save the file beside the document and give its path."
# The host ends at the first slash, and a password may hold an @.
_PARTS = re.compile(r"(?s)(\w+://)(?:([^/]*)@)?([^?#]*)(?:\?([^#]*))?(.*)")
# A query with any other key may hold a token.
_HARMLESS = {"raw", "dl", "download", "format", "output", "export", "accesstype", "inline", "ref", "version"}
_HARMLESS |= {"gid", "sheet", "single", "tqx", "id"}
_WORD_OF_PATH = re.compile(
    r"(?i)(?P<named>(?<=[/;_-])(?:token|(?:api)?key|secret)s?(?:=[^/]+|/[^/]+(?=/)))|[\w=+%-]{15,}"
)
# Random text keeps changing between digits, small letters and capitals, as names do not.
_CHANGE = re.compile(r"(?<=\d)[A-Za-z]|(?<=[A-Za-z])\d|(?<=[a-z])[A-Z]")
_PUBLIC_HOSTS = ("github.com", "raw.githubusercontent.com")  # whose paths name commits


def is_url(source: str) -> bool:
    return source.lower().startswith(("http://", "https://"))


def encoded(url: str) -> str:
    """`url` with the spaces and accents that a browser's address bar shows written as escapes."""
    return quote(url, safe="%/:=&?~#+!$,;'@()*[]")


def _parts(url: str) -> tuple[str, ...]:
    """The scheme, the user and password, the host and path, the query and the fragment."""
    match = _PARTS.fullmatch(url)
    assert match
    return match.groups("")


def _without_tokens(place: str) -> str:
    """The host and path, with … for each word of the path that looks like a token."""

    def masked(word: re.Match[str]) -> str:
        changes = len(_CHANGE.findall(unquote(word[0])))
        return "…" if word["named"] or changes >= max(5, len(word[0]) / 5) else word[0]

    host = place.partition("/")[0]
    return place if host in _PUBLIC_HOSTS else host + _WORD_OF_PATH.sub(masked, place[len(host) :])


def is_private(url: str) -> bool:
    """Whether `url` may hold a password or a token."""
    _, user, place, query, fragment = _parts(url)
    keys = {pair.partition("=")[0].lower() for pair in query.split("&") if pair}
    return bool(user or keys - _HARMLESS or "=" in fragment or _without_tokens(place) != place)


def without_secrets(url: str) -> str:
    scheme, _, place, _, _ = _parts(url)
    return scheme + _without_tokens(place) if is_private(url) else url


def input_name(url: str) -> str:
    """What a URL is called among a build's inputs, which are stored."""
    return f"private:{hashlib.sha256(url.encode()).hexdigest()}" if is_private(url) else url


def fetch(url: str) -> bytes:
    """All that an http(s) URL serves."""
    # Imported here, because they bring in ssl and email, which a local file does not need.
    from http.client import HTTPException
    from urllib.error import HTTPError
    from urllib.request import Request, urlopen

    if not is_url(url):
        raise ReportError(f"{url} is not an http or https address", _FIX)
    scheme, user, place, query, _ = _parts(url)
    address, url = encoded(f"{scheme}{place}{'?' * bool(query)}{query}"), without_secrets(url)
    deadline = time.monotonic() + TOTAL_SECONDS
    body = bytearray()
    try:
        request = Request(address, headers={"User-Agent": f"reportgen/{__version__}"})
        if user:
            pair = unquote(user if ":" in user else f"{user}:").encode()
            # A redirection may lead to another host, which must not be told the password.
            request.add_unredirected_header("Authorization", f"Basic {base64.b64encode(pair).decode()}")
        with urlopen(request, timeout=SILENCE_SECONDS) as response:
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
        reason = _without_tokens(str(getattr(error, "reason", error)).replace(f"?{encoded(query)}", ""))
        raise ReportError(f"cannot download {url}: {reason}", _FIX) from None
    return bytes(body)
