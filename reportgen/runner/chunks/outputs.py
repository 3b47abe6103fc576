"""Changes to a chunk's outputs that make the page, and the script, behave as under knitr."""

import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from reportgen.report import Code, Language, Output, Verbatim


def with_markdown_joined(outputs: list[Output]) -> list[Output]:
    """Join the Markdown of consecutive statements, which may together write one sentence, list or table."""
    if not any(isinstance(output, Verbatim) for output in outputs):
        return outputs
    joined: list[Output] = []
    for output in sorted(outputs, key=lambda output: not isinstance(output, Code)):
        before = joined[-1] if joined else None
        if isinstance(before, Verbatim) and isinstance(output, Verbatim) and output.markdown[:2] != "\n\n":
            joined[-1] = Verbatim(before.markdown + output.markdown)
        else:
            joined.append(output)
    return joined


def scripted_in(folder: Path, home: Path, outputs: list[Output]) -> Iterator[Output]:
    """Add lines to the script that go from `home` to the folder where the code ran, and back again."""
    codes = [output for output in outputs if isinstance(output, Code) and not folder.samefile(home)]
    for output in outputs:
        if isinstance(output, Code) and codes:
            there = _change_folder(output.language, home, folder) if output is codes[0] else ""
            back = _change_folder(output.language, folder, home) if output is codes[-1] else ""
            output = replace(output, script="\n".join(filter(None, [there, output.script, back])))
        yield output


def _change_folder(language: Language, start: Path, end: Path) -> str:
    path = Path(os.path.relpath(end, start) if end.drive == start.drive else end).as_posix()
    return f"setwd({path!r})" if language == "r" else f"import os\nos.chdir({path!r})"
