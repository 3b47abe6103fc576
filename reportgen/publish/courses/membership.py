"""Finding the course that a document is a chapter of."""

import os
from contextlib import suppress
from pathlib import Path

from reportgen.document import Course, read_course
from reportgen.errors import ReportError
from reportgen.publish.names import COURSE_FILES, is_same_path
from reportgen.publish.options import Options
from reportgen.publish.output.manifest import Manifest


class Membership:
    def __init__(self, options: Options) -> None:
        self._manifest = Manifest.read(options.folder) or Manifest(options.folder, {})
        self._profiles = options.profiles
        self._courses: dict[Path, Course] = {}

    def candidates(self, document: Path) -> list[Path]:
        """List the output folder's course, then the course files above the document and in this folder."""
        published = self._manifest.course(document)
        folders = dict.fromkeys([*Path(os.path.abspath(document)).parents, Path.cwd()])
        return [*filter(None, [published]), *(folder / name for folder in folders for name in COURSE_FILES)]

    def course_of(self, document: Path) -> Course | None:
        for path in filter(os.path.isfile, self.candidates(document)):
            try:
                course = self._courses[path] = self._courses.get(path) or read_course(path, self._profiles)
            except ReportError:
                # Without its course's keys, a chapter could show what they hide.
                if _mentions(path, document.name):
                    raise
                continue
            if any(is_same_path(document, page.path) for page in course.pages):
                return course
        return None


def _mentions(path: Path, name: str) -> bool:
    with suppress(OSError):
        return name.encode() in path.read_bytes()
    return False
