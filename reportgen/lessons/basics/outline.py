"""The sections of a spec that lists none."""

from dataclasses import dataclass, replace

from reportgen.codegen.literals import literal
from reportgen.document.catalog import Lesson, find_lesson
from reportgen.lessons.econometrics.error_facts import ErrorFacts
from reportgen.lessons.facts import Facts
from reportgen.lessons.subject import Subject
from reportgen.lessons.suitability import mismatch
from reportgen.stats import Fit, Hypothesis
from reportgen.stats.fitting.instrumental import InstrumentalFit

# In a course without matrices, a model that needs them gets only these lessons, and only these kinds of part.
_WITHOUT_MATRICES = {
    "data": "",
    "scatter": "",
    "summary": "theory, library, conclusion",
    "t-test": "hypotheses, library, plot, conclusion",
    "f-test": "hypotheses, library, plot, conclusion",
    "deviance": "library, conclusion",
}


def lesson_shortcode(lesson: str, **options: str) -> str:
    words = [
        f"{key}={value if value == 'false' else literal(value, 'python')}" for key, value in options.items()
    ]
    return f"{{{{< {' '.join(['lesson', lesson, *words])} >}}}}"


@dataclass(frozen=True)
class OutlinedTest:
    name: str
    h: Hypothesis
    lesson: str

    @property
    def statement(self) -> str:
        return self.h.statement.replace("`", "")


@dataclass(frozen=True)
class OutlinedModel:
    name: str
    facts: ErrorFacts[Fit]
    has_a_new_table: bool
    earlier: list[Fit]

    @property
    def brings_instruments(self) -> bool:
        """Whether this is the document's first model with instruments."""
        fit = self.facts.fit
        is_first = not any(each.instrumented for each in self.earlier)
        return (
            is_first
            and isinstance(fit, InstrumentalFit)
            and bool(fit.endogenous)
            and self._has_errors("instruments")
        )

    @property
    def brings_a_sandwich(self) -> bool:
        """Whether this is the document's first model with its kind of `vcov`."""
        kinds = [fit.vcov and fit.vcov.kind[:2] for fit in (*self.earlier, self.facts.fit)]
        return bool(kinds[-1]) and kinds[-1] not in kinds[:-1] and self._has_errors("robust-errors")

    def _has_errors(self, lesson: str) -> bool:
        fit = self.facts.fit
        return self.suits(lesson) and not fit.perfect and bool(fit.std_error.dropna().all())

    def summary(self, hide: str = "") -> str:
        """The standard errors are worked by hand only where no library can show them."""
        return self.lesson("summary", hide=f"{hide}, standard-errors" if self.facts.has_library else hide)

    @property
    def is_line(self) -> bool:
        return self.facts.is_line and not self.facts.weighted and self.suits("simple-regression")

    @property
    def _lacks_matrices(self) -> bool:
        return not (self.facts.notation.matrices or self.facts.by_sums)

    def _about(self, lesson: str) -> Lesson:
        return find_lesson(lesson, self.facts.situation.template_folder)

    def suits(self, lesson: str) -> bool:
        facts = self.facts
        if mismatch(self._about(lesson), self.name, facts.fit):
            return False
        if self._lacks_matrices and lesson not in _WITHOUT_MATRICES:
            return False
        return {
            "scatter": bool(facts.design.terms),
            "least-squares": facts.notation.matrices,
            "r-squared": facts.fit.df_model > 0,
        }.get(lesson, True)

    def lesson(self, lesson: str, **options: str) -> str:
        """The shortcode that asks for a lesson on this model, or nothing if it does not suit."""
        if self._lacks_matrices and _WITHOUT_MATRICES.get(lesson):
            options["show"] = _WITHOUT_MATRICES[lesson]
        # A user's own form of the lesson may have other parts, or none.
        known = {word for part in self._about(lesson).parts for word in (part.name, part.kind)}
        for key in options.keys() & {"show", "hide"}:
            options[key] = ", ".join(word for word in options[key].split(", ") if word in known)
        options = {key: value for key, value in options.items() if value}
        return lesson_shortcode(lesson, model=self.name, **options) if self.suits(lesson) else ""

    @property
    def tests(self) -> list[OutlinedTest]:
        """The model's hypotheses, each with its lesson. Only the first plots its null distribution."""
        situation = self.facts.situation
        own = {name: h for name, h in situation.hypotheses.items() if situation.tested.get(name) == self.name}
        return [
            OutlinedTest(name, h, self.lesson(self._lesson_for(h), hypothesis=name, hide="plot" * bool(i)))
            for i, (name, h) in enumerate(own.items())
        ]

    def _lesson_for(self, h: Hypothesis) -> str:
        return "deviance" if not self.facts.linear else "t-test" if h.kind == "t" else "f-test"


@dataclass(frozen=True)
class OutlinedSampleTest:
    name: str
    title: str
    lesson: str
    new_table: str | None  # its dataset, if the page has not described that


class Outline(Facts[Fit]):
    lesson = staticmethod(lesson_shortcode)

    def trimmed(self, lesson: str, hide: str, **options: str) -> str:
        """The shortcode for a lesson, less those of the parts in `hide` that it has."""
        known = {part.name for part in find_lesson(lesson, self.situation.template_folder).parts}
        hidden = ", ".join(word for word in hide.split(", ") if word in known)
        return lesson_shortcode(lesson, **options, **({"hide": hidden} if hidden else {}))

    @property
    def describes_the_data(self) -> bool:
        """Whether some test without a model is of the first table, or the document has nothing else."""
        samples = [test.sample for test in self.situation.sample_tests.values()]
        return any(each.data is self.dataset.frame for each in samples) or not (
            samples or self.situation.models
        )

    @property
    def sample_tests(self) -> list[OutlinedSampleTest]:
        """The tests that need no model, each with its lesson. Only the first plots its null distribution."""
        settings, tests = self.situation.settings, list[OutlinedSampleTest]()
        described = {None, next(iter(settings.tables))}
        for name, h in self.situation.sample_tests.items():
            table = settings.hypotheses[name].data
            lesson = self.trimmed(h.method, "null-plot" * bool(tests), hypothesis=name)
            title = find_lesson(h.method, self.situation.template_folder).title
            tests.append(OutlinedSampleTest(name, title, lesson, None if table in described else table))
            described.add(table)
        return tests

    @property
    def has_one_model(self) -> bool:
        return len(self.situation.models) == 1

    @property
    def outlined(self) -> list[OutlinedModel]:
        sources = list(self.situation.sources.values())
        return [
            OutlinedModel(
                name,
                ErrorFacts(replace(self.situation, subject=Subject(name, fit))),
                sources[i] not in sources[:i],
                list(self.situation.models.values())[:i],
            )
            for i, (name, fit) in enumerate(self.situation.models.items())
        ]
