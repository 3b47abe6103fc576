"""Where files are. Templates and example data are inside the package in a wheel, and beside it in a clone."""

import os
from pathlib import Path

PACKAGE = Path(__file__).parent
_HOME = PACKAGE if (PACKAGE / "templates").is_dir() else PACKAGE.parent
TEMPLATES = _HOME / "templates"
EXAMPLE_DATA = _HOME / "data" / "mtcars.csv"
# The files that R runs as it starts. Each variable can name another file to stand in.
R_START_UP = {".Rprofile": "R_PROFILE_USER", ".Renviron": "R_ENVIRON_USER"}


def cache_folder() -> Path:
    if not (folder := os.environ.get("REPORTGEN_CACHE")):
        from platformdirs import user_cache_dir

        folder = user_cache_dir("reportgen", appauthor=False)
    return Path(folder).absolute()
