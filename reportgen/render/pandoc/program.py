"""Finding pandoc and running it."""

import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from reportgen.errors import ReportError
from reportgen.system import how_to_install

_OLDEST = (2, 17)
_LONGEST = 180  # seconds


def find_pandoc(needed_for: str) -> str:
    """Find a recent pandoc: the one on the PATH, or else the one that pypandoc-binary installs."""
    if found := next(filter(_is_recent, _installed()), None):
        return found
    oldest = ".".join(map(str, _OLDEST))
    raise ReportError(
        f"pandoc {oldest} or later is needed for {needed_for}, and none was found",
        how_to_install("pypandoc-binary resvg-py"),
    )


def _installed() -> Iterator[str]:
    if found := shutil.which("pandoc"):
        yield os.path.abspath(found)
    package = find_spec("pypandoc")
    if (
        package
        and package.origin
        and (found := shutil.which("pandoc", path=Path(package.origin).parent / "files"))
    ):
        yield found


@cache
def _is_recent(program: str) -> bool:
    try:
        version = re.search(rb"(\d+)\.(\d+)", pandoc(program, ["--version"], ""))
    except ReportError:
        return False
    return bool(version and (int(version[1]), int(version[2])) >= _OLDEST)


def pandoc(
    program: str, arguments: Sequence[str], text: str, files: Mapping[str, bytes] | None = None
) -> bytes:
    """Run pandoc on the text, in a folder that holds only these files, and return its output."""
    with tempfile.TemporaryDirectory(prefix="reportgen-") as folder:
        for name, content in (files or {}).items():
            Path(folder, name).write_bytes(content)
        try:
            done = subprocess.run(
                [program, "--data-dir=.", *arguments],
                input=text.encode(),
                capture_output=True,
                cwd=folder,
                env=os.environ | {"SOURCE_DATE_EPOCH": "315532800"},  # 1980, the first date of a zip file
                timeout=_LONGEST,
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            raise ReportError(f"pandoc did not finish: {error}") from None
    if done.returncode:
        raise ReportError(" ".join(done.stderr.decode(errors="replace").split())[:400] or "pandoc failed")
    return done.stdout
