"""Where the bundled templates and example data are: inside the package in a wheel, beside it in a clone."""

from pathlib import Path

PACKAGE = Path(__file__).parent
_HOME = PACKAGE if (PACKAGE / "templates").is_dir() else PACKAGE.parent
TEMPLATES = _HOME / "templates"
EXAMPLE_DATA = _HOME / "data" / "mtcars.csv"
