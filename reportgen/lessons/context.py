"""What a lesson's template knows: which model and hypothesis it is about, and how to name their parts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import Any, NoReturn

import numpy as np

from reportgen.codegen.literals import literal
from reportgen.codegen.matrices import lm_code, matrix_code
from reportgen.codegen.new_rows import NewRowCode
from reportgen.codegen.r_matrices import r_libraries
from reportgen.codegen.variables import variable_code
from reportgen.codegen.wrapping import listed
from reportgen.document.catalog import Lesson
from reportgen.document.settings import Settings
from reportgen.errors import ReportError, suggest
from reportgen.expressions import Name, python_string, tex_text, to_tex
from reportgen.lessons.notation import counts_intercept_apart
from reportgen.lessons.suitability import mismatch
from reportgen.stats import Fit, Hypothesis, anova, compare, hypothesis
from reportgen.stats.fitting.precision import ENOUGH_DIGITS, precision_of

_TEST_NAMES = {"t": "a t-test", "F": "an F-test", "z": "a Wald test", "chisq": "a likelihood-ratio test"}


@dataclass(frozen=True)
class Subject:
    model: str | None = None
    fit: Fit | None = None
    hypothesis: str | None = None
    test: Hypothesis | None = None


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
        name = next(suited, None)
    elif name not in tests:
        raise ReportError(f"there is no hypothesis '{name}'", suggest(name, tests, "hypotheses"))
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
        return Subject(tested[name], tests[name].fit, name, tests[name])
    if not models:
        if lesson.model == "optional":
            return Subject()
        raise ReportError(f"the lesson '{lesson.name}' needs a model", "Add one under `models:`.")
    model = model or next(
        (key for key, fit in models.items() if not mismatch(lesson, key, fit)), next(iter(models))
    )
    return Subject(model, suited_fit(lesson, model, models))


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


def document_names(settings: Settings) -> dict[str, Any]:
    """The names that do not depend on the model."""
    notation, language = settings.notation, settings.language

    def figure(caption: str, alt: str, width: float | None = None, height: float | None = None) -> str:
        options = {"fig-cap": caption, "fig-alt": alt, "fig-width": width, "fig-height": height}
        return "\n".join(f"#| {key}: {_single_quoted(value)}" for key, value in options.items() if value)

    return {
        "language": language,
        "alpha": settings.alpha,
        "seed": settings.seed,
        "notation": notation,
        "RSS": notation.residual_ss,
        "RegSS": notation.regression_ss,
        "TSS": notation.total_ss,
        "np": np,
        "zip": zip,
        "engine": lambda name: import_module(f"reportgen.{name}"),
        "anova": anova,
        "compare": compare,
        "test": hypothesis,
        "refuse": refuse,
        "suggest": suggest,
        "figure": figure,
        "table": lambda caption: f"#| tbl-cap: {_single_quoted(caption)}",
    }


def _single_quoted(value: object) -> str:
    return "'" + " ".join(str(value).split()).replace("'", "''") + "'"


def model_names(fit: Fit, settings: Settings, source: str) -> dict[str, Any]:
    """The names that describe `fit`, whose data the code knows as `source`."""
    design, language = fit.design, settings.language
    precision = precision_of(fit)
    digits = min(settings.digits, precision.digits)
    apart = counts_intercept_apart(settings.notation, design.intercept)

    def show(*variables: str, digits: int = digits) -> str:
        """One statement that prints numbers by name."""
        if language == "r":
            pairs = [f"{name if name.isidentifier() else python_string(name)} = {name}" for name in variables]
            code = listed("c(", pairs, ")", fill=True) if len(variables) > 1 else variables[0]
            # R pads the larger numbers of a vector to the decimals of the smallest.
            return code if digits >= ENOUGH_DIGITS else f"signif({code}, {digits})"
        strings = [f'f"{{{name} = :.{digits}g}}"' for name in variables]
        return listed("print(", strings + [r'sep="\n"'] * (len(strings) > 1), ")", fill=True)

    def positions(indices: Sequence[int] | int) -> str:
        """Positions counted from 0, as the language counts them."""
        return literal(np.asarray(indices, dtype=int) + (language == "r"), language)

    def library(other: Fit = fit, data: str = source) -> str:
        call = lm_code(other, language, data)
        # At its default tolerance, R would take a nearly dependent column for an aliased one.
        nearly = language == "r" and other.family == "gaussian" and other.condition > 1e6
        return f"{call[:-1].rstrip()}, tol = 1e-13)" if nearly else call

    return {
        "fit": fit,
        "design": design,
        "precision": precision,
        "digits": digits,
        "shortcuts": precision.shortcut_digits >= max(digits, ENOUGH_DIGITS),
        "source": source,
        "intercept": design.intercept,
        "weighted": design.weights is not None,
        "response": design.response_node.name if isinstance(design.response_node, Name) else design.response,
        "slopes": [j for j in range(fit.rank) if j or not design.intercept],
        "k": "(p + 1)" if apart else "p",
        "apart": apart,
        "y": "y_c" if precision.centred else "y",
        "beta": lambda j, hat=False: (
            (r"\hat\beta" if hat else r"\beta") + f"_{{{j + (not design.intercept)}}}"
        ),
        "column_tex": lambda name: _column_tex(fit, name),
        "response_tex": to_tex(design.response_node),
        "show": show,
        "at": positions,
        "library": library,
        "matrix_code": lambda: matrix_code(design, fit.kept, language, source),
        "new_row_code": lambda rows: NewRowCode(design, fit.kept, language, source, rows),
        "variable_code": lambda variable: variable_code(design, variable, language, source),
        "r_libraries": r_libraries,
    }


def _column_tex(fit: Fit, name: str) -> str:
    """A column of X in a formula: nothing for the intercept, mathematics for plain numeric terms."""
    design = fit.design
    if design.intercept and name == design.names[0]:
        return ""
    term = next((term for term in design.terms if term.label == name), None)
    if term and all(design.variables[label].kind == "numeric" for label in term.variables):
        return r" \cdot ".join(to_tex(design.variables[label].node) for label in term.variables)
    return rf"\text{{{tex_text(name)}}}"
