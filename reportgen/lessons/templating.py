"""The Jinja environment of lessons, with delimiters that neither LaTeX nor Markdown uses."""

from functools import cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined, Template

from reportgen.document.catalog import SUFFIX, lesson_folders, split_front_matter
from reportgen.document.files import Files
from reportgen.lessons.filters import filters
from reportgen.report import Language


class _LessonLoader(FileSystemLoader):
    """Leaves out the front matter, and keeps the line numbers."""

    def get_source(self, environment: Environment, template: str) -> tuple[str, str, None]:  # type: ignore[override]
        paths = [Path(folder, template) for folder in self.searchpath]
        path = next((path for path in paths if path.is_file()), paths[0])
        return split_front_matter(Files().text(path))[1], str(path), None


@cache
def environment(folder: Path | None, language: Language) -> Environment:
    env = Environment(
        loader=_LessonLoader(lesson_folders(folder)),
        block_start_string="<%",
        block_end_string="%>",
        variable_start_string="<<",
        variable_end_string=">>",
        comment_start_string="<#",
        comment_end_string="#>",
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        extensions=["jinja2.ext.do"],
    )
    env.filters.update(filters(language))
    return env


def lesson_template(name: str, folder: Path | None, language: Language) -> Template:
    return environment(folder, language).get_template(name + SUFFIX)
