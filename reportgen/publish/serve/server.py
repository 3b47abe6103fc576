"""The preview's web server: the output folder, to this computer only, with pages that reload themselves."""

import html
import mimetypes
import sys
import threading
import time
from collections.abc import Mapping
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from socketserver import TCPServer
from urllib.parse import parse_qs, quote, unquote, urlsplit

HOST = "127.0.0.1"
_NEXT_BUILD = "/.reportgen/next-build"
_PATIENCE = 20  # seconds that a page's request for news is held open

# A hidden tab does not ask, since a browser gives each server only six connections.
_RELOAD = """<script>
(async () => {
  const key = "reportgen:" + location.pathname, top = sessionStorage.getItem(key);
  sessionStorage.removeItem(key);
  if (top) addEventListener("load", () => scrollTo({top: +top, behavior: "instant"}));
  for (;;) {
    try {
      if (!document.hidden && await (await fetch("%(url)s?after=%(build)s")).text() !== "%(build)s") {
        sessionStorage.setItem(key, scrollY);
        return location.reload();
      }
    } catch {}
    await new Promise(resume => setTimeout(resume, 200));
  }
})();
</script>"""
_BANNER = (
    '<pre id="reportgen-error" role="alert" tabindex="0" style="position:fixed;inset:auto 0 0;z-index:99;'
    "max-height:50vh;overflow:auto;margin:0;padding:1rem;border-top:4px solid #b3261e;background:#fdecea;"
    'color:#5f1410;font:14px/1.5 monospace;white-space:pre-wrap">%s</pre>'
)
_RUNNING = (
    '<p id="reportgen-running" role="status" style="position:fixed;inset:auto 0 0;z-index:99;margin:0;'
    "padding:.5rem 1rem;border-top:4px solid #8a6100;background:#fff4d6;color:#4a3400;"
    'font:14px/1.5 sans-serif">The code is running. These results are from the run before.</p>'
)
_NO_PAGE = b"""<!doctype html><html lang="en"><meta charset="utf-8"><title>No page</title>
<body><p>There is no such page yet.</p></body></html>"""


class Server(ThreadingHTTPServer):
    daemon_threads = True
    allow_reuse_port = False

    def __init__(self, folder: Path, port: int) -> None:
        self.folder = folder.resolve()
        self.home = ""
        self.build = ""
        self.error = ""
        self.drafts: Mapping[str, bytes] = {}  # served in place of the files of the same names
        self.news = threading.Condition()
        super().__init__((HOST, port), _Handler)

    def server_bind(self) -> None:
        # On Windows, reusing an address would let a second server take the port of one that is running.
        self.allow_reuse_address = sys.platform != "win32"
        TCPServer.server_bind(self)  # HTTPServer's own looks the host's name up, which can take seconds
        self.server_port = self.socket.getsockname()[1]

    def handle_error(self, *_: object) -> None:
        """Ignore errors, which come from a browser that went away during a reply."""

    def forget_error(self) -> None:
        """Stop showing the last error. Call it before a build, which may mend the page at any moment."""
        with self.news:
            self.error = ""

    def show_drafts(self, drafts: Mapping[str, bytes]) -> None:
        self.announce(self.home, "", drafts)

    def announce(self, home: str, error: str, drafts: Mapping[str, bytes]) -> None:
        """Tell open pages to reload. `home` is the page that `/` leads to."""
        with self.news:
            self.home, self.error, self.drafts, self.build = home, error, drafts, str(time.time_ns())
            self.news.notify_all()


class _Handler(BaseHTTPRequestHandler):
    server: Server

    def do_GET(self) -> None:
        url = urlsplit(self.path)
        # Another site can point a name of its own at this computer, and would then be allowed to read us.
        if self.headers.get("Host", HOST).partition(":")[0].lower() not in (HOST, "localhost"):
            self.send_error(HTTPStatus.FORBIDDEN)
            return
        after = parse_qs(url.query).get("after", [""])[0] if url.path == _NEXT_BUILD else ""
        with self.server.news:
            self.server.news.wait_for(lambda: self.server.build != after, _PATIENCE if after else None)
            build, error = self.server.build, self.server.error
            # Read before another build can begin, so that no error is shown over the page that mends it.
            draft = self.server.drafts.get(name := unquote(url.path).lstrip("/"))
            content = draft or self._content(name)
        if url.path == _NEXT_BUILD:
            self._reply(HTTPStatus.OK, build.encode(), "text/plain")
        elif url.path == "/":
            self._reply(HTTPStatus.FOUND, b"", "text/plain", Location="/" + quote(self.server.home))
        else:
            self._send_file(name, content, build, error, bool(draft))

    do_HEAD = do_GET

    def _send_file(self, name: str, content: bytes | None, build: str, error: str, is_draft: bool) -> None:
        if name.endswith(".html"):
            found = content is not None or (name == self.server.home and error)
            extra = _RELOAD % {"url": _NEXT_BUILD, "build": build} + (error and _BANNER % html.escape(error))
            extra += _RUNNING if is_draft else ""
            before, end, rest = (content or _NO_PAGE).rpartition(b"</body>")
            page = before + extra.encode(errors="replace") + end + rest if end else rest + extra.encode()
            self._reply(HTTPStatus.OK if found else HTTPStatus.NOT_FOUND, page, "text/html; charset=utf-8")
        elif content is None:
            self.send_error(HTTPStatus.NOT_FOUND)
        else:
            self._reply(HTTPStatus.OK, content, mimetypes.guess_type(name)[0] or "application/octet-stream")

    def _content(self, name: str) -> bytes | None:
        """A visible file that really is inside the output folder, once links are followed."""
        try:
            path = (self.server.folder / name).resolve()
            hidden = any(part.startswith(".") for part in path.relative_to(self.server.folder).parts)
            return None if hidden else path.read_bytes()
        except (OSError, ValueError, RuntimeError):
            return None

    def _reply(self, status: HTTPStatus, body: bytes, media_type: str, **headers: str) -> None:
        self.send_response(status)
        headers |= {"Content-Type": media_type, "Content-Length": str(len(body)), "Cache-Control": "no-store"}
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    def log_message(self, *_: object) -> None:
        """Log no requests, so that the console shows only builds."""
