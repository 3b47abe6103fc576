"""A Python kernel gives the same records in a new process and after others have loaded every library."""

import subprocess
import sys

PROGRAM = """
import sys
from reportgen.errors import Location
from reportgen.kernels import start

def document():
    with start("python", seed=1, digits=7) as kernel:
        def run(code, **options):
            return kernel.run(code, Location("doc.md"), **options)

        return [
            run("import numpy as np\\nprint(np.array([1 / 3]))", digits=2),
            run("print(np.array([1 / 3]))"),
            run("import pandas as pd\\npd.set_option('display.precision', 1)", digits=3),
            run("pd.DataFrame({'dtype': [1 / 3, 2], 'ndim': [3, 4]})"),
            run("def unused():\\n    import scipy\\nunused.__code__.co_filename"),
            run("import library\\nlibrary.default_rng().random()"),
            kernel.versions(),
            run("from scipy import stats; np.random.default_rng().random()"),
            kernel.preamble,
        ]

sys.path.append(sys.argv[1])
first = document()
import matplotlib.pyplot, scipy
for before, after in zip(first, document()):
    assert before == after, (before, after)
"""


def test_nothing_depends_on_what_an_earlier_document_imported(tmp_path):
    (tmp_path / "site").mkdir()
    (tmp_path / "site" / "library.py").write_text("from numpy.random import default_rng")
    command = [sys.executable, "-c", PROGRAM, tmp_path / "site"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
