"""The page, printed by an installed Chromium, Chrome or Edge."""

import os
import re
import shutil
import subprocess
import tempfile
import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from reportgen.errors import ReportError, located
from reportgen.render.edition import Edition
from reportgen.render.html.page import page_html
from reportgen.system import kill_tree

LONGEST_PRINT = 180  # seconds

_COMMANDS = [
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "chrome",
    "microsoft-edge",
]
_MAC_APPS = ["Google Chrome", "Chromium", "Microsoft Edge"]
_WINDOWS_PROGRAMS = [
    "Google/Chrome/Application/chrome.exe",
    "Chromium/Application/chrome.exe",
    "Microsoft/Edge/Application/msedge.exe",
]
_FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--use-mock-keychain",
    "--no-pdf-header-footer",
    "--export-tagged-pdf",
    "--generate-pdf-document-outline",
]
# Printed, a link to a file beside the page would point into our temporary folder.
_RELATIVE_LINK = re.compile(r'(<a\b[^<>]*?) href="(?!#|[a-zA-Z][\w+.-]+:)[^"]*"')
_NODE = re.compile(rb"\(node\d{8}\)")
_DATE = re.compile(rb"/(?:Creation|Mod)Date \(D:[^)]*\)")


def files(edition: Edition) -> dict[str, bytes]:
    html = page_html(replace(edition, site=None, report=replace(edition.report, downloads=())), for_pdf=True)
    with located(edition.report.where):
        pdf = _print(_RELATIVE_LINK.sub(r"\1", html), find_browser())
    return {f"{edition.stem}.pdf": _repeatable(pdf)}


def _repeatable(pdf: bytes) -> bytes:
    """Blank the dates and renumber the nodes, so that two prints give the same bytes. No offset moves."""
    ranks = {name: rank for rank, name in enumerate(sorted(set(_NODE.findall(pdf))), 1)}
    pdf = _NODE.sub(lambda name: b"(node%08d)" % ranks[name[0]], pdf)
    return _DATE.sub(lambda date: b" " * len(date[0]), pdf)


def find_browser() -> str:
    fix = "Install Chromium, Chrome or Edge, or set REPORTGEN_BROWSER to the path of one."
    if chosen := os.environ.get("REPORTGEN_BROWSER"):
        if found := shutil.which(chosen):
            return os.path.abspath(found)
        raise ReportError(f"REPORTGEN_BROWSER is '{chosen}', which is not a program", fix)
    homes = filter(None, map(os.environ.get, ["PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA"]))
    candidates = [
        *_COMMANDS,
        *(
            f"{home}/Applications/{app}.app/Contents/MacOS/{app}"
            for home in ("", Path.home())
            for app in _MAC_APPS
        ),
        *(str(Path(home, program)) for home in homes for program in _WINDOWS_PROGRAMS),
    ]
    if found := next(filter(None, map(shutil.which, candidates)), None):
        return found
    raise ReportError("a PDF is printed by a browser, and none was found", fix)


def _print(html: str, browser: str) -> bytes:
    # Ubuntu's Chromium is a snap, which sees its own folder but not the system's temporary one.
    snap = Path.home() / "snap" / "chromium" / "common"
    parent = snap if "chromium" in browser and snap.is_dir() else None
    with tempfile.TemporaryDirectory(prefix="reportgen-", dir=parent, ignore_cleanup_errors=True) as folder:
        page, pdf = Path(folder, "page.html"), Path(folder, "page.pdf")
        page.write_bytes(html.encode())
        command = [browser, *_FLAGS, f"--user-data-dir={Path(folder, 'profile')}", f"--print-to-pdf={pdf}"]
        if hasattr(os, "geteuid") and os.geteuid() == 0:
            command.append("--no-sandbox")  # Chromium will not start as root with it
        try:
            if printed := _run_until_printed([*command, page.as_uri()], pdf):
                return printed
            last_words = Path(folder, "errors").read_text("utf-8", "replace").strip().rpartition("\n")[2]
            cause = last_words or "it wrote no whole file"
        except TimeoutError:
            cause = f"it took over {LONGEST_PRINT} seconds"
        except OSError as error:
            cause = str(error.strerror)
    raise ReportError(
        f"{browser} did not print the page: {cause}", "Set REPORTGEN_BROWSER to another browser."
    )


def _run_until_printed(command: list[str], pdf: Path) -> bytes | None:
    """Run the browser, and end it as soon as the file is whole, because Chrome on macOS may never exit."""
    with (pdf.parent / "errors").open("wb") as errors:
        browser = subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=errors,
            cwd=pdf.parent,
            # Its own temporary files go with ours. A full path could be too long for the socket among them.
            env=os.environ | {"TMPDIR": "."},
            start_new_session=True,
        )
    try:
        deadline = time.monotonic() + LONGEST_PRINT
        while time.monotonic() < deadline:
            has_exited = browser.poll() is not None
            with suppress(FileNotFoundError, PermissionError):  # on Windows, while it is being written
                if (content := pdf.read_bytes()).rstrip().endswith(b"%%EOF"):
                    return content
            if has_exited:
                return None
            time.sleep(0.05)
        raise TimeoutError
    finally:
        kill_tree(browser.pid)
        browser.kill()
        browser.wait()
