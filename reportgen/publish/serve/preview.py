"""`reportgen serve`: build, serve, wait for an edit, and build again."""

import os
import threading
from collections.abc import Set
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

from reportgen.errors import ReportError
from reportgen.publish.builder import Builder, Standby
from reportgen.publish.console import Console
from reportgen.publish.drafts import Drafts
from reportgen.publish.names import stem_of
from reportgen.publish.options import BuildResult, Options
from reportgen.publish.serve.server import HOST, Server
from reportgen.publish.serve.watch import Watcher

_USUAL_PORT = 8000


def preview(path: Path, options: Options, port: int | None) -> None:
    """Serve until interrupted."""
    console = Console(watching=True)
    watcher = Watcher(options.folder)
    with (
        suppress(KeyboardInterrupt),
        _listen(options.folder, port) as server,
        Standby() as standby,
        Builder(options, console, standby) as builder,
    ):
        threading.Thread(target=server.serve_forever, daemon=True).start()
        edited: Set[str] | None = None
        drafts = Drafts(server.show_drafts)
        watched: set[str] = set()
        while True:
            server.forget_error()
            result = builder.build([path], edited, drafts)
            server.announce(
                _home(path, options.folder, result) or server.home or f"{stem_of(path)}.html",
                "\n".join(map(str, result.errors.values())),
                drafts.end_build(failed=bool(result.errors)),
            )
            if edited is None:
                console.say(
                    f"Serving http://{HOST}:{server.server_port}/{quote(server.home)} (Ctrl-C to stop)"
                )
            # A run that fails does not say which files its code read.
            watched = result.inputs | watched if result.errors else result.inputs
            edited = watcher.wait(watched)


def _listen(folder: Path, port: int | None) -> Server:
    try:
        return Server(folder, _USUAL_PORT if port is None else port)
    except OSError as error:
        if port is None:
            return Server(folder, 0)
        raise ReportError(
            f"cannot listen on port {port}: {error.strerror}", "Choose another with --port."
        ) from error


def _home(path: Path, folder: Path, result: BuildResult) -> str | None:
    """Return the page to open: the document's own or, where it has variants, the first of those."""
    pages = sorted(file.relative_to(folder).as_posix() for file in result.files if file.suffix == ".html")
    # A chapter's page may be in a subfolder, as its source is, and other chapters may have its name.
    wanted = Path(os.path.abspath(path)).with_name(f"{stem_of(path)}.html").as_posix()
    own = sorted((name for name in pages if wanted.endswith(f"/{name}")), key=len, reverse=True)
    return next(iter([*own, *pages]), None)
