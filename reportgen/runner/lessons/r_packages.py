"""Whether R has a package. The answer is an input of the page, which must change when one is installed."""

from pathlib import Path

from reportgen.document.files import Files
from reportgen.errors import Location
from reportgen.kernels import Kernel

# .libPaths() leaves out a folder that does not exist yet, as the user's own may not.
_LIBRARIES = """paste(normalizePath(c(
  .libPaths(), unlist(strsplit(Sys.getenv(c("R_LIBS", "R_LIBS_USER", "R_LIBS_SITE")), .Platform$path.sep))
), mustWork = FALSE), collapse = "\\n")"""


class RPackages:
    def __init__(self) -> None:
        self.files = Files()  # each DESCRIPTION that was looked for
        self._known: dict[str, bool] = {}

    def has(self, package: str, kernel: Kernel, where: Location) -> bool:
        if package not in self._known:
            libraries = str(kernel.value(_LIBRARIES, where)).splitlines()
            places = [Path(library, package, "DESCRIPTION").absolute() for library in libraries]
            for place in filter(self.files.exists, places):
                self.files.content(place)
            found = kernel.value(f'nzchar(system.file(package = "{package}"))', where)
            self._known[package] = bool(found)
        return self._known[package]
