"""Writes lessons.md from the front matter of the built-in lessons. A test fails when it is out of date."""

from pathlib import Path

from reportgen.document import lesson_catalog
from reportgen.document.catalog import Lesson, Option

INTRODUCTION = """\
# Lessons

<!-- Written by make_lesson_reference.py from the templates' front matter. -->

Each lesson runs with nothing but its name, in Python or R. It takes the first model, and the first hypothesis
or term, that suits it; `model:` names another. `solution: true` keeps it for the key.
`reportgen lessons NAME` prints the same details.

| Lesson | Shows | Options |
|---|---|---|
"""


def describe(name: str, option: Option) -> str:
    choices = f" One of {', '.join(map(str, option.choices))}." if option.choices else ""
    default = "" if option.default is None else f" Default {str(option.default).lower()}."
    return f"`{name}`: {option.description}{choices}{default}"


def row(lesson: Lesson) -> str:
    families = {1: "", 2: " For binomial and Poisson models.", 3: " For any family."}[len(lesson.families)]
    options = (describe(name, option) for name, option in lesson.options.items() if name != "model")
    return f"| `{lesson.name}` | {lesson.summary}{families} | {'<br>'.join(options)} |\n"


def reference() -> str:
    return INTRODUCTION + "".join(map(row, lesson_catalog().values()))


if __name__ == "__main__":
    Path(__file__).with_name("lessons.md").write_text(reference(), encoding="utf-8")
