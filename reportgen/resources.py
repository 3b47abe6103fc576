"""Where our files are. Templates and example data are inside the package in a wheel, beside it in a clone."""

import os
from pathlib import Path

PACKAGE = Path(__file__).parent
_HOME = PACKAGE if (PACKAGE / "templates").is_dir() else PACKAGE.parent
TEMPLATES = _HOME / "templates"
EXAMPLE_DATA = _HOME / "data" / "mtcars.csv"


def cache_folder() -> Path:
    if not (folder := os.environ.get("REPORTGEN_CACHE")):
        from platformdirs import user_cache_dir

        folder = user_cache_dir("reportgen", appauthor=False)
    return Path(folder).absolute()
