"""The base class and the kinds of value that the schema is made of."""

from collections.abc import Callable
from typing import Annotated, Any, Literal, TypeAlias

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from reportgen.document.yaml_text import typed


class Keys(BaseModel):
    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        defer_build=True,
        alias_generator=lambda name: name.replace("_", "-"),
    )


def described(description: str, default: Any = None, **limits: Any) -> Any:
    return Field(default, description=description, **limits)


def short_for(key: str, also: Any) -> BeforeValidator:
    """Lets a bare value stand for the mapping `{key: value}`."""
    return BeforeValidator(lambda v: v if isinstance(v, dict) else {key: v}, json_schema_input_type=also)


def converted(convert: Callable[[Any], Any], accepted: Any) -> BeforeValidator:
    return BeforeValidator(convert, json_schema_input_type=accepted)


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _lower(value: Any) -> Any:
    return value.lower().replace("two.sided", "two-sided") if isinstance(value, str) else value


ANY_CASE = BeforeValidator(_lower)
TextValue: TypeAlias = Annotated[str, converted(lambda value: value, str | float)]
TextList: TypeAlias = Annotated[list[str], converted(as_list, str | list[str | float])]
Alpha: TypeAlias = Annotated[float, Field(gt=0, lt=1)]
Fold: TypeAlias = Annotated[Literal[True, False, "show"], BeforeValidator(typed)]
Inches: TypeAlias = Annotated[float, Field(gt=0, le=50)]
