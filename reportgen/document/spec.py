"""A document's keys: its layers merged under our names, overridden by the command line, and validated."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from reportgen.document import yaml_text
from reportgen.document.files import Files, beside, is_remote, path_in
from reportgen.document.layers import Layer
from reportgen.document.projects import formats
from reportgen.document.projects.front_matter import Translation
from reportgen.document.projects.includes import Includes
from reportgen.document.settings import Settings, as_list
from reportgen.document.validation import validate
from reportgen.document.yaml_text import TRUTH, Bare, KeyLocations
from reportgen.errors import Faults, Location, ReportError, located, suggest
from reportgen.markup.context import Context

_OVERRIDABLE = ("alpha", "seed", "data", "language")
_COURSE_STEMS = ("course", "_quarto")
_FROM_THE_ROOT = ("bibliography", "csl", "reference-doc")  # whose paths may start at a project's `/`
_MERGED = ("params", "notation", "execute", "datasets")


@dataclass
class Spec:
    """A document's merged keys before they are validated, with the Markdown of its body."""

    path: Path
    keys: dict[str, Any]
    places: KeyLocations
    ignored: list[str]
    metadata: dict[str, Any]  # every key, as it was typed
    includes: Includes = field(default_factory=Includes)
    passed_over: list[str] = field(default_factory=list)
    passed_over_in_defaults: set[str] = field(default_factory=set)  # those that come from its course
    notices: list[str] = field(default_factory=list)
    context: Context = field(default_factory=Context)
    texts: list[tuple[str, Location]] = field(default_factory=list)  # the Markdown of its body, in order

    @classmethod
    def of(
        cls,
        layers: Sequence[Layer],
        files: Files,
        faults: Faults,
        wanted: Sequence[str] = ("html",),
        root: Path | None = None,
    ) -> "Spec":
        """Merge the layers, from the defaults up to the document's own, for the `wanted` formats."""
        own = layers[-1]
        resolved, other_formats = formats.resolve(layers, wanted, files)
        ignored = [str(name) for layer in resolved for name in layer.items("ignore")]
        metadata = layers[0].beneath(*layers[1:], *resolved).keys
        spec = cls(own.path, {}, KeyLocations(own.places.start), ignored, metadata, passed_over=other_formats)
        for layer in resolved:
            spec.includes.take(layer.without(ignored), root, files, faults)
            spec._add(Translation(layer, ignored, faults), root, files)
        spec.passed_over = list(dict.fromkeys(spec.passed_over))
        spec.keys["ignore"] = ignored
        if definitions := spec.includes.definitions:
            with faults.at(spec.places.of("macros")):
                macros = read_macros(str(spec.keys.get("macros", "")), own.path, files)
                spec.keys["macros"] = "\n".join([*definitions, macros, "%"])
        return spec

    def _add(self, translated: Translation, root: Path | None, files: Files) -> None:
        """Merge in one layer's keys, and make their paths relative to this document's folder."""
        layer = translated.layer
        if layer.is_foreign and "css" in translated.keys:
            # Quarto adds each layer's style sheets to the others, and does without one that is absent.
            sheets = [beside(layer.path, name, root) for name in translated.keys["css"]]
            self.passed_over += [sheet.name for sheet in sheets if not files.exists(sheet)]
            self.keys["css"] = [*as_list(self.keys.get("css", [])), *map(str, filter(files.exists, sheets))]
            del translated.keys["css"]
        for key, value in translated.keys.items():
            value, below = _respelled(key, value, layer.path, self.path.parent), self.keys.get(key)
            if key in _FROM_THE_ROOT and all(isinstance(name, str) for name in as_list(value)):
                paths = [str(beside(layer.path, name, root)) for name in as_list(value) if name]
                value = (
                    [*dict.fromkeys([*(below or []), *paths])]
                    if key == "bibliography"
                    else "".join(paths[:1])
                )
            elif key == "knitr":
                value = replace(layer, keys={key: below}).beneath(replace(layer, keys={key: value})).keys[key]
            elif key in _MERGED and isinstance(value, dict) and isinstance(below, dict):
                value = below | value
            self.keys[key] = value
        self.places.keys |= translated.places.keys
        self.places.texts |= translated.places.texts
        self.passed_over += translated.passed_over
        if layer.path != self.path and layer.path.stem in _COURSE_STEMS:
            self.passed_over_in_defaults.update(translated.passed_over)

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
            source = _path_from(self.path.parent, value, Path.cwd()) if os.path.exists(value) else value
            self.keys["data"] = others | {"path": source}
        elif name in _OVERRIDABLE:
            self.keys[name] = Bare(value)
        elif name not in params:
            fix = suggest(name, [*params, *_OVERRIDABLE], "parameters")
            raise ReportError(f"-P sets '{name}', which is not under 'params'", fix, self.places.of("params"))

    def read_data_from(self, folder: Path) -> None:
        """Respell the data's paths for code that runs in another folder than the document's."""
        for key in self.keys.keys() & {"data", "datasets"}:
            self.keys[key] = _respelled(key, self.keys[key], self.path, folder)

    def settings(self, faults: Faults) -> Settings:
        """Validate the keys.

        Faulty ones go to `faults` and are left out, so that the text can still be checked.
        """
        try:
            settings = validate(Settings, self.keys, self.places)
        except ReportError as error:
            faults.add(error)
            return Settings.model_validate({k: v for k, v in self.keys.items() if _valid_alone(k, v)})
        _check_names(settings, self.places, faults)
        return settings


def _like(default: Any, name: str, value: str) -> Any:
    """Convert a value from the command line to the type of the parameter's default."""
    if type(default) is str:
        return value
    if isinstance(default, list) and not value.startswith("["):
        value = f"[{value}]"
    if value.startswith(("[", "{")):
        return yaml_text.load(value, Location(f"-P {name}"))[0]
    given = yaml_text.typed(Bare(value))
    if isinstance(default, bool):
        given = TRUTH.get(value.lower(), bool(given) if given in (0, 1) else value)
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


def _check_names(settings: Settings, places: KeyLocations, faults: Faults) -> None:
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
    if any(given.test for given in settings.hypotheses.values()) and not settings.tables:
        fix = "Add a line such as `data: table.csv`."
        faults.add(ReportError("the tests have no data", fix, places.of("hypotheses")))
    if not settings.models and not all(given.test for given in settings.hypotheses.values()):
        faults.add(
            ReportError("the hypotheses have no model", "Add one under `models:`.", places.of("hypotheses"))
        )
    for name, model in settings.models.items():
        known(model.data, settings.tables, "dataset", "models", name, "data")
    for name, hypothesis in settings.hypotheses.items():
        known(hypothesis.data, settings.tables, "dataset", "hypotheses", name, "data")
        known(hypothesis.model, settings.models, "model", "hypotheses", name, "model")
        known(hypothesis.against, settings.models, "model", "hypotheses", name, "against")


def _path_from(folder: Path, name: Any, start: Path) -> Any:
    """Rewrite a relative path that starts from `start`, so that it starts from `folder`."""
    if not isinstance(name, str) or is_remote(name) or os.path.isabs(name) or start == folder:
        return name
    return Path(os.path.relpath(path_in(start, name), folder)).as_posix()


def _respelled(key: str, value: Any, file: Path, folder: Path) -> Any:
    if key == "datasets" and isinstance(value, dict):
        return {name: _respelled("data", data, file, folder) for name, data in value.items()}
    if key in ("data", "variants") and isinstance(value, dict):
        return value | {
            k: _path_from(folder, value[k], file.parent) for k in value.keys() & {"path", "roster"}
        }
    if key == "css":
        return [_path_from(folder, name, file.parent) for name in as_list(value)]
    if key in ("data", "templates") or (key == "macros" and _names_a_file(str(value))):
        return _path_from(folder, value, file.parent)
    return value


def _names_a_file(macros: str) -> bool:
    return "\n" not in macros.strip() and macros.strip().lower().endswith((".tex", ".sty"))


def read_macros(macros: str, path: Path, files: Files) -> str:
    """Return the LaTeX under `macros`, which is either typed there or in the file that it names."""
    return files.text(beside(path, macros.strip())) if _names_a_file(macros) else macros
