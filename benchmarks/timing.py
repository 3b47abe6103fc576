"""Timing commands, and a running `reportgen serve`, in a scratch folder."""

import os
import shlex
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

REPORTGEN = [sys.executable, "-m", "reportgen"]
RUNNING = b"reportgen-running"  # marks a preview whose results are still to come
PAUSE = 0.5  # seconds between builds, which is less than any edit takes


class Missing(Exception):
    """A peer that is not installed."""


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float = 0  # the peak of the largest single process


class Bench:
    def __init__(self, folder: Path, repeats: int, peers: Path | None) -> None:
        self.folder = folder
        self.repeats = repeats
        self._env = dict(os.environ, REPORTGEN_CACHE=str(folder / "cache"), REPORTGEN_RESIDENT="0")
        self._env.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package has its bytecode
        self._peer_env = _activated(peers, self._env) if peers else self._env

    def reportgen(
        self,
        *arguments: str,
        before: Callable[[], None] | None = None,
        once: bool = False,
        resident: bool = False,
    ) -> Cost:
        """With `resident`, as at a terminal. The memory is then only that of the command itself."""
        env = self._env | {"REPORTGEN_RESIDENT": str(int(resident))}
        try:
            return self._median([*REPORTGEN, "build", *arguments], env, before, once)
        finally:
            subprocess.run([*REPORTGEN, "stop"], env=env, capture_output=True, check=True)

    def from_python(self, file: str, before: Callable[[], None], **options: object) -> Cost:
        """`reportgen.build`, called again and again in one process, as in a notebook."""
        code = f"""
import sys, time, reportgen
for _ in sys.stdin:
    start = time.perf_counter()
    reportgen.build({file!r}, **{options!r})
    print("took", time.perf_counter() - start, flush=True)
"""
        env, pipe, seconds = self._env | {"REPORTGEN_RESIDENT": "1"}, subprocess.PIPE, []
        with subprocess.Popen(
            [sys.executable, "-c", code], cwd=self.folder, env=env, stdin=pipe, stdout=pipe, text=True
        ) as python:
            assert python.stdin and python.stdout
            for _ in range(self.repeats + 1):
                time.sleep(PAUSE)
                before()
                print(file=python.stdin, flush=True)
                seconds.append(float(next(line for line in python.stdout if line.startswith("took "))[5:]))
        return Cost(statistics.median(seconds[1:]))

    def r(
        self, package: str, code: str, *, before: Callable[[], None] | None = None, once: bool = False
    ) -> Cost:
        command = [self._peer("Rscript"), "-e"]
        if subprocess.run(
            [*command, f"library({package})"], env=self._peer_env, capture_output=True
        ).returncode:
            raise Missing(package)
        return self._median([*command, code], self._peer_env, before, once)

    def quarto(self, file: str) -> Cost:
        # Without the flag, Quarto keeps a Python kernel alive after the first run.
        return self._median(
            [self._peer("quarto"), "render", file, "--no-execute-daemon"], self._peer_env, None, False
        )

    def forget(self) -> None:
        shutil.rmtree(self.folder / "cache", ignore_errors=True)

    @contextmanager
    def serving(
        self, file: str, *options: str, drafts: bool = False
    ) -> Iterator[Callable[[Callable[[], None]], Cost]]:
        """A function that times an edit, from the save until the server gives another page.

        A page whose results are still to come counts only with `drafts`.
        """
        command = [*REPORTGEN, "serve", file, *options, "--port", "0"]
        fetch = build_opener(ProxyHandler({})).open
        with subprocess.Popen(
            command, cwd=self.folder, env=self._env, stdout=subprocess.PIPE, text=True
        ) as server:
            assert server.stdout
            url = next(line for line in server.stdout if line.startswith("Serving")).split()[1]
            news = url.rpartition("/")[0] + "/.reportgen/next-build?after="

            def once(edit: Callable[[], None]) -> float:
                time.sleep(PAUSE)
                while RUNNING in fetch(url).read():
                    time.sleep(PAUSE)
                build = fetch(news).read().decode()
                edit()
                start = time.perf_counter()
                page = RUNNING
                while RUNNING in page:
                    build = fetch(news + build).read().decode()
                    page = fetch(url).read()
                    if drafts:
                        break
                if b"reportgen-error" in page:
                    raise RuntimeError(f"{file} failed to build")
                return time.perf_counter() - start

            try:
                yield lambda edit: Cost(statistics.median([once(edit) for _ in range(self.repeats + 1)][1:]))
            finally:
                server.terminate()

    def _peer(self, name: str) -> str:
        if found := shutil.which(name, path=self._peer_env["PATH"]):
            return found
        raise Missing(name)

    def _median(
        self, command: Sequence[str], env: dict[str, str], before: Callable[[], None] | None, once: bool
    ) -> Cost:
        """Of the runs after one that warms the system's caches; a long job runs `once`."""
        costs = []
        for _ in range(1 if once else self.repeats + 1):
            time.sleep(PAUSE)
            if before:
                before()
            costs.append(self._run(command, env))
        costs = costs[1:] or costs
        return Cost(statistics.median(cost.seconds for cost in costs), max(cost.megabytes for cost in costs))

    def _run(self, command: Sequence[str], env: dict[str, str]) -> Cost:
        with tempfile.TemporaryFile("w+") as log:
            start = time.perf_counter()
            process = subprocess.Popen(command, cwd=self.folder, env=env, stdout=log, stderr=log)
            _, status, usage = os.wait4(process.pid, 0)
            seconds = time.perf_counter() - start
            process.returncode = status
            if status:
                log.seek(0)
                raise RuntimeError(f"{shlex.join(command)} failed:\n{log.read()[-2000:]}")
        return Cost(seconds, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10))


def _activated(programs: Path, env: dict[str, str]) -> dict[str, str]:
    """`env` with the peers' folder first on PATH and, if it is a conda environment's, that activated."""
    env = dict(env, PATH=f"{programs}{os.pathsep}{env['PATH']}", CONDA_PREFIX=str(programs.parent))
    scripts = sorted(programs.parent.glob("etc/conda/activate.d/*.sh"))
    commands = [*(f"source {shlex.quote(str(script))} >/dev/null" for script in scripts), "env -0"]
    listing = subprocess.check_output(["bash", "-c", "; ".join(commands)], env=env, text=True)
    return dict(pair.split("=", 1) for pair in listing.split("\0") if pair)
