"""Choose the reader for a source, by its first bytes and then by its name."""

import re
from pathlib import PurePath

from reportgen.errors import ReportError
from reportgen.tables.layout.splitting import FileRow
from reportgen.tables.script import TableScript
from reportgen.tables.sources.files import SourceFile
from reportgen.tables.sources.packages import read_labelled, read_r_file
from reportgen.tables.sources.workbook import chosen_sheet, read_workbook, text_rows
from reportgen.tables.spec import DataSpec
from reportgen.tables.text.file import open_text, readable
from reportgen.tables.text.reading import read_delimited

_WORKBOOKS = (b"PK\3\4", b"\xd0\xcf\x11\xe0")
# The keys that some formats take and others do not.
_KEYS = {
    "a text file": {"sep", "decimal", "encoding", "skip", "columns"},
    "a workbook": {"sheet", "decimal", "skip", "columns"},
    "an RData file": {"object", "encoding"},
    "an rds file": {"encoding"},
    "an SPSS, Stata or SAS file": {"encoding"},
}


def read_source(script: TableScript, source: SourceFile, spec: DataSpec) -> None:
    start, suffix = source.start, PurePath(source.file.name).suffix.lower()
    if re.match(rb"RD[XAB]\d\n", start):
        check_keys(spec, "an RData file")
        read_r_file(script, spec, single=False)
    elif re.match(rb"X\n\0\0\0|[AB]\n[23]", start) and (suffix == ".rds" or b"\0" in start):
        check_keys(spec, "an rds file")
        read_r_file(script, spec, single=True)
    elif re.match(rb"\$FL[23]", start) or (suffix in (".dta", ".sas7bdat") and b"\0" in start):
        check_keys(spec, "an SPSS, Stata or SAS file")
        read_labelled(script, spec, "sav" if start.startswith(b"$FL") else suffix[1:])
    elif start.startswith(b"PK\3\4") and suffix == ".zip":
        raise ReportError(f"{source.shown_as} is a zip archive", "Unpack it, and name the file inside.")
    elif start.startswith(_WORKBOOKS):
        check_keys(spec, "a workbook")
        read_workbook(script, source, spec)
    else:
        check_keys(spec, "a text file")
        read_delimited(script, source, spec)


def rows_of(source: SourceFile) -> list[FileRow]:
    """The cells of a text file or a workbook, as text."""
    if source.start.startswith(_WORKBOOKS):
        return text_rows(chosen_sheet(source, DataSpec()).grid)
    with readable(source, DataSpec()):
        return list(open_text(source, DataSpec()).rows())


def check_keys(spec: DataSpec, kind: str) -> None:
    """Refuse a key that would be ignored for this kind of source."""
    for key in sorted(set().union(*_KEYS.values()) - _KEYS.get(kind, set())):
        if getattr(spec, key) is not None:
            with spec.at(key):
                raise ReportError(f"`{key}` does not apply to {kind}", "Remove it.")
    with spec.at("decimal"):
        if spec.decimal not in (None, ".", ","):
            raise ReportError(f"`decimal` cannot be '{spec.decimal}'", 'It is "." or ",".')
    with spec.at("skip"):
        if (spec.skip or 0) < 0:
            raise ReportError("`skip` cannot be negative", "It is the number of lines above the header.")
