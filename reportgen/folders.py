"""Which entries of a project's folder can hold its documents. The cache needs this without a parser."""

import hashlib
import os
import re
from pathlib import Path

# FOLDER/* stands among a build's inputs for the list of the folder's documents.
LISTING = "*"

_DOCUMENTS = (".qmd", ".rmd", ".md", ".ipynb")
_NOT_SOURCES = re.compile(r"build(-.*)?|renv|packrat|rsconnect|node_modules|site_libs|.*_(files|cache)")
_MARKS_OF_NO_SOURCE = (".reportgen-files", "pyvenv.cfg", "conda-meta")


def source_entries(folder: Path) -> list[str]:
    """List a folder's documents, and its subfolders with a slash after them.

    Names that start with `_` or `.` are left out.
    """
    try:
        entries = [entry for entry in os.scandir(folder) if entry.name[0] not in "._"]
    except OSError:
        return []
    return sorted(
        [entry.name for entry in entries if entry.name.lower().endswith(_DOCUMENTS) and entry.is_file()]
        + [f"{entry.name}/" for entry in entries if _may_hold_sources(entry)]
    )


def listing_digest(folder: Path) -> str:
    return hashlib.sha256(ascii(source_entries(folder)).encode()).hexdigest()


def _may_hold_sources(entry: os.DirEntry[str]) -> bool:
    if not entry.is_dir(follow_symlinks=False) or _NOT_SOURCES.fullmatch(entry.name):
        return False
    return not any(os.path.exists(os.path.join(entry.path, mark)) for mark in _MARKS_OF_NO_SOURCE)
