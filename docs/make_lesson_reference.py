"""Writes the list of lessons in lessons.md from their own files. A test fails when it is out of date."""

from pathlib import Path

from reportgen.document import lesson_catalog
from reportgen.document.catalog import Lesson, Option

PAGE = Path(__file__).with_name("lessons.md")
MARK = "<!-- The rest is written by make_lesson_reference.py. -->\n"


def describe(name: str, option: Option) -> str:
    choices = f" One of {', '.join(map(str, option.choices))}." if option.choices else ""
    default = "" if option.default is None else f" Default {str(option.default).lower()}."
    return f"- Option `{name}`: {option.description}{choices}{default}\n"


def models(lesson: Lesson) -> str:
    if lesson.model == "none" and lesson.tests:
        return f"It shows a hypothesis with [`test: {lesson.tests[0]}`](spec.md#tests-without-a-model)."
    if lesson.model != "required":
        return "It needs no model."
    if lesson.families == ["gaussian"]:
        kinds = "linear models"
    elif len(lesson.families) < 5:
        kinds = f"{' and '.join(lesson.families)} models"
    else:
        kinds = "models of any family" if "gaussian" in lesson.families else "generalized models"
    extras = [f"`{key}`" if key == "vcov" else key for key in lesson.supports if key != "links"]
    return f"It is for {kinds}{', also with ' * bool(extras)}{' or '.join(extras)}."


def section(lesson: Lesson) -> str:
    parts = (f"`{part.name}`" + f" ({part.kind})" * (part.kind != part.name) for part in lesson.parts)
    options = "".join(describe(name, option) for name, option in lesson.options.items() if name != "model")
    example = f"[Example](../tests/lessons/snapshots/{lesson.name}.md)."
    about = f"{lesson.summary} {models(lesson)} {example}"
    return f"\n### `{lesson.name}`\n\n{about}\n\n- Parts: {', '.join(parts)}.\n{options}"


def reference() -> str:
    introduction = PAGE.read_text(encoding="utf-8").partition(MARK)[0]
    return introduction + MARK + "".join(section(each) for each in lesson_catalog().values())


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
