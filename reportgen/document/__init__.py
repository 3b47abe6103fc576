"""Reads YAML and Markdown into a Document. Nothing here loads a numerical library."""

from typing import Any

from reportgen.document.assembly import assemble
from reportgen.document.catalog import lesson_catalog
from reportgen.document.course import Course, CourseSettings, read_course
from reportgen.document.model import Document, Run
from reportgen.document.reader import read

__all__ = [
    "Course",
    "Document",
    "Run",
    "assemble",
    "lesson_catalog",
    "read",
    "read_course",
    "schema",
]

_JSON_TYPES = {"text": ["string", "number"], "list": ["array", "string"], "mapping": "object"}


def schema() -> dict[str, Any]:
    """The JSON Schema of specs and courses, with the built-in lessons and their options."""
    whole: dict[str, Any] = CourseSettings.model_json_schema() | {"title": "reportgen spec"}
    section, lessons = whole["$defs"]["Section"], lesson_catalog()
    section["properties"]["lesson"] = {"anyOf": [{"enum": list(lessons)}, {"type": "string"}]}
    section["allOf"] = [
        {
            "if": {"properties": {"lesson": {"const": lesson.name}}, "required": ["lesson"]},
            "then": {
                "properties": {
                    name: {
                        "description": option.description,
                        "type": _JSON_TYPES.get(option.type, option.type),
                    }
                    for name, option in lesson.options.items()
                }
            },
        }
        for lesson in lessons.values()
    ]
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **whole}
