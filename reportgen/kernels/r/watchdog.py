"""Run as `watchdog.py PID FOLDER`: when the process that started us dies, end R and remove its files.

R cannot notice that itself while it is in an endless loop.
"""

import os
import signal
import sys

if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    sys.stdin.read()  # returns when the other end of the pipe is closed

    import shutil
    import subprocess
    from contextlib import suppress

    if sys.platform == "win32":  # where Rscript runs R as a child
        subprocess.run(["taskkill", "/F", "/T", "/PID", sys.argv[1]], capture_output=True, check=False)
    else:
        with suppress(ProcessLookupError):
            os.kill(int(sys.argv[1]), signal.SIGKILL)
    shutil.rmtree(sys.argv[2], ignore_errors=True)
