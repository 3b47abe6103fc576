"""Runs the lessons of one document, and keeps what they share."""

from collections.abc import Collection

from reportgen.document.catalog import Lesson, find_lesson
from reportgen.errors import Location
from reportgen.lessons.page_state import stage_variables
from reportgen.lessons.subject import Subject, choose, choose_without_model, require_shown_by
from reportgen.markup.nodes import PartEdge
from reportgen.markup.questions import Omitted
from reportgen.markup.steps import LessonCall
from reportgen.report import Block, Language
from reportgen.runner.lessons.context import DocumentContext
from reportgen.runner.lessons.text import LessonText, Replacement

_OUTLINE = Lesson(name="outline", template="_outline/text.md.jinja", facts="basics.outline.Outline")


class LessonRunner:
    def __init__(self, shared: DocumentContext) -> None:
        self.shared = shared
        self.document, self.analysis, self.state = shared.workspace.document, shared.analysis, shared.state
        self.models_reported: set[str] = set()
        self.hypotheses_reported: set[str] = set()
        self.left_parts_out = self.set_exercises = False
        self._in_outline = False
        self._subjects: list[Subject] = []

    def run(self, call: LessonCall) -> list[Block | Replacement]:
        analysis = self.analysis
        lesson = find_lesson(call.name, self.document.template_folder)
        settings = self.document.settings
        if (name := call.options.get("hypothesis")) is not None:
            require_shown_by(lesson, name, settings)
        if lesson.model == "none":
            subject = choose_without_model(lesson, call.options, settings)
        else:
            subject = choose(lesson, call.options, analysis.models, analysis.model_tests, analysis.tested)
        self._subjects.append(subject)
        if subject.fit:
            self.state.turn_to(subject.fit)
        text = LessonText(self.shared, lesson, call, subject, self._in_outline)
        blocks = text.blocks()
        self._note_results(text, subject)
        self.set_exercises |= text.set_exercises
        return [Omitted()] if all(isinstance(block, PartEdge) for block in blocks) else blocks

    def _note_results(self, text: LessonText, subject: Subject) -> None:
        """Note which models and tests the page has printed, since the results file may list no others."""
        self.left_parts_out |= text.left_parts_out
        if text.left_parts_out and not text.printed_results:
            return
        if subject.hypothesis:
            self.hypotheses_reported.add(subject.hypothesis)
        if not (subject.hypothesis and text.left_parts_out):
            tested = self.document.settings.models_of(subject.hypothesis) if subject.hypothesis else []
            self.models_reported.update(filter(None, [subject.model, *tested, *text.other_models]))

    def outline(self, where: Location) -> list[Block | Replacement]:
        self._in_outline = True
        blocks = LessonText(self.shared, _OUTLINE, LessonCall("outline", {}, where), Subject()).blocks()
        self._in_outline = False
        return blocks

    @property
    def _last_subject(self) -> Subject:
        return next((each for each in reversed(self._subjects) if each.fit is self.state.model), Subject())

    def lacking(self, names: Collection[str], language: Language, seen: bool) -> list[str]:
        """The stages of the last lesson's model that define some of these names, and that have not run."""
        settings, fit = self.document.settings, self._last_subject.fit
        if not fit or language != settings.language:
            return []
        stages = stage_variables(settings.notation, fit.linear)
        wanted = [stage for stage, variables in stages.items() if any(name in variables for name in names)]
        return [stage for stage in wanted if not self.state.offered.has(stage, seen)]

    def provide(self, names: Collection[str], language: Language, where: Location, seen: bool) -> list[Block]:
        text = LessonText(self.shared, _OUTLINE, LessonCall("set-up", {}, where), self._last_subject)
        return text.code.set_up(self.lacking(names, language, seen), seen)
