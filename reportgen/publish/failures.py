"""Turns any exception into an error that a user can read."""

import errno
import os

from reportgen.errors import Location, ReportError, ReportErrors


def debugging() -> bool:
    return bool(os.environ.get("REPORTGEN_DEBUG"))


def explained(error: BaseException, where: Location | None = None) -> ReportError:
    """`error` as a ReportError, placed at `where` unless it has a place of its own."""
    if isinstance(error, ReportError):
        for fault in [error, *(error.errors if isinstance(error, ReportErrors) else [])]:
            fault.where = fault.where or where
        return error
    if isinstance(error, MemoryError):
        return ReportError("there is not enough memory", "Use fewer rows, or a smaller model.", where)
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EFBIG):
        return ReportError(f"cannot write a temporary file: {error.strerror}", "Free some disk space.", where)
    fix = "This is a fault in reportgen. Set REPORTGEN_DEBUG=1 to see the details, and please report it."
    if debugging():
        import traceback

        fix = "".join(traceback.format_exception(error))
    return ReportError(f"unexpected {type(error).__name__}: {str(error)[:300]}", fix, where)
