"""What each build read and wrote, so that the next can tell from hashes alone that it has nothing to do."""

import os
from collections.abc import Mapping, Set
from dataclasses import dataclass
from pathlib import Path

from reportgen.publish.cache.digests import Digests, Inputs, file_digest
from reportgen.publish.cache.store import Cache
from reportgen.publish.names import MANIFEST
from reportgen.publish.options import Options


@dataclass(frozen=True)
class PastBuild:
    inputs: Inputs
    outputs: Mapping[str, str]  # by name within the output folder
    complete: bool  # False when the author's own code ran, which may have read anything
    alone: bool = False  # a chapter built without its course; `outputs` may include the course's index
    site: str = ""  # for a chapter, the fingerprint of the course around it
    page: bytes = b""  # a chapter's Page, pickled apart so that loading this imports no renderer


class History:
    """The past builds with these options, judged against the files as they are now.

    A watcher gives the files `edited` since its last build: the author's own code then runs again only
    where one is an input. With `distrust`, as for a watcher's first build, no past build counts as fresh.
    """

    def __init__(
        self, options: Options, cache: Cache, installation: str, edited: Set[str] | None, distrust: bool
    ) -> None:
        self.options = options
        self.cache = cache
        self.installation = installation
        self.digests = Digests(options.folder)
        self._edited = edited
        self._distrust = distrust or options.force

    def fresh(self, path: Path, course: Path | None = None) -> PastBuild | None:
        """The last build, if building again could only give the files that are there."""
        built: PastBuild | None = None if self._distrust else self.cache.load(self._key(path, course))
        if not built or not self._intact(built) or not (self.options.folder / MANIFEST).is_file():
            return None
        untouched = self._edited is not None and self._edited.isdisjoint(built.inputs)
        return built if (built.complete or untouched) and self.digests.match(built.inputs) else None

    def keep(self, path: Path, built: PastBuild, course: Path | None = None) -> None:
        self.cache.store(self._key(path, course), built)

    def latest(self, path: Path, course: Path, *, written: bool) -> PastBuild | None:
        """Return a chapter's last build in any format.

        With `written`, its files must still be in the folder.
        """
        built: PastBuild | None = self.cache.load(self._latest_key(path, course, written))
        return built if built and (not written or self._intact(built)) else None

    def keep_latest(self, path: Path, built: PastBuild, course: Path) -> None:
        for written in {False, bool(built.outputs)}:
            self.cache.store(self._latest_key(path, course, written), built)

    def _latest_key(self, path: Path, course: Path, written: bool) -> object:
        places = [os.path.abspath(place) for place in (path, self.options.folder, course)]
        params = None if written else sorted(self.options.params.items())
        return "latest", self.installation, places, self.options.solutions, self.options.profiles, params

    def _intact(self, built: PastBuild) -> bool:
        return all(file_digest(self.options.folder / name) == seen for name, seen in built.outputs.items())

    def _key(self, path: Path, course: Path | None) -> object:
        options = self.options
        places = [os.path.abspath(place) for place in (path, options.folder, course) if place]
        # `-P data=` names a file in the current folder if there is one, else one beside the document.
        if os.path.exists(data := options.params.get("data", "")):
            places.append(os.path.abspath(data))
        asked = options.formats, sorted(options.params.items()), options.solutions, options.profiles
        return "build", self.installation, places, asked, options.formats_asked
