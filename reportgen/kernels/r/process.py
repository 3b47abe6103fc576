"""One Rscript process, and the exchange of requests and replies with it.

Requests (R source) and replies (JSON) travel in files, where nothing that R or its children print can
reach them. The pipes carry only signals: a line to R when a request is ready, and lines from R that
start with a random mark.
"""

import json
import os
import secrets
import shutil
import subprocess
import sys
import tempfile
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

from reportgen.errors import ReportError
from reportgen.kernels.kernel import NO_EXIT

_HERE = Path(__file__).parent
_INSTALL_R = (
    "Install R from https://www.r-project.org (Debian or Ubuntu: apt install r-base-core r-cran-evaluate).\n"
    "If it is installed but not on PATH, set REPORTGEN_RSCRIPT to the path of Rscript."
)


def find_rscript() -> str:
    setting = os.environ.get("REPORTGEN_RSCRIPT")
    if found := shutil.which(setting or "Rscript"):
        return found
    if setting:
        raise ReportError(f"REPORTGEN_RSCRIPT is '{setting}', which is not a program", _INSTALL_R)
    for home in _r_homes():
        if found := shutil.which("Rscript", path=str(Path(home, "bin"))):
            return found
    raise ReportError("this document runs R code, but Rscript was not found", _INSTALL_R)


def _r_homes() -> Iterator[str]:
    """Where else R may be. Its installer for Windows leaves the PATH alone, but writes to the registry."""
    if home := os.environ.get("R_HOME"):
        yield home
    if sys.platform == "win32":
        import winreg

        for hive in (winreg.HKEY_CURRENT_USER, winreg.HKEY_LOCAL_MACHINE):
            with suppress(OSError), winreg.OpenKey(hive, r"Software\R-core\R") as key:
                yield winreg.QueryValueEx(key, "InstallPath")[0]


def r_literal(value: object) -> str:
    """R source for a plain value. A list of one type becomes a vector; any other, and a dict, a list."""
    match value:
        case None:
            return "NULL"
        case bool():
            return str(value).upper()
        case int():
            return f"{value}L" if abs(value) < 2**31 else str(value)
        case float():  # R reads hexadecimal exactly, but may misround a long decimal
            return {"nan": "NA_real_", "inf": "Inf", "-inf": "-Inf"}.get(value.hex(), value.hex())
        case Mapping():
            names, items = r_literal([str(key) for key in value]), ", ".join(map(r_literal, value.values()))
            return f"structure(list({items}), names = as.character({names}))"
        case list() | tuple():
            kinds = set(map(type, value))
            is_vector = bool(kinds) and (kinds <= {int, float} or kinds in ({str}, {bool}))
            return f"{'c' if is_vector else 'list'}({', '.join(map(r_literal, value))})"
    return json.dumps(str(value), ensure_ascii=False)


class RProcess:
    def __init__(self, cleanup: ExitStack, ahead: Sequence[str] = ()) -> None:
        """Start R. A spare process loads the packages in `ahead` while it waits."""
        rscript = find_rscript()
        self.folder = Path(cleanup.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True)))
        self.line = 1  # of the statement that R began last
        self.answer: Callable[[Any], object] = lambda question: None  # for R code that calls ask_python()
        self._mark = secrets.token_hex(8)
        self._queue: list[str] = []
        self._has_started = False
        self._process = subprocess.Popen(
            [rscript, "--no-save", _HERE / "serve.R", _HERE, self.folder, self._mark, *ahead],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            bufsize=0,
            env={**os.environ, "LANGUAGE": "en", "R_ENABLE_JIT": "0", "TMPDIR": str(self.folder)},
        )
        cleanup.enter_context(self._process)
        self._watchdog = subprocess.Popen(
            [sys.executable, "-I", "-S", _HERE / "watchdog.py", str(self._process.pid), self.folder],
            stdin=subprocess.PIPE,
        )
        cleanup.callback(self._stop)

    def tell(self, function: str, **arguments: object) -> None:
        """Queue a call for the next `ask`, so that nobody waits for R before they must."""
        listed = ", ".join(f"{name} = {r_literal(value)}" for name, value in arguments.items())
        self._queue.append(f"{function}({listed})\n")

    def ask(self, function: str, **arguments: object) -> Any:
        self.tell(function, **arguments)
        while "question" in (reply := self._exchange()):
            self.tell("resume", answer=self.answer(reply["question"]))
        return reply

    def _exchange(self) -> Any:
        (self.folder / "request.R").write_bytes("".join(self._queue).encode())
        self._queue.clear()
        self.line = 1
        self._wait()
        return json.loads((self.folder / "reply.json").read_bytes().decode(errors="replace"), strict=False)

    def _wait(self) -> None:
        assert self._process.stdin and self._process.stdout
        with suppress(OSError):  # R has gone, and its last words say why
            self._process.stdin.write(b"\n")
        last_words: deque[str] = deque(maxlen=40)
        unfinished = b""
        while block := self._process.stdout.read(65536):
            *lines, unfinished = (unfinished[-1000:] + block).split(b"\n")
            for line in lines:
                text, marked, signal = line.decode(errors="replace").strip().partition(self._mark)
                self._has_started |= bool(marked)
                if signal == "done":
                    return
                if signal == "no-evaluate":
                    fix = 'Install it in R: install.packages("evaluate")'
                    raise ReportError("running R code needs R's package 'evaluate'", fix)
                if marked:
                    self.line = int(signal)
                    last_words.clear()
                elif text:
                    last_words.append(text)
        self._dismiss_watchdog()
        if self._process.wait() == 0:
            raise ReportError("R ended in the middle of the code, as quit() makes it do", NO_EXIT)
        said = "\n".join(list(last_words)[:3])
        if not self._has_started:
            fix = f"{said}\nR first runs the .Rprofile in the document's folder, or else the one in yours."
            raise ReportError("R failed as it started", fix.strip())
        raise ReportError(
            f"R crashed (exit status {self._process.returncode})",
            f"{said}\nRun the code in R itself to find the cause.".strip(),
        )

    def _dismiss_watchdog(self) -> None:
        """End the watchdog. This must precede waiting for R, whose process ID may then be reused."""
        self._watchdog.kill()
        self._watchdog.wait()
        assert self._watchdog.stdin
        self._watchdog.stdin.close()

    def _stop(self) -> None:
        """End R. An idle R closes the author's files and ends with its input; a busy one is killed."""
        self._dismiss_watchdog()
        with suppress(subprocess.TimeoutExpired, ValueError):
            self._process.communicate(timeout=1)
        self._process.kill()
