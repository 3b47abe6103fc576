"""The `reportgen` command. It imports next to nothing until it knows that no resident process will build."""

import gc
import signal
import sys

from reportgen.cli import handover


def main() -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    gc.set_threshold(100_000)  # imports make much that lives for ever, and no garbage
    arguments = sys.argv[1:]
    status = handover.build(arguments) if handover.is_wanted(arguments) else None
    if status is None:
        from reportgen.cli.commands import run

        status = run()
    gc.freeze()  # spares the interpreter a last search of everything we imported
    sys.exit(status)
