"""Validates against the schema, and says what is wrong in the user's terms."""

from collections.abc import Iterator, Mapping
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ValidationError

from reportgen.document.yaml_text import KeyLocations, KeyPath
from reportgen.errors import ReportError, ReportErrors, suggest

Schema = TypeVar("Schema", bound=BaseModel)

_EXAMPLES = {
    "models": "{main: y ~ x}",
    "hypotheses": "{slope: x = 0}",
    "datasets": "{cars: cars.csv}",
    "params": "{year: 2024}",
    "derive": "{bmi: weight / height^2}",
    "labels": "{wt: weight}",
    "variants": "{count: 30}",
    "notation": "{residual-ss: SSE}",
    "lessons": "{add: [derivation]}",
}
_EXPECTED = {
    "string_type": "text",
    "bool_type": "true or false",
    "bool_parsing": "true or false",
    "int_type": "a whole number",
    "int_parsing": "a whole number",
    "int_from_float": "a whole number",
    "float_type": "a number",
    "float_parsing": "a number",
    "dict_type": "lines of the form `name: value`",
    "model_type": "lines of the form `key: value`",
    "list_type": "a list, each item on a line that starts with `- `",
}


def validate(schema: type[Schema], value: Mapping[str, Any], places: KeyLocations) -> Schema:
    try:
        return schema.model_validate(value)
    except ValidationError as caught:
        errors = caught.errors()
        # A misspelt key is usually also the missing one.
        misspelt = {error["loc"][:-1] for error in errors if error["type"] == "extra_forbidden"}
        errors = [e for e in errors if e["type"] != "missing" or e["loc"][:-1] not in misspelt]
        raise ReportErrors([_explain(schema, error, places) for error in errors]) from None


def keys_of(schema: type[BaseModel]) -> list[str]:
    return [field.alias or name for name, field in schema.model_fields.items()]


def _explain(schema: type[BaseModel], error: Any, places: KeyLocations) -> ReportError:
    path, kind, given = error["loc"], error["type"], error["input"]
    where = places.of(*path)
    key = next((part for part in reversed(path) if isinstance(part, str)), "")
    parent = _schema_at(schema, path[:-1])
    if kind == "extra_forbidden":
        return ReportError(f"unknown key '{key}'", suggest(key, keys_of(parent), "keys"), where)
    if kind == "missing":
        return ReportError(f"the key '{key}' is missing", f"Add a line `{key}: …`.", where)
    if kind == "value_error":
        return ReportError(f"in '{key}', {error['ctx']['error']}", "", where)
    if given is None:
        return ReportError(f"'{key}' has no value", "Give it one, or remove the line.", where)
    quoted = f"'{given}'" if isinstance(given, str | int | float) else "this"
    if kind == "literal_error":
        choices = error["ctx"]["expected"].replace("True", "true").replace("False", "false")
        return ReportError(f"'{key}' cannot be {quoted}", f"Write {choices}.", where)
    if kind in ("dict_type", "model_type") and key in _EXAMPLES and path[-1] == key:
        fix = f"Write it as in `{key}: {_EXAMPLES[key]}`."
        if key == "lessons":
            fix += " To choose the lessons themselves, list them under `sections`."
        return ReportError(f"'{key}' should be {_EXPECTED[kind]}, not {quoted}", fix, where)
    if kind in _EXPECTED:
        misread = kind == "string_type" and isinstance(given, dict | list)
        fix = "If it starts with a bracket or has a colon in it, put it in 'single quotes'." * misread
        return ReportError(f"'{key}' should be {_EXPECTED[kind]}, not {quoted}", fix, where)
    field = parent.model_fields.get(key.replace("-", "_"))
    fix = str(field.description if field and kind == "string_pattern_mismatch" else error["msg"])
    return ReportError(f"'{key}' cannot be {quoted}", f"{fix.replace('Input', 'It').rstrip('.')}.", where)


def _schema_at(schema: type[BaseModel], path: KeyPath) -> type[BaseModel]:
    """The schema of the mapping at `path`. Names that the user chose, and list positions, are passed over."""
    parts = iter(path)
    for part in parts:
        field = schema.model_fields.get(str(part).replace("-", "_"))
        if field and (inner := next(_schemas_in(field.annotation), None)):
            schema = inner
            if getattr(field.annotation, "__origin__", None) in (dict, list):
                next(parts, None)
    return schema


def _schemas_in(annotation: Any) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for argument in get_args(annotation):
        yield from _schemas_in(argument)
