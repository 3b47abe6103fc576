"""Building documents into a folder: workers, the cache, courses, variants and the preview server."""

import json
import os
from collections.abc import Iterable, Mapping
from pathlib import Path

from reportgen.errors import Faults


def build(
    *files: str | os.PathLike[str],
    output: str | os.PathLike[str] | None = None,
    to: str | Iterable[str] | None = None,
    params: Mapping[str, object] | None = None,
    solutions: bool = False,
    force: bool = False,
    profile: str | Iterable[str] = (),
) -> list[Path]:
    """Do what `reportgen build` does, and return the files that were written or were up to date.

    Every document is tried; the faults of those that failed are then raised as one ReportError.
    """
    from reportgen.publish.builder import Builder
    from reportgen.publish.console import Console
    from reportgen.publish.interactive import kept_standby
    from reportgen.publish.options import Options, formats_in, output_folder, profiles_in

    typed = {name: _as_typed(value) for name, value in (params or {}).items()}
    formats = formats_in(["html"] if to is None else [to] if isinstance(to, str) else to)
    profiles = profiles_in([profile] if isinstance(profile, str) else profile)
    folder = output_folder(output, solutions, profiles)
    options = Options(folder, formats, typed, solutions, force, profiles, formats_asked=to is not None)
    with kept_standby() as standby, Builder(options, Console(show_errors=False), standby) as builder:
        result = builder.build([Path(file) for file in files])
    faults = Faults()
    for error in result.errors.values():
        faults.add(error)
    faults.raise_any()
    return result.files


def _as_typed(value: object) -> str:
    """Spell a parameter's value as it would be typed after `-P name=`."""
    if hasattr(value, "tolist"):  # numpy's scalars and arrays
        value = value.tolist()
    if value is None or isinstance(value, bool | list | tuple | dict):
        return json.dumps(value, default=str, ensure_ascii=False)
    return str(value)
