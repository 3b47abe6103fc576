"""Gathers a document's keys from its own file, its course and the command line, and validates them."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from reportgen.document import foreign_keys, yaml_text
from reportgen.document.files import beside, shown
from reportgen.document.model import is_remote
from reportgen.document.settings import Settings, listed
from reportgen.document.validation import keys_of, validate
from reportgen.document.yaml_text import Bare, Places
from reportgen.errors import Faults, Location, ReportError, located, suggest
from reportgen.markup.context import Context

_OVERRIDABLE = ("alpha", "seed", "data", "language")
_MERGED = ("params", "notation", "execute", "datasets")


@dataclass
class Spec:
    """Keys as typed in the file `path`."""

    path: Path
    keys: dict[str, Any]
    places: Places
    passed_over: list[str] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    context: Context = field(default_factory=Context)

    @classmethod
    def parse(cls, text: str, path: Path, faults: Faults) -> "Spec":
        keys, places = yaml_text.load(text, Location(shown(path)))
        if not isinstance(keys, dict | None):
            fix = "Write `key: value` lines, with a space after the colon. `reportgen new` writes a spec."
            raise ReportError("this is not a spec", fix, places.start)
        keys = {
            key: value
            for key, value in (keys or {}).items()
            if value is not None or key not in keys_of(Settings)
        }
        context = Context(metadata=yaml_text.typed(keys))
        passed_over = foreign_keys.adopt(keys, places, faults, path.suffix.lower() == ".rmd")
        return cls(path, keys, places, passed_over, context=context)

    def inherit(self, course: "Spec") -> None:
        """Take the course's keys as defaults, with their paths respelled from this file's folder."""
        for key, value in course.keys.items():
            value = _respelled(key, value, course.path, self.path.parent)
            if key not in self.keys:
                self.keys[key] = value
            elif key in _MERGED and isinstance(value, dict) and isinstance(self.keys[key], dict):
                self.keys[key] = value | self.keys[key]
        self.places.keys = course.places.keys | self.places.keys
        self.places.texts = course.places.texts | self.places.texts

    def override(self, name: str, value: str) -> None:
        params = self.keys.get("params")
        params = params if isinstance(params, dict) else {}
        if name in params:
            with located(self.places.of("params", name)):
                self.keys["params"] = params | {name: _like(yaml_text.typed(params[name]), name, value)}
            if name in ("data", "language") and name not in self.keys:
                return  # the document's own parameter, which only shares the name
        if name == "data":
            data = self.keys.get("data")
            others = (
                {key: item for key, item in data.items() if key != "code"} if isinstance(data, dict) else {}
            )
            source = _path_from(self.path.parent, value, Path.cwd() / "-") if os.path.exists(value) else value
            self.keys["data"] = others | {"path": source}
        elif name in _OVERRIDABLE:
            self.keys[name] = Bare(value)
        elif name not in params:
            fix = suggest(name, [*params, *_OVERRIDABLE], "parameters")
            raise ReportError(f"-P sets '{name}', which is not under 'params'", fix, self.places.of("params"))

    def settings(self, faults: Faults) -> Settings:
        """Where keys are at fault, the settings without them, so that the text can still be checked."""
        try:
            settings = validate(Settings, self.keys, self.places)
        except ReportError as error:
            faults.add(error)
            return Settings.model_validate({k: v for k, v in self.keys.items() if _valid_alone(k, v)})
        _check_names(settings, self.places, faults)
        return settings


def _like(default: Any, name: str, value: str) -> Any:
    """A value from the command line, as the same kind of thing as the parameter's default."""
    if type(default) is str:
        return value
    if isinstance(default, list) and not value.startswith("["):
        value = f"[{value}]"
    if value.startswith(("[", "{")):
        return yaml_text.load(value, Location(f"-P {name}"))[0]
    given = yaml_text.typed(Bare(value))
    if isinstance(default, bool):
        given = foreign_keys.TRUTH.get(value.lower(), bool(given) if given in (0, 1) else value)
    if isinstance(default, int | float) and isinstance(given, str):
        kind = "true or false" if isinstance(default, bool) else "a number"
        raise ReportError(f"-P sets '{name}' to '{value}'", f"Like its default, it should be {kind}.")
    return given


def _valid_alone(key: str, value: Any) -> bool:
    try:
        Settings.model_validate({key: value})
    except ValueError:
        return False
    return True


def _check_names(settings: Settings, places: Places, faults: Faults) -> None:
    def known(name: str | None, among: Mapping[str, Any], what: str, *key_path: str) -> None:
        if name is not None and name not in among:
            faults.add(
                ReportError(
                    f"there is no {what} '{name}'", suggest(name, among, f"{what}s"), places.of(*key_path)
                )
            )

    if settings.data and "data" in settings.datasets:
        faults.add(
            ReportError("'data' names two datasets", "Rename this one.", places.of("datasets", "data"))
        )
    if settings.models and not settings.tables:
        faults.add(
            ReportError(
                "the models have no data", "Add a line such as `data: table.csv`.", places.of("models")
            )
        )
    if settings.hypotheses and not settings.models:
        faults.add(
            ReportError("the hypotheses have no model", "Add one under `models:`.", places.of("hypotheses"))
        )
    for name, model in settings.models.items():
        known(model.data, settings.tables, "dataset", "models", name, "data")
    for name, hypothesis in settings.hypotheses.items():
        known(hypothesis.model, settings.models, "model", "hypotheses", name, "model")
        known(hypothesis.against, settings.models, "model", "hypotheses", name, "against")


def _path_from(folder: Path, name: Any, file: Path) -> Any:
    """`name`, typed in `file`, as it would be typed in `folder`."""
    if not isinstance(name, str) or is_remote(name) or os.path.isabs(name):
        return name
    return Path(os.path.relpath(beside(file, name), folder)).as_posix()


def _respelled(key: str, value: Any, file: Path, folder: Path) -> Any:
    if key == "datasets" and isinstance(value, dict):
        return {name: _respelled("data", data, file, folder) for name, data in value.items()}
    if key in ("data", "variants") and isinstance(value, dict):
        return value | {k: _path_from(folder, value[k], file) for k in value.keys() & {"path", "roster"}}
    if key == "css":
        return [_path_from(folder, name, file) for name in listed(value)]
    if key in ("data", "templates") or (key == "macros" and names_a_file(str(value))):
        return _path_from(folder, value, file)
    return value


def names_a_file(macros: str) -> bool:
    return "\n" not in macros.strip() and macros.strip().lower().endswith((".tex", ".sty"))
