"""Writes a page for each lesson into lessons/, from its spec in the gallery, and their list into lessons.md.

Give it the names of lessons to write only their pages. A test fails when a page or the list is out of date.
"""

import re
import sys
from itertools import groupby
from pathlib import Path

from reportgen import document, runner
from reportgen.document.catalog import Lesson
from reportgen.document.course import read_course
from reportgen.render import render

DOCS = Path(__file__).parent
GALLERY = DOCS.parent / "specs/gallery"
LESSONS = document.lesson_catalog()
LIST_MARK = "<!-- make_lesson_reference.py writes the rest. -->\n"

PAGE = """\
<!-- make_lesson_reference.py writes this page. -->
# The lesson `{lesson.name}`

{lesson.summary} {suits}

Its [parts](../lessons.md#parts), with their kinds, are {parts}.
{options}
## Example

[This spec](../../specs/gallery/{lesson.name}.yaml) gives the text below.
The [gallery](../lessons.md#the-gallery) also has the plots, the folded set-up, the derivations
and the exercises.

```yaml
{spec}```

---

{output}
"""


def suits(lesson: Lesson) -> str:
    if lesson.model == "none" and lesson.tests:
        return f"It shows a hypothesis with [`test: {lesson.tests[0]}`](../spec.md#tests-without-a-model)."
    if lesson.model != "required":
        return "It needs no model."
    if lesson.families == ["gaussian"]:
        kinds = "linear models"
    elif len(lesson.families) < 5:
        kinds = f"{', '.join(lesson.families[:-1])} and {lesson.families[-1]} models"
    else:
        kinds = "models of any family" if "gaussian" in lesson.families else "generalized models"
    extras = [f"`{key}`" if key == "vcov" else key for key in lesson.supports if key != "links"]
    return f"It is for {kinds}{', also with ' * bool(extras)}{' or '.join(extras)}."


def options_table(lesson: Lesson) -> str:
    rows = ""
    for name, option in lesson.options.items():
        choices = f" It is one of {', '.join(map(str, option.choices))}." if option.choices else ""
        default = "" if option.default is None else f" The default is {str(option.default).lower()}."
        if name != "model":
            rows += f"| `{name}` | {option.description}{choices}{default} |\n"
    return rows and f"\n| Option | Meaning |\n|---|---|\n{rows}"


def output_of(spec: Path) -> str:
    """The lesson's Markdown. Plots are only described, since their bytes change with matplotlib's version."""
    source = document.read(spec, {})
    report = document.assemble(source, runner.run(source))
    text = b"".join(render(report, "md", "page").values()).decode()
    text = re.sub(r"(?s)\A.*?\n## .*?\n|<(details|sub)>.*?</\1>\n+|\n---\n.*", "", text)
    return re.sub(r"(?m)^!\[(.*)\]\[image-\d+\]$", r"> Plot: \1", text).strip()


def lesson_page(name: str) -> str:
    lesson, spec = LESSONS[name], GALLERY / f"{name}.yaml"
    parts = (f"`{part.name}`" + f" ({part.kind})" * (part.kind != part.name) for part in lesson.parts)
    return PAGE.format(
        lesson=lesson,
        suits=suits(lesson),
        parts=", ".join(parts),
        options=options_table(lesson),
        spec=spec.read_text(encoding="utf-8"),
        output=output_of(spec),
    )


def page_with_list() -> str:
    text = (DOCS / "lessons.md").read_text(encoding="utf-8").partition(LIST_MARK)[0] + LIST_MARK
    for subject, pages in groupby(read_course(GALLERY / "course.yaml").pages, lambda page: page.part):
        text += f"\n### {subject}\n\n| Lesson | What it shows |\n|---|---|\n"
        for name in (page.name for page in pages):
            text += f"| [`{name}`](lessons/{name}.md) | {LESSONS[name].summary} |\n"
    return text


if __name__ == "__main__":
    (DOCS / "lessons.md").write_text(page_with_list(), encoding="utf-8")
    for name in sys.argv[1:] or LESSONS:
        (DOCS / f"lessons/{name}.md").write_text(lesson_page(name), encoding="utf-8")
