"""Which model, hypothesis or table a lesson is about, and its refusal of one that it cannot apply to."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, NoReturn

from reportgen.document.catalog import Lesson
from reportgen.document.settings import Settings
from reportgen.errors import ReportError, suggest
from reportgen.lessons.suitability import mismatch
from reportgen.stats import Fit, Hypothesis

_TEST_NAMES = {"t": "a t-test", "F": "an F-test", "z": "a Wald test", "chisq": "a likelihood-ratio test"}


@dataclass(frozen=True)
class Subject:
    model: str | None = None
    fit: Fit | None = None
    hypothesis: str | None = None
    test: Hypothesis | None = None
    table: str | None = None  # of a lesson with no model; None for the document's first


def choose_without_model(lesson: Lesson, options: Mapping[str, Any], settings: Settings) -> Subject:
    """The `test` or the table that the options name, or else the first that suits."""
    if not lesson.tests:
        if (table := options.get("data")) not in (None, *settings.tables):
            raise ReportError(
                f"there is no dataset '{table}'", suggest(str(table), settings.tables, "datasets")
            )
        return Subject(table=table)
    given, wanted = settings.hypotheses, lesson.tests[0]
    name = options["hypothesis"] or next((key for key in given if given[key].test in lesson.tests), None)
    if name is None:
        fix = f"Add one under `hypotheses:`, such as `h: {{test: {wanted}, of: …}}`."
        raise ReportError(f"the lesson '{lesson.name}' needs a hypothesis with `test: {wanted}`", fix)
    return Subject(hypothesis=name, table=given[name].data)


def require_shown_by(lesson: Lesson, name: str, settings: Settings) -> None:
    """A `test` has the lesson of its name, and a hypothesis about a model needs a lesson about one."""
    if name not in settings.hypotheses:
        raise ReportError(
            f"there is no hypothesis '{name}'", suggest(name, settings.hypotheses, "hypotheses")
        )
    test = settings.hypotheses[name].test
    if test and test not in lesson.tests:
        raise ReportError(
            f"'{name}' is a {test} test, which '{lesson.name}' cannot show", f"Use the lesson '{test}'."
        )
    if not test and lesson.model == "none":
        fix = "Use the lesson 't-test', 'f-test' or 'deviance'."
        raise ReportError(f"'{name}' is about a model, so '{lesson.name}' cannot show it", fix)


def choose(
    lesson: Lesson,
    options: Mapping[str, Any],
    models: Mapping[str, Fit],
    tests: Mapping[str, Hypothesis],
    tested: Mapping[str, str],
) -> Subject:
    """What the options name, or else the first that suits. `tested` gives each test's model."""
    model = options["model"] or next(iter(options.get("models") or ()), None)
    name = options.get("hypothesis")
    if model is not None:
        _require_known(model, models)
    if name is None:
        kinds = lesson.tests if options.get("test", True) and not options.get("term") else []
        suited = (key for key, test in tests.items() if test.kind in kinds and model in (None, tested[key]))
        name = next((key for key in suited if not mismatch(lesson, tested[key], tests[key].fit)), None)
    elif tests[name].kind not in lesson.tests:
        fix = "One restriction gives a t-test; several, 'all slopes' and 'against' give an F-test."
        raise ReportError(
            f"'{name}' is {_TEST_NAMES[tests[name].kind]}, which '{lesson.name}' cannot show", fix
        )
    if name is not None:
        if model not in (None, tested[name]):
            raise ReportError(
                f"'{name}' is about the model '{tested[name]}', not '{model}'", "Leave out 'model'."
            )
        suited_fit(lesson, tested[name], models)
        return Subject(tested[name], tests[name].fit, name, tests[name])
    if not models:
        if lesson.model == "optional":
            return Subject()
        raise ReportError(f"the lesson '{lesson.name}' needs a model", "Add one under `models:`.")
    fitting = [key for key, fit in models.items() if not mismatch(lesson, key, fit)]
    preferred = [key for key in fitting if _is_preferred(lesson, models[key])]
    model = model or [*preferred, *fitting, *models][0]
    return Subject(model, suited_fit(lesson, model, models))


def _is_preferred(lesson: Lesson, fit: Fit) -> bool:
    return {"vcov": bool(fit.vcov), "instruments": fit.instrumented}.get(lesson.prefers or "", False)


def _require_known(model: str, models: Mapping[str, Fit]) -> None:
    if model not in models:
        raise ReportError(f"there is no model '{model}'", suggest(model, models, "models"))


def suited_fit(lesson: Lesson, model: str, models: Mapping[str, Fit]) -> Fit:
    """The fit of that name, if the lesson can apply to it."""
    _require_known(model, models)
    if error := mismatch(lesson, model, models[model]):
        raise error
    return models[model]


class Refusal(ReportError):
    """A lesson's own word that it cannot apply to a model."""


def refuse(reason: str, fix: str = "") -> NoReturn:
    raise Refusal(reason, fix)


@contextmanager
def refusing() -> Iterator[None]:
    """Turns the engine's error about a model into the lesson's refusal."""
    try:
        yield
    except ReportError as error:
        refuse(error.message, error.fix)
